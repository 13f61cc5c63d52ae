/** The values of a field at given points. */
import {
  constant,
  integer,
  integers,
  kernel,
  type RealArray,
  reads,
  reals,
  writes,
} from '../../compute/kernel.js';
import type { Device } from '../../compute/device.js';
import type { Location } from '../mesh/locate.js';
import { sum } from './vec.js';

const sample = kernel({
  name: 'sampleField',
  parameters: {
    values: writes(reals()),
    field: reads(reals()),
    width: integer(),
    nodes: reads(integers()),
    weights: reads(reals()),
    corners: constant<number>(),
  },
  cost: ({ corners }) => ({ flops: 2 * corners, bytes: 20 * corners }),
  body(item, { values, field, width, nodes, weights, corners }) {
    const [probe, component] = [item.div(width), item.rem(width)];
    const terms = Array.from({ length: corners }, (_, corner) => {
      const place = probe.mul(corners).add(corner);
      return weights.at(place).mul(field.at(nodes.at(place).mul(width).add(component)));
    });
    values.set(item, sum(terms));
  },
});

/** Gives the function that reads, for each location, the `width` components that a field has at each node. */
export function probesAt(
  device: Device,
  locations: readonly Location[],
  width: number,
): (field: RealArray) => Promise<number[][]> {
  const corners = locations[0]?.nodes.length ?? 0;
  const nodes = device.array('u32', corners * locations.length).write(locations.flatMap((at) => at.nodes));
  const weights = device.array('f64', nodes.length).write(locations.flatMap((at) => at.weights));
  const values = device.array('f64', width * locations.length);
  return async (field) => {
    if (locations.length === 0) return [];
    device.launch(sample, values.length, { values, field, width, nodes, weights, corners });
    const read = await values.read();
    return locations.map((_, probe) => [...read.subarray(probe * width, (probe + 1) * width)]);
  };
}

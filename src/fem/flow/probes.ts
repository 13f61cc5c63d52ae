/** The values of a run's fields at given points. On a moving mesh, the points are found again on the device. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  atomics,
  constant,
  integer,
  integers,
  kernel,
  reads,
  reals,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, type Real, when } from '../../compute/language/index.js';
import { type DeviceMesh, readsCells } from '../elements/device-mesh.js';
import { readsPeriods } from '../elements/periods.js';
import type { Simplex } from '../elements/simplex.js';
import { sum, Vec } from '../elements/vec.js';
import type { Location } from '../mesh/locate.js';
import { type Cells, pointAt } from '../mesh/mesh.js';
import { ABSENT } from '../mesh/sorting.js';
import { plusMultiple, type Vector } from '../mesh/vectors.js';
import { type Field, type Numbering, readsField } from './fields.js';

/** A weight below this is rounding: the point is on the opposite facet. */
const ROUNDING = 1e-7;

/** By the fields' names. Those that are absent at the point are left out. */
export type Reading = Record<string, number | number[]>;

/** The nodes with which a location has to do. */
const nodesAt = ({ nodes, weights }: Location) => nodes.filter((_, k) => (weights[k] ?? 0) > ROUNDING);

export const isPresent = (numbering: Numbering, location: Location) =>
  nodesAt(location).every((node) => numbering?.[node] !== ABSENT);

const sample = kernel({
  name: 'sampleAtProbes',
  parameters: {
    values: writes(reals()),
    first: integer(),
    field: readsField(),
    nodes: reads(integers()),
    weights: reads(reals()),
    corners: constant<number>(),
  },
  cost: ({ corners }) => ({ flops: 2 * corners, bytes: 20 * corners }),
  body(item, { values, first, field, nodes, weights, corners }) {
    const [probe, component] = [item.div(field.width), item.rem(field.width)];
    const terms = Array.from({ length: corners }, (_, corner) => {
      const place = probe.mul(corners).add(corner);
      return weights.at(place).mul(field.at(nodes.at(place), component));
    });
    values.set(first.add(item), field.physical(sum(terms)));
  },
});

const search = {
  mesh: readsCells(),
  points: reads(reals()),
  periods: readsPeriods(),
  targets: reads(reals()),
};

/** Gives a target's barycentric coordinates in the cell. */
function weigher(cell: Simplex, { points, periods, targets }: Views<typeof search>): (target: Int) => Real[] {
  const { dimension, nodes, gradients } = cell;
  const origin = Vec.load(points, (nodes[0] as Int).mul(dimension), dimension);
  return (target) => {
    const offset = periods(Vec.load(targets, target.mul(dimension), dimension).sub(origin));
    return gradients.map((gradient, corner) => gradient.dot(offset).add(Number(corner === 0)));
  };
}

/** Leaves one more than the last cell that holds each target, and 0 if none does. */
const findHolders = kernel({
  name: 'findProbeHolders',
  parameters: { holders: atomics(), count: integer(), ...search },
  cost: ({ count, mesh: { dimension } }) => ({
    flops: (8 + 3 * count) * dimension ** 2,
    bytes: 4 + 5 * dimension,
  }),
  body(index, views) {
    const weightsOf = weigher(views.mesh.cell(index), views);
    forRange({ below: views.count }, (target) => {
      const least = weightsOf(target).reduce((a, b) => a.min(b));
      when(least.ge(-ROUNDING), () => views.holders.atomic('max', target, index.add(1)));
    });
  },
});

const takeHolders = kernel({
  name: 'takeProbeHolders',
  parameters: {
    nodes: writes(integers()),
    weights: writes(reals()),
    holders: reads(integers()),
    probes: reads(integers()),
    ...search,
  },
  cost: ({ mesh: { dimension } }) => ({ flops: 11 * dimension ** 2, bytes: 50 * dimension }),
  body(target, views) {
    const cell = views.mesh.cell(views.holders.at(target).max(1).sub(1));
    const first = views.probes.at(target).mul(cell.nodes.length);
    weigher(
      cell,
      views,
    )(target).forEach((weight, corner) => {
      views.nodes.set(first.add(corner), cell.nodes[corner] as Int);
      views.weights.set(first.add(corner), weight);
    });
  },
});

/** All the fields of a moving mesh have one numbering, which is that of `mesh`. */
export interface Drift {
  mesh: DeviceMesh;
  /** Whether the node belongs to a moving wall, whose probes ride with it. */
  isCarried: (node: number) => boolean;
}

export class Probes {
  private readonly weights: DeviceArray<'f64'>;
  private readonly values: DeviceArray<'f64'>;
  private readonly nodes = new Map<Numbering, DeviceArray<'u32'>>();
  private readonly relocate: (() => Promise<number[]>) | undefined;

  constructor(
    private readonly device: Device,
    host: Cells,
    private readonly locations: readonly Location[],
    fields: readonly Field[],
    drift?: Drift,
  ) {
    const [nodes, weights] = [locations.flatMap((at) => at.nodes), locations.flatMap((at) => at.weights)];
    this.weights = device.array('f64', weights.length).write(weights);
    this.values = device.array(
      'f64',
      locations.length * fields.reduce((total, { width }) => total + width, 0),
    );
    for (const numbering of new Set(fields.map((field) => field.numbering))) {
      const own = nodes.map((node) => numbering?.[node] ?? node);
      const present = own.map((node) => (node === ABSENT ? 0 : node));
      this.nodes.set(numbering, device.array('u32', own.length).write(present));
    }
    this.relocate = drift && this.relocation(host, drift, fields[0]?.numbering);
  }

  /** The same fields as at first, as they are now. A probe that a moving wall has covered reads nothing. */
  async read(fields: readonly Field[]): Promise<Reading[]> {
    const { device, locations, values, weights } = this;
    if (locations.length === 0) return [];
    const covered = new Set(await this.relocate?.());
    const corners = weights.length / locations.length;
    let next = 0;
    const placed = fields.map((field) => {
      const [first, count] = [next, field.width * locations.length];
      const nodes = this.nodes.get(field.numbering) as DeviceArray<'u32'>;
      device.launch(sample, count, { values, first, field, nodes, weights, corners });
      next += count;
      return { ...field, first };
    });

    const found = await values.read();
    return locations.map((location, probe) => {
      const present = placed.filter(({ numbering }) => !covered.has(probe) && isPresent(numbering, location));
      return Object.fromEntries(
        present.map(({ name, first, width }) => {
          const parts = [...found.subarray(first + width * probe, first + width * (probe + 1))];
          return [name, width === 1 ? (parts[0] ?? NaN) : parts];
        }),
      );
    });
  }

  /** Gives the function that finds the probes that stand still in space, and lists those outside the mesh. */
  private relocation(host: Cells, { mesh, isCarried }: Drift, numbering: Numbering) {
    const { device, locations, weights } = this;
    const rides = (at: Location) => nodesAt(at).every((node) => isCarried(numbering?.[node] ?? node));
    const still = locations.flatMap((at, probe) => (rides(at) ? [] : probe));
    const places = still.flatMap((probe) => placeOf(host, locations[probe] as Location));

    const count = still.length;
    const [holders, probes] = [device.array('u32', count), device.array('u32', count).write(still)];
    const targets = device.array('f64', places.length).write(places);
    const shared = { mesh, points: mesh.points, periods: mesh.periods, targets, holders };
    const nodes = this.nodes.get(numbering) as DeviceArray<'u32'>;
    return async () => {
      holders.clear();
      device.launch(findHolders, mesh.cellCount, { ...shared, count });
      device.launch(takeHolders, count, { ...shared, nodes, weights, probes });
      const found = await holders.read();
      return still.filter((_, target) => found[target] === 0);
    };
  }
}

/** Inside the mesh, even where the probe was given just outside. */
function placeOf(mesh: Cells, { nodes, weights }: Location): Vector {
  const origin: Vector = Array<number>(mesh.dimension).fill(0);
  return nodes.reduce((point, node, k) => plusMultiple(point, weights[k] ?? 0, pointAt(mesh, node)), origin);
}

/**
 * Lines of links that are longer than a rim. A line keeps its place in the field while its head moves on, modulo the
 * domain's extents. When the head crosses the edge, the line goes to the rank ahead, to the same place there.
 */
import { constant, integer, kernel, reads, type RealArray, writes } from '../../compute/kernel.js';
import { Exchange } from '../../compute/ranks/exchange.js';
import { type Direction, eachDirection, TIME } from '../extents.js';
import { geometryParameter } from '../geometry.js';
import { coordinatesAt } from '../site.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';

/** Two arrays of `count` matrices. `pass` sends the first to the rank ahead, and gets the second from that behind. */
export function relayBuffers({ device, geometry }: GaugeField, direction: Direction, count: number) {
  const outgoing = linkField.allocate(device, 'double', count);
  const incoming = linkField.allocate(device, 'double', count);
  const [to, from] = [geometry.neighbour(direction, true), geometry.neighbour(direction, false)];
  const exchange = new Exchange(outgoing, incoming, [{ to, from, first: 0, length: outgoing.length }]);
  function pass(): void {
    exchange.start();
    exchange.finish();
  }
  return { outgoing, incoming, pass };
}

function layerTransfer(way: 'pack' | 'unpack') {
  const [toField, toBuffer] = way === 'pack' ? [reads, writes] : [writes, reads];
  return kernel({
    name: `${way}Lines`,
    parameters: {
      geometry: geometryParameter,
      direction: constant<Direction>(),
      lines: toField(linkField),
      buffer: toBuffer(linkField),
      layer: integer(),
    },
    cost: () => ({ flops: 0, bytes: 2 * LINK_BYTES }),
    body(item, { geometry, direction, lines, buffer, layer }) {
      const sites = geometry.volume / geometry.local[direction];
      const extents = eachDirection((d) => (d === direction ? 1 : geometry.local[d]));
      const within = coordinatesAt(item.rem(sites), extents);
      const x = geometry.siteAt(eachDirection((d) => (d === direction ? layer : within[d])));
      const link = x.link(direction === TIME ? item.div(sites) : direction);
      if (way === 'pack') buffer.set(item, lines.at(link));
      else lines.set(link, buffer.at(item));
    },
  });
}

const packLines = layerTransfer('pack');
const unpackLines = layerTransfer('unpack');

/**
 * For link fields that hold lines along the three directions of space. Gives the function that passes on those which
 * have left the domain with their step number `steps` along `direction`: in space that is each line's own direction.
 */
export function lineRelay(
  gauge: GaugeField,
  direction: Direction,
): (lines: RealArray, steps: number) => void {
  const { device, geometry } = gauge;
  const extent = geometry.local[direction];
  const count = ((direction === TIME ? 3 : 1) * geometry.volume) / extent;
  const { outgoing, incoming, pass } = relayBuffers(gauge, direction, count);
  return (lines, steps) => {
    const args = { geometry, direction, lines, layer: (extent - (steps % extent)) % extent };
    device.launch(packLines, count, { ...args, buffer: outgoing });
    pass();
    device.launch(unpackLines, count, { ...args, buffer: incoming });
  };
}

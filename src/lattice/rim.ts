/**
 * Fills the ghost sites of a field from the ranks that own them. The split directions take turns, and each sends on
 * the ghosts of those before it, so the corners arrive with no message along a diagonal.
 */
import type { Device } from '../compute/device.js';
import type { FieldFormat } from '../compute/field.js';
import { constant, integer, kernel, reads, type RealArray, writes } from '../compute/kernel.js';
import { type Int, select, uint, when } from '../compute/language/index.js';
import type { Precision } from '../compute/program.js';
import { Exchange } from '../compute/ranks/exchange.js';
import { Mailboxes } from '../compute/ranks/mailboxes.js';
import { type Direction, eachDirection, type Extents, volumeOf } from './extents.js';
import { type Geometry, geometryParameter } from './geometry.js';
import { coordinatesAt, Site } from './site.js';

/** Of the ghosts beyond one end of a direction. */
function layerExtents(geometry: Geometry, direction: Direction): Extents {
  const { extents } = geometry.slab(direction);
  return eachDirection((d) => (d === direction ? geometry.rim : extents[d]));
}

/** A buffer holds two messages of `stride` items: that for the ghosts ahead, and that for the ghosts behind. */
function transfer<Item>(format: FieldFormat<Item>, way: 'pack' | 'unpack') {
  const [toField, toBuffer] = way === 'pack' ? [reads, writes] : [writes, reads];
  return kernel({
    name: `${way}Rim`,
    parameters: {
      geometry: geometryParameter,
      direction: constant<Direction>(),
      blocks: constant<number>(),
      field: toField(format),
      buffer: toBuffer(format),
      stride: integer(),
      firstBlock: integer(),
      endBlock: integer(),
    },
    cost: ({ field }) => ({ flops: 0, bytes: 2 * format.reals * field.elementBytes }),
    body(item, { geometry, direction, blocks, field, buffer, stride, firstBlock, endBlock }) {
      const extents = layerExtents(geometry, direction);
      const [n, r] = [geometry.local[direction], geometry.rim];
      const [forAhead, forBehind] = way === 'pack' ? [0, n - r] : [n, n + r];
      const start = select(item.lt(stride), uint(forAhead), uint(forBehind));
      const place = item.rem(stride);
      const block = firstBlock.add(place.div(volumeOf(extents)));

      when(block.lt(endBlock), () => {
        const within = coordinatesAt(place.rem(volumeOf(extents)), extents);
        const local = eachDirection((d): Int => (d === direction ? within[d].add(start) : within[d]));
        const strays = geometry.split.filter((d) => d <= direction);
        const slot = new Site(geometry, local, undefined, strays).slot(blocks, block);
        if (way === 'pack') buffer.set(item, field.at(slot));
        else field.set(slot, buffer.at(item));
      });
    },
  });
}

type Transfers = Record<'pack' | 'unpack', ReturnType<typeof transfer>>;
const TRANSFERS = new WeakMap<object, Transfers>();

function transfersOf<Item>(format: FieldFormat<Item>): Transfers {
  const known = TRANSFERS.get(format) ?? {
    pack: transfer(format, 'pack'),
    unpack: transfer(format, 'unpack'),
  };
  TRANSFERS.set(format, known);
  return known;
}

interface Turn {
  direction: Direction;
  stride: number;
  outgoing: RealArray;
  incoming: RealArray;
  exchange: Exchange;
}

/** For all fields of one format with `blocks` items a site, stored as `Site.slot` has them. On one rank it does nothing. */
export class Rim<Item = unknown> {
  private readonly forAllBlocks: Turn[] = [];
  private readonly forOneBlock: Turn[] = [];

  constructor(
    private readonly device: Device,
    private readonly geometry: Geometry,
    private readonly format: FieldFormat<Item>,
    private readonly blocks: number,
    precision: Precision = 'double',
  ) {
    if (geometry.split.length === 0) return;
    const { lanes } = device.target;
    const strideOf = (direction: Direction, count: number) =>
      Math.ceil((count * volumeOf(layerExtents(geometry, direction))) / lanes) * lanes;
    const longest = Math.max(...geometry.split.map((direction) => strideOf(direction, blocks)));
    const outgoing = format.allocate(device, precision, 2 * longest);
    const incoming = format.allocate(device, precision, 2 * longest);
    const mailboxes = new Mailboxes(device, outgoing.length * outgoing.elementBytes);

    function turnOf(direction: Direction, count: number): Turn {
      const stride = strideOf(direction, count);
      const length = stride * format.reals;
      const [ahead, behind] = [geometry.neighbour(direction, true), geometry.neighbour(direction, false)];
      const messages = [
        { to: behind, from: ahead, first: 0, length },
        { to: ahead, from: behind, first: length, length },
      ];
      const exchange = new Exchange(outgoing, incoming, messages, mailboxes);
      return { direction, stride, outgoing, incoming, exchange };
    }
    this.forAllBlocks = geometry.split.map((direction) => turnOf(direction, blocks));
    this.forOneBlock = geometry.split.map((direction) => turnOf(direction, 1));
  }

  /** Collective. `block` names the only one that has changed. */
  fill(field: RealArray, block?: number): void {
    const { device, geometry, blocks } = this;
    const { pack, unpack } = transfersOf(this.format);
    const [turns, firstBlock, endBlock] =
      block === undefined ? [this.forAllBlocks, 0, blocks] : [this.forOneBlock, block, block + 1];
    for (const { direction, stride, outgoing, incoming, exchange } of turns) {
      const args = { geometry, direction, blocks, field, stride, firstBlock, endBlock };
      device.launch(pack, 2 * stride, { ...args, buffer: outgoing });
      exchange.start();
      exchange.finish();
      device.launch(unpack, 2 * stride, { ...args, buffer: incoming });
    }
  }
}

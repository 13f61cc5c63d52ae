/**
 * Domains follow the particles, and the slabs of a mesh do not. So copies of the particles visit the ranks whose planes
 * they touch, which costs about as many bytes as sending their part of the mesh would. Where a slab draws more visitors
 * than its rank has room for, all come in several rounds.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import type { Slabs } from '../../compute/fft.js';
import { integer, integers, kernel, writes } from '../../compute/kernel.js';
import { joined } from '../../io/typed-arrays.js';
import type { ParticleRange } from '../analysis/ranges.js';
import type { Forces } from '../gravity/solver.js';
import type { Visitors } from '../mesh/assignment.js';
import { footprintOf, type Placement, placementParameter } from '../mesh/footprint.js';
import { cutInto } from './parcels.js';
import { gatherRows, Labelling, scatterForces } from './rows.js';

const labelAbsent = kernel({
  name: 'labelAbsent',
  parameters: { labels: writes(integers()), label: integer() },
  cost: () => ({ flops: 0, bytes: 4 }),
  body: (particle, { labels, label }) => labels.set(particle, label),
});

const labelByPlane = kernel({
  name: 'labelByPlane',
  parameters: { labels: writes(integers()), placement: placementParameter(), first: integer() },
  cost: () => ({ flops: 4, bytes: 36 }),
  body(item, { labels, placement, first }) {
    const [alongX] = footprintOf(placement, first.add(item), 'single').splines;
    labels.set(first.add(item), alongX.point(1));
  },
});

export class SlabVisits {
  private readonly labelling: Labelling;
  private readonly rows: DeviceArray<'f64'>;
  /** On the host: the bodies by their nearest planes, and where those of each plane begin. */
  private sorted: Float64Array = new Float64Array();
  private starts: Uint32Array = new Uint32Array();

  constructor(
    private readonly device: Device,
    private readonly slabs: Slabs,
    private readonly capacity: number,
  ) {
    this.labelling = new Labelling(device, capacity, slabs.side + 1);
    this.rows = device.array('f64', 4 * capacity);
  }

  static bytes(capacity: number, side: number): number {
    return Labelling.bytes(capacity) + 32 * capacity + 4 * (side + 2);
  }

  /** The visitors will be those in `ranges`, of this rank's `count` particles. */
  async prepare(placement: Placement, count: number, ranges: readonly ParticleRange[]): Promise<void> {
    const { device, labelling, rows } = this;
    const { labels, order } = labelling;
    const { side } = this.slabs;
    device.launch(labelAbsent, count, { labels, label: side });
    for (const range of ranges)
      device.launch(labelByPlane, range.count, { labels, placement, first: range.first });
    this.starts = await labelling.group(count);
    const chosen = this.starts[side] ?? 0;
    device.launch(gatherRows, chosen, { to: rows, from: placement.bodies, width: 4, order, first: 0 });
    this.sorted = await rows.read(0, 4 * chosen);
  }

  /** Of the particles whose nearest plane is one of these, which may reach round the box. */
  private bodiesBy(from: number, below: number): Float64Array {
    const { sorted, starts } = this;
    const { side } = this.slabs;
    if (below - from >= side) return sorted;
    if (from < 0) return joined([this.bodiesBy(0, below), this.bodiesBy(from + side, side)]);
    if (below > side) return joined([this.bodiesBy(0, below - side), this.bodiesBy(from, side)]);
    return sorted.subarray(4 * (starts[from] as number), 4 * (starts[below] as number));
  }

  /** For each round, the bodies that go to each rank: those within `reach` planes of its slab. */
  private rounds(reach: number): Float64Array[][] {
    const { ranks } = this.device;
    const lists = Array.from({ length: ranks.size }, (_, rank) => {
      const { first, count } = this.slabs.planesOf(rank);
      return count === 0 ? new Float64Array() : this.bodiesBy(first - reach, first + count + reach);
    });
    // A rank's part in a round may be rounded up by one.
    const busiest = Math.max(...ranks.sum(lists.map(({ length }) => length / 4)));
    const count = Math.ceil(busiest / (this.capacity - ranks.size));
    return Array.from({ length: count }, (_, round) =>
      lists.map((list) => {
        const upTo = (rounds: number) => 4 * Math.floor(((list.length / 4) * rounds) / count);
        return list.subarray(upTo(round), upTo(round + 1));
      }),
    );
  }

  /** Gives the visitors, and a view of what has come from each rank. */
  private receive(parts: readonly Float64Array[]): Visitors & { parts: Float64Array[] } {
    const received = this.device.ranks.allToAll(parts);
    let length = 0;
    for (const part of received) {
      this.rows.write(part, length);
      length += part.length;
    }
    return { bodies: this.rows, first: 0, count: length / 4, parts: received };
  }

  /** All whose footprints touch this rank's planes. */
  *touching(): Generator<Visitors> {
    for (const parts of this.rounds(1)) yield this.receive(parts);
  }

  /** Each particle visits the rank of its nearest plane, where `find` writes its force. That then comes home. */
  async fetchForces(forces: Forces, find: (visitors: Visitors) => void): Promise<void> {
    const { device, rows, sorted } = this;
    for (const parts of this.rounds(0)) {
      const visitors = this.receive(parts);
      find(visitors);
      const found = cutInto(
        await forces.read(0, 4 * visitors.count),
        visitors.parts.map(({ length }) => length),
      );
      // The parts are views of `sorted`, in which forces take the place of the bodies.
      device.ranks.allToAll(found).forEach((answer, rank) => parts[rank]?.set(answer));
    }
    rows.write(sorted);
    const { order } = this.labelling;
    device.launch(scatterForces, sorted.length / 4, { to: forces, from: rows, order, first: 0, adds: false });
  }
}

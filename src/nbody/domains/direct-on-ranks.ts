/**
 * Direct summation on several ranks. Every particle costs the same, so none migrates. In rounds, each rank sends some of
 * its targets to all the others, which sum the pull of their own particles on them and send that back.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { joined } from '../../io/typed-arrays.js';
import { DirectSum } from '../gravity/direct.js';
import type { Frame } from '../gravity/frame.js';
import type { Law } from '../gravity/law.js';
import { type Active, Selection } from '../gravity/selection.js';
import {
  charged,
  type Forces,
  type Interactions,
  type Output,
  type PairSolver,
  type Softening,
} from '../gravity/solver.js';
import { capacityFor, capacityOf, type Particles, totalIn } from '../particles.js';
import { Guests } from './guests.js';
import { cutInto, toAllOthers } from './parcels.js';
import { gatherRows, scatterForces } from './rows.js';

function mostGuests(total: number, ranks: number): number {
  return capacityFor(total, ranks) - Math.ceil(total / ranks);
}

export class DirectOnRanks implements PairSolver {
  private readonly pairs: DirectSum;
  private readonly selection: Selection;
  private readonly guests: Guests;
  /** Four values for each guest, or for each target of a round. */
  private readonly rows: Forces;
  private readonly targetsPerRound: number;

  constructor(
    private readonly device: Device,
    law: Law,
    private readonly softening: Softening,
    particles: Particles,
  ) {
    const [capacity, most] = [capacityOf(particles), mostGuests(totalIn(particles), device.ranks.size)];
    this.pairs = new DirectSum(device, law, softening, { count: capacity, mostTargets: capacity });
    this.selection = new Selection(device, capacity);
    this.guests = new Guests(device, particles, softening.lengths, most);
    this.rows = device.array('f64', 4 * most);
    this.targetsPerRound = Math.floor(most / (device.ranks.size - 1));
  }

  /** Beside those of direct summation on one rank. */
  static bytes(total: number, ranks: number): number {
    return 36 * mostGuests(total, ranks);
  }

  evaluate(particles: Particles, frame: Frame, output: Output, active?: Active): Promise<Interactions> {
    const { device, pairs, selection, targetsPerRound } = this;
    return device.phase('pairs', async () => {
      selection.choose(active, undefined, particles.count);
      const size = await selection.size();
      await pairs.sum(particles, frame, output, { list: selection.list, size, packed: false });
      const [longest = 0] = device.ranks.max([size]);
      for (let first = 0; first < longest; first += targetsPerRound) {
        const count = Math.max(0, Math.min(targetsPerRound, size - first));
        await this.addForeignPulls(particles, frame, output, { first, count });
      }
      return charged(device, { particles: size * totalIn(particles), cells: 0 });
    });
  }

  /** To some of the selected particles. */
  private async addForeignPulls(
    particles: Particles,
    frame: Frame,
    output: Output,
    { first, count }: { first: number; count: number },
  ): Promise<void> {
    const { device, rows } = this;
    const { ranks } = device;
    const order = this.selection.list;
    async function fromOthers(from: DeviceArray<'f64'>, width: number): Promise<Float64Array[]> {
      device.launch(gatherRows, count, { to: rows, from, width, order, first });
      return ranks.allToAll(toAllOthers(ranks, await rows.read(0, width * count)));
    }

    const bodies = await fromOthers(particles.bodies, 4);
    const softenings = this.softening.lengths && joined(await fromOthers(this.softening.lengths, 1));
    const wanted = this.guests.receive(joined(bodies), softenings);
    rows.clear();
    if (particles.count > 0) await this.pairs.sum(particles, frame, { ...output, forces: rows }, wanted);

    const pulls = await rows.read(0, 4 * wanted.size);
    for (const part of ranks.allToAll(
      cutInto(
        pulls,
        bodies.map(({ length }) => length),
      ),
    )) {
      rows.write(part);
      device.launch(scatterForces, part.length / 4, {
        to: output.forces,
        from: rows,
        order,
        first,
        adds: true,
      });
    }
  }
}

/**
 * Each rank owns one stretch of Hilbert's curve. The stretches are cut anew at the end of each step, so that they hold equal
 * work, counted in the interactions that their particles last had. So the cuts are the only state that crosses a step:
 * given them, an evaluation repeats, and makes the same counts again.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { integers, kernel, reads, writes } from '../../compute/kernel.js';
import { capacityFor, capacityOf, mostOwned, type Particles, type Share } from '../particles.js';
import { balancedCuts, type Cuts, cutsFit } from './balance.js';
import { CurveBins, type Space } from './curve-bins.js';
import { Migration } from './migration.js';

type Words = DeviceArray<'u32'>;

const issueTickets = kernel({
  name: 'issueTickets',
  parameters: { tickets: writes(integers()), byBin: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 8 }),
  body: (particle, { tickets, byBin }) => tickets.set(particle, byBin.at(tickets.at(particle))),
});

export class Domains {
  /** For the walk to fill: what each particle's force has cost. */
  readonly work: Words;
  /** Those of the last evaluation. */
  cuts: Cuts = [];
  private repeats = false;
  private rungs: Words | undefined;
  private readonly bins: CurveBins;
  private readonly ticketsByBin: Words;
  private readonly migration: Migration;
  /** What a failed step puts back, beside the positions and velocities. */
  private readonly copies: { array: DeviceArray; copy: DeviceArray }[];

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    private readonly share: Share,
    softenings: DeviceArray<'f64'> | undefined,
  ) {
    this.work = device.array('u32', capacityOf(particles));
    this.bins = new CurveBins(device, particles, share);
    this.ticketsByBin = device.array('u32', this.bins.count);
    this.migration = new Migration(device, particles, share);
    this.migration.carry(this.work);
    if (softenings) this.migration.carry(softenings);
    this.copies = [share.numbers, ...(softenings ? [softenings] : [])].map((array) => ({
      array,
      copy: device.array(array.type, array.length),
    }));
  }

  static bytes(total: number, ranks: number, softeningsDiffer: boolean): number {
    const capacity = capacityFor(total, ranks);
    return CurveBins.bytes(total, ranks) + Migration.bytes(capacity) + (softeningsDiffer ? 16 : 8) * capacity;
  }

  /** The particles take their rungs with them, and count once for each of their substeps. */
  weighBy(rungs: Words): void {
    this.rungs = rungs;
    this.migration.carry(rungs);
  }

  /** The next evaluation takes these cuts, if they are for as many ranks. */
  resume(cuts: Cuts): void {
    this.cuts = cuts;
    this.repeats = true;
  }

  /** Gives a function that makes each rank's particles those that it has now. */
  remember(): () => void {
    const { particles, copies, cuts } = this;
    const { count } = particles;
    for (const { array, copy } of copies) copy.copyFrom(array);
    return () => {
      for (const { array, copy } of copies) array.copyFrom(copy);
      particles.count = count;
      this.resume(cuts);
    };
  }

  /** Moves each particle to the rank that owns its place. A substep keeps the domains, unless one has grown too full. */
  async arrange(space: Space, isSubstep: boolean): Promise<void> {
    const { device, migration, ticketsByBin: byBin } = this;
    const { tickets } = migration;
    await device.phase('domains', async () => {
      if (isSubstep) this.bins.find(tickets, space);
      else await this.cut(space);
      device.launch(issueTickets, this.particles.count, { tickets, byBin });
    });
    const fits = await device.phase('migration', () => migration.migrate());
    if (!fits) await this.arrange(space, false);
  }

  /** It leaves each particle's bin as its ticket. */
  private async cut(space: Space): Promise<void> {
    const { bins, work, rungs } = this;
    const { rank, size } = this.device.ranks;
    const { tickets } = this.migration;
    await bins.mark(space);
    bins.find(tickets, space);
    const totals = await bins.totals(tickets, { work, rungs });
    const most = mostOwned(this.share.total, size);
    if (!this.repeats || !cutsFit(this.cuts, totals, size, most))
      this.cuts = balancedCuts(totals, size, most);
    this.repeats = false;

    const byBin = new Uint32Array(bins.count);
    for (let owner = 0; owner < size; owner++)
      byBin.fill(owner === rank ? 0 : owner + 1, this.cuts[owner], this.cuts[owner + 1]);
    this.ticketsByBin.write(byBin);
  }
}

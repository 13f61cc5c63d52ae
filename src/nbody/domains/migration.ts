/** Moves particles to their new ranks. A rank keeps its own by rising number, so no trace is left of how they came. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { totalOf } from '../formats/batch.js';
import { capacityOf, mostOwned, type Particles, type Share } from '../particles.js';
import { type Column, exchangeRows } from './parcels.js';
import { gatherRows, Labelling, type Rows } from './rows.js';

export class Migration {
  private readonly labelling: Labelling;
  private readonly stayers: DeviceArray<'u32'>;
  private readonly spare: { f64: DeviceArray<'f64'>; u32: DeviceArray<'u32'> };
  /** All that travels with a particle. Its number comes first. */
  private readonly luggage: Rows[];

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    private readonly share: Share,
  ) {
    const capacity = capacityOf(particles);
    this.labelling = new Labelling(device, capacity, device.ranks.size + 1);
    this.stayers = device.array('u32', capacity);
    this.spare = { f64: device.array('f64', 4 * capacity), u32: device.array('u32', capacity) };
    this.luggage = [
      { array: share.numbers, width: 1 },
      { array: particles.bodies, width: 4 },
      { array: particles.velocities, width: 3 },
    ];
  }

  static bytes(capacity: number): number {
    return Labelling.bytes(capacity) + 40 * capacity;
  }

  /** One more value for each particle. */
  carry(array: DeviceArray<'f64' | 'u32'>): void {
    this.luggage.push({ array, width: 1 });
  }

  /** For the caller to fill: 0 for a particle that stays, and else 1 more than the rank that it goes to. */
  get tickets(): DeviceArray<'u32'> {
    return this.labelling.labels;
  }

  /** Gives false, and moves none, if a rank would then own more than it may. */
  async migrate(): Promise<boolean> {
    const { device, particles, labelling, luggage } = this;
    const [staying = 0, ...ends] = (await labelling.group(particles.count)).subarray(1);
    const counts = ends.map((end, to) => end - (ends[to - 1] ?? staying));
    const leaving = particles.count - staying;

    const { rank, size } = device.ranks;
    const owned = device.ranks.sum(counts.with(rank, staying));
    if (Math.max(...owned) > mostOwned(this.share.total, size)) return false;

    const departures: Column[] = [];
    for (const rows of luggage) {
      const gathered = this.gathered(rows, labelling.order, staying, leaving);
      const { type } = gathered;
      departures.push({
        type,
        width: rows.width,
        values: await gathered.read(0, rows.width * leaving),
        counts,
      });
    }
    const arrivals = exchangeRows(device.ranks, departures);
    const arriving = totalOf(arrivals[0]?.counts ?? []);
    if (leaving + arriving > 0) this.settle(arrivals, staying, staying + arriving);
    return true;
  }

  /** In a spare array. */
  private gathered({ array, width }: Rows, order: DeviceArray<'u32'>, first: number, count: number) {
    const to = this.spare[array.type === 'u32' ? 'u32' : 'f64'];
    this.device.launch(gatherRows, count, { to, from: array, width, order, first });
    return to;
  }

  /** Lines up those that stay and those that arrive, and takes them back in the order of their numbers. */
  private settle(arrivals: readonly Column[], staying: number, count: number): void {
    const { device, labelling, luggage, stayers, share } = this;
    stayers.copyFrom(labelling.order);
    luggage.forEach(({ array, width }, index) => {
      const from = this.gathered({ array, width }, stayers, 0, staying);
      from.write((arrivals[index] as Column).values, width * staying);
      if (array === share.numbers) {
        labelling.labels.copyFrom(this.spare.u32);
        labelling.sort(count, share.total);
      }
      device.launch(gatherRows, count, { to: array, from, width, order: labelling.order, first: 0 });
    });
    this.particles.count = count;
  }
}

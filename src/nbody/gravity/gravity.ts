/** The forces on a set of particles, by any of the methods. In a periodic box they come in two parts. */
import type { MemoryNeed } from '../../compute/description.js';
import type { Device } from '../../compute/device.js';
import { ELEMENT_BYTES, type Precision, REAL_TYPE } from '../../compute/program.js';
import { DirectOnRanks } from '../domains/direct-on-ranks.js';
import { Domains } from '../domains/domains.js';
import { EssentialTrees } from '../domains/essential-trees.js';
import { TreeOnRanks } from '../domains/tree-on-ranks.js';
import { LongRangeGravity } from '../mesh/long-range.js';
import { capacityFor, capacityOf, type Particles, totalIn } from '../particles.js';
import { cellCapacity } from '../tree/cells.js';
import { TreeSolver } from '../tree/tree.js';
import { DirectSolver } from './direct.js';
import { FourierSum } from './ewald.js';
import { type Frame, frameFinder, periodicFrame } from './frame.js';
import { Law } from './law.js';
import { type CloudField, completeLongRange } from './long-range.js';
import type { Active } from './selection.js';
import { type Forces, type Interactions, outputTo, type PairSolver, type Softening } from './solver.js';

export type Method = 'direct' | 'tree' | 'treepm';

export interface GravityOptions {
  G: number;
  method: Method;
  precision: Precision;
  theta: number;
  softening: Softening;
  /** `treepm` needs one and `tree` has none. `direct` sums over all its images. */
  periodic?: { box: number; totalMass: number; grid: number } | undefined;
}

export class Gravity {
  /** From pairs: the whole force in an isolated system. */
  readonly shortRange: Forces;
  readonly longRange: Forces | undefined;
  private readonly pairs: PairSolver;
  private readonly clouds: CloudField | undefined;
  readonly findFrame: () => Promise<Frame>;
  /** Where particles migrate between ranks, which any update of the short range lets them do. */
  readonly domains: Domains | undefined;

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    readonly options: GravityOptions,
  ) {
    const { method, precision, theta, softening, periodic } = options;
    const [count, { share }] = [capacityOf(particles), particles];
    this.shortRange = device.array('f64', 4 * count);
    if (periodic) {
      const clouds =
        method === 'direct'
          ? new FourierSum(device, count)
          : new LongRangeGravity(device, { grid: periodic.grid, precision, total: totalIn(particles) });
      this.clouds = clouds;
      this.longRange = device.array('f64', 4 * count);
      this.findFrame = () => Promise.resolve(periodicFrame(periodic.box, clouds.radius));
    } else this.findFrame = frameFinder(device, particles);

    const law = new Law(softening.kernel, precision, this.clouds?.order);
    if (method === 'direct') {
      this.pairs = share
        ? new DirectOnRanks(device, law, softening, particles)
        : new DirectSolver(device, law, softening, count);
    } else if (share) {
      this.domains = new Domains(device, particles, share, softening.lengths);
      this.pairs = new TreeOnRanks(device, law, softening, count, theta, this.domains);
    } else this.pairs = new TreeSolver(device, law, softening, count, theta);
  }

  /** For one of the ranks. `grid` is given for a periodic box. */
  static memory(
    total: number,
    {
      method,
      precision,
      grid,
      softeningsDiffer,
    }: { method: Method; precision: Precision; grid?: number | undefined; softeningsDiffer: boolean },
    ranks = 1,
  ): MemoryNeed {
    const count = capacityFor(total, ranks);
    const forces = 32 * count * (grid === undefined ? 1 : 2);
    if (method === 'direct') {
      const pairs = DirectSolver.bytes(count) + (ranks > 1 ? DirectOnRanks.bytes(total, ranks) : 0);
      const totalBytes = forces + pairs + (grid === undefined ? 0 : FourierSum.bytes(count));
      return { totalBytes, largestBufferBytes: 32 * count };
    }
    const realBytes = ELEMENT_BYTES[REAL_TYPE[precision]];
    const tree = TreeSolver.bytes(count, precision) + (softeningsDiffer ? realBytes * count : 0);
    const domains =
      ranks > 1
        ? Domains.bytes(total, ranks, softeningsDiffer) +
          EssentialTrees.bytes(count, ranks, precision, softeningsDiffer)
        : 0;
    const mesh =
      grid === undefined
        ? { totalBytes: 0, largestBufferBytes: 0 }
        : LongRangeGravity.bytes(grid, precision, total, ranks);
    return {
      totalBytes: forces + tree + domains + mesh.totalBytes,
      largestBufferBytes: Math.max(32 * count, 12 * realBytes * cellCapacity(count), mesh.largestBufferBytes),
    };
  }

  async updateShortRange(active?: Active): Promise<Interactions> {
    const { particles } = this;
    const frame = await this.findFrame();
    return this.pairs.evaluate(
      particles,
      frame,
      outputTo(this.shortRange, this.options.G, particles, frame.unit),
      active,
    );
  }

  async updateLongRange(): Promise<void> {
    const { device, particles, clouds, longRange: forces } = this;
    const { G, periodic } = this.options;
    if (!clouds || !forces || !periodic) return;
    await device.phase('mesh', async () => {
      await clouds.evaluate(particles.bodies, particles.count, periodic.box, forces);
      completeLongRange(device, clouds, { G, ...periodic }, { particles, forces });
    });
  }
}

/** The Barnes-Hut tree. It is sorted, built and walked afresh for every evaluation, so only the positions decide it. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import type { RealArray } from '../../compute/kernel.js';
import type { Precision } from '../../compute/program.js';
import type { Frame } from '../gravity/frame.js';
import type { Law } from '../gravity/law.js';
import { type Active, Selection } from '../gravity/selection.js';
import {
  charged,
  type Interactions,
  type Output,
  type PairSolver,
  type Softening,
} from '../gravity/solver.js';
import type { Particles } from '../particles.js';
import { allocateCells, cellBytes, type Cells } from './cells.js';
import { type Cube, cubeFinder } from './cube.js';
import { Curve, MOST_WORDS, type Sources } from './curve.js';
import { Groups } from './groups.js';
import { sumAllMoments } from './moments.js';
import { neighbourhoodOf } from './neighbourhood.js';
import { CellSplitter, type Census } from './split-cells.js';
import { walkersOn, walkTree } from './walk.js';

const LEAF_SIZE = 16;

/** Larger groups share each source among more targets, but feel more sources, above all under a short-range force. */
const GROUP_SIZES = {
  cuda: { isolated: 64, periodic: 32 },
  webgpu: { isolated: 96, periodic: 96 },
  cpu: { isolated: 64, periodic: 64 },
};

/** Twenty levels, unless those leave more than so many particles in one leaf, as a far outlier does. */
const USUAL_WORDS = 2;
const CROWDED_LEAF = 512;

/** Short launches let a job stop soon, and keep a desktop's watchdog from resetting its GPU. */
const GROUPS_PER_LAUNCH = { cpu: 2 ** 14, webgpu: 2 ** 18, cuda: 2 ** 20 };

/** Cells with the particles of their leaves. A cell whose span counts none is pruned: it is never opened. */
export interface Tree {
  cells: Cells;
  cellCount: number;
  bodies: DeviceArray<'f64'>;
  softenings: RealArray | undefined;
  /** No cell has more forebears. */
  levels: number;
}

export interface WalkOptions {
  /** A tree of other particles, in place of the one that was built. Its forces and work are added to what is there. */
  foreign?: Tree | undefined;
  /** By particle: receives each target's share of the cost, in interactions with particles. */
  work?: DeviceArray<'u32'> | undefined;
}

export class TreeSolver implements PairSolver {
  private readonly findCube: ReturnType<typeof cubeFinder>;
  private readonly curve: Curve;
  private readonly cells: Cells;
  private readonly splitter: CellSplitter;
  private readonly selection: Selection;
  private readonly groups: Groups;
  private readonly tally: DeviceArray<'u32'>;
  private readonly groupSize: number;
  private built: { tree: Tree; groupCount: number } | undefined;

  /** For up to `count` particles. */
  constructor(
    private readonly device: Device,
    private readonly law: Law,
    private readonly softening: Softening,
    count: number,
    private readonly theta: number,
  ) {
    this.findCube = cubeFinder(device);
    this.curve = new Curve(device, count, law.precision, softening.lengths);
    this.cells = allocateCells(device, count, law.precision);
    this.splitter = new CellSplitter(device, this.cells);
    this.selection = new Selection(device, count);
    this.groups = new Groups(device, count);
    this.tally = device.array('u32', 4);
    const wanted = GROUP_SIZES[device.info.backend][law.cloudOrder === undefined ? 'isolated' : 'periodic'];
    const walkers = walkersOn(device.target);
    this.groupSize = Math.ceil(wanted / walkers) * walkers;
  }

  /** Without the sorted copy of softenings that differ. */
  static bytes(count: number, precision: Precision): number {
    return Curve.bytes(count) + cellBytes(count, precision) + Selection.bytes(count) + Groups.bytes(count);
  }

  async evaluate(particles: Particles, frame: Frame, output: Output, active?: Active): Promise<Interactions> {
    const cube = await this.device.phase('sort', () => this.findCube(particles, frame));
    const sources = active
      ? await this.device.phase('sort', () => this.sourcesFor(active, particles, frame))
      : particles;
    if (sources.count === 0) return { particles: 0, cells: 0 };
    await this.build(sources, frame, cube, active);
    await this.walk(frame, output);
    return this.interactions();
  }

  /** Most substeps are for a few particles in the densest halos, which feel only a small part of a periodic box. */
  private async sourcesFor(active: Active, particles: Particles, frame: Frame): Promise<Sources> {
    const { selection } = this;
    const near = neighbourhoodOf(active, particles, frame, this.curve.scratch);
    if (!near) return particles;
    selection.choose(near, undefined, particles.count);
    return { bodies: particles.bodies, count: await selection.size(), list: selection.list };
  }

  /** Makes the tree, and the groups of the active particles, or of all. The tree holds until the next is built. */
  async build(particles: Sources, frame: Frame, cube: Cube, active?: Active): Promise<Tree> {
    const { device, cells, curve, law, theta } = this;
    const usual = await this.sortAndSplit(particles, frame, cube, USUAL_WORDS);
    const { generations, levels } =
      usual.fullestLeaf > CROWDED_LEAF ? await this.sortAndSplit(particles, frame, cube, MOST_WORDS) : usual;

    const cellCount = generations.reduce((sum, size) => sum + size);
    const groupCount = await device.phase('build', () => {
      sumAllMoments(
        device,
        { cells, curve, cube, generations },
        { theta, isPlummer: law.kernel === 'plummer' },
      );
      this.selection.choose(active, curve.order, particles.count);
      this.tally.clear();
      return this.groups.cut(cells, cellCount, this.selection.ranks, this.groupSize);
    });
    const tree = { cells, cellCount, bodies: curve.bodies, softenings: curve.softenings, levels };
    this.built = { tree, groupCount };
    return tree;
  }

  private async sortAndSplit(particles: Sources, frame: Frame, cube: Cube, words: number): Promise<Census> {
    const keys = await this.device.phase('sort', () => this.curve.sort(particles, frame, cube, words));
    return this.device.phase('build', async () => {
      for (let leafSize = LEAF_SIZE; ; leafSize *= 2) {
        const census = await this.splitter.split(keys, particles.count, leafSize);
        if (census) return census;
      }
    });
  }

  /** For the targets of the last `build`. It does not wait for its last launch, where the device has a clock. */
  async walk(frame: Frame, output: Output, { foreign, work }: WalkOptions = {}): Promise<void> {
    const { device, law, theta, tally, groupSize, built } = this;
    if (!built) throw new Error('a tree was walked before it was built');
    const { cells, bodies, softenings, levels } = foreign ?? built.tree;
    const sources = { ...cells, bodies, softenings, levels };
    const physics = { law, theta, softening: this.softening.length / frame.unit, period: frame.period ?? 0 };
    const targets = {
      groups: this.groups.runs,
      wanted: this.selection.list,
      order: this.curve.order,
      groupSize,
    };
    const shared = { ...sources, ...physics, ...targets, guests: foreign && built.tree, output, tally, work };

    const perLaunch = GROUPS_PER_LAUNCH[device.info.backend];
    await device.phase('walk', async () => {
      for (let firstGroup = 0; firstGroup < built.groupCount; firstGroup += perLaunch) {
        if (firstGroup > 0) await device.synchronize();
        device.launch(walkTree, Math.min(perLaunch, built.groupCount - firstGroup), {
          ...shared,
          firstGroup,
        });
      }
    });
  }

  /** Of all walks since the last `build`. Call it once, as it charges them. */
  interactions(): Promise<Interactions> {
    return this.device.phase('walk', async () => {
      const [particles = 0n, cells = 0n] = new BigUint64Array((await this.tally.read()).buffer);
      return charged(this.device, { particles: Number(particles), cells: Number(cells) });
    });
  }
}

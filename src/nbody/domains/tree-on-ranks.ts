/**
 * The tree on several ranks, as in Bédorf et al. 2014. Each builds the tree of its own domain in the cube of all
 * particles, and walks first that and then the essential trees of the others. On a GPU these travel during the first walk.
 */
import type { Device } from '../../compute/device.js';
import type { Frame } from '../gravity/frame.js';
import type { Law } from '../gravity/law.js';
import type { Active } from '../gravity/selection.js';
import type { Interactions, Output, PairSolver, Softening } from '../gravity/solver.js';
import type { Particles } from '../particles.js';
import { cubeFinder } from '../tree/cube.js';
import { TreeSolver } from '../tree/tree.js';
import type { Domains } from './domains.js';
import { EssentialTrees } from './essential-trees.js';

export class TreeOnRanks implements PairSolver {
  private readonly findCube: ReturnType<typeof cubeFinder>;
  private readonly own: TreeSolver;
  private readonly essentials: EssentialTrees;

  constructor(
    private readonly device: Device,
    private readonly law: Law,
    private readonly softening: Softening,
    capacity: number,
    theta: number,
    private readonly domains: Domains,
  ) {
    this.findCube = cubeFinder(device);
    this.own = new TreeSolver(device, law, softening, capacity, theta);
    this.essentials = new EssentialTrees(device, capacity, law.precision, softening.lengths !== undefined);
  }

  /** The particles migrate first, so the forces that it does not write are left in disorder. */
  async evaluate(particles: Particles, frame: Frame, output: Output, active?: Active): Promise<Interactions> {
    const { device, law, softening, domains, own, essentials } = this;
    const { work } = domains;
    const cube = await device.phase('domains', () => this.findCube(particles, frame));
    await domains.arrange({ frame, cube }, active !== undefined);
    const tree = particles.count > 0 ? await own.build(particles, frame, cube, active) : undefined;

    return device.scope(async () => {
      const common = softening.lengths ? 0 : softening.length / frame.unit;
      const physics = { law, softening: common, period: frame.period ?? 0 };
      const { packed, levels } = await device.phase('essential trees', async () => ({
        levels: device.ranks.max([tree?.levels ?? 0])[0] as number,
        packed: await essentials.pack(tree, particles.count, cube, physics),
      }));
      const walkOwn = async () => tree && own.walk(frame, output, { work });
      const travelsMeanwhile = device.info.backend !== 'cpu';

      if (travelsMeanwhile) await walkOwn();
      const foreign = await device.phase('essential trees', () => essentials.exchange(packed, levels));
      // Where the host itself walks, a meeting between the two walks would make the ranks wait for each other twice.
      if (!travelsMeanwhile) await walkOwn();
      if (!tree) return { particles: 0, cells: 0 };
      if (foreign) await own.walk(frame, output, { foreign, work });
      return own.interactions();
    });
  }
}

/** How many ranks a runner offers to start, and with what. */
import { availableParallelism } from 'node:os';
import type { BackendName } from '../../src/compute/description.js';
import { InputError } from '../../src/io/input-error.js';
import { findLauncher, type Launcher } from './launcher.js';
import { heartbeat } from './protocol.js';

/** Ranks that share a core take turns at little loss, so even a laptop can try a job of this many. */
const LEAST_CPU_RANKS = 4;

export interface RankWishes {
  /** The most in one job. By default one for each GPU, or on `cpu` for each core, of every node. */
  ranks?: number | undefined;
  /** How many nodes like its own the launcher can use, with its own. By default 1. */
  nodes?: number | undefined;
  /** By default ERGODIC_LAUNCHER, or `mpirun`. */
  launcher?: string | undefined;
}

export interface RankPlan {
  launcher: Launcher;
  most: number;
  nodes: number;
}

/** Undefined for a runner that starts no ranks. Only one that was asked to start some needs MPI. */
export function planRanks(wishes: RankWishes, backend: BackendName, slots: number): RankPlan | undefined {
  const { nodes = 1, launcher = process.env.ERGODIC_LAUNCHER || undefined } = wishes;
  const onNode = backend === 'cpu' ? Math.max(availableParallelism(), LEAST_CPU_RANKS) : slots;
  const { ranks: most = onNode * nodes } = wishes;
  if (most === 1) return undefined;
  heartbeat();
  try {
    if (backend === 'webgpu') throw new InputError('more than one rank needs the cuda or the cpu back end');
    return { launcher: findLauncher(launcher), most, nodes };
  } catch (error) {
    if ((wishes.ranks ?? wishes.nodes ?? launcher) !== undefined) throw error;
    return undefined;
  }
}

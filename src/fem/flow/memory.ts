/** What a flow takes on a device. */
import type { MemoryNeed } from '../../compute/description.js';
import { amgBytes } from '../../linalg/amg/memory.js';
import { vectorsHeldBy } from '../../linalg/vector-counts.js';
import type { MeshSize } from '../mesh/mesh.js';
import { ANDERSON_WINDOW } from './anderson.js';
import { blockCount } from './matrix.js';
import { GMRES_RESTART } from './model.js';

/** Slots for each entry of the pattern, in a sliced layout. */
const PADDING = 1.25;
/** The columns, the lists' starts, L, F̃ and T. */
const BYTES_PER_SLOT = 4 + 4 + 8 + 4 + 4;

export function flowMemory({ dimension = 3, nodes, cells }: MeshSize, isSteady: boolean): MemoryNeed {
  const width = dimension + 1;
  // By Euler's formula there are about as many edges as nodes and cells together.
  const entries = nodes + 2 * (nodes + cells);
  const slots = PADDING * entries;
  const blocks = 8 * blockCount(dimension) * slots;
  const couplings = 4 * width ** 2 * cells;

  const solverStates = 2 + vectorsHeldBy('gmres', { preconditioned: true, restart: GMRES_RESTART });
  const states = solverStates + (isSteady ? 3 + 2 * ANDERSON_WINDOW : 5);
  const perNode = 8 * width * (states + 4);
  const hierarchies =
    amgBytes({ rows: nodes, entries }) +
    amgBytes({ rows: nodes, entries, components: dimension }, { upwinds: true });
  const perCell = 4 * width + (isSteady ? 0 : 3 * 8 * dimension);
  return {
    totalBytes: blocks + couplings + perNode * nodes + BYTES_PER_SLOT * slots + hierarchies + perCell * cells,
    largestBufferBytes: Math.max(blocks, couplings),
  };
}

/** What a flow takes on a device. */
import type { MemoryNeed } from '../../compute/description.js';
import { vectorsHeldBy } from '../../linalg/vector-counts.js';
import type { MeshSize } from '../mesh/mesh.js';
import { ANDERSON_WINDOW } from './anderson.js';
import { blockCount } from './matrix.js';
import { GMRES_RESTART } from './model.js';

/** Slots for each entry of the pattern, in a sliced layout. */
const PADDING = 1.25;
/** Both multigrid hierarchies, for each slot of the pattern. */
const MULTIGRID_BYTES = 28;

export function flowMemory({ dimension = 3, nodes, cells }: MeshSize, isSteady: boolean): MemoryNeed {
  const width = dimension + 1;
  // By Euler's formula there are about as many edges as nodes and cells together.
  const slots = PADDING * (nodes + 2 * (nodes + cells));
  const blocks = 8 * blockCount(dimension) * slots;
  const couplings = 4 * width ** 2 * cells;

  const solverStates = 2 + vectorsHeldBy('gmres', { preconditioned: true, restart: GMRES_RESTART });
  const states = solverStates + (isSteady ? 3 + 2 * ANDERSON_WINDOW : 5);
  const perNode = 8 * width * (states + 4);
  const perSlot = 24 + MULTIGRID_BYTES;
  const perCell = 4 * width + (isSteady ? 0 : 3 * 8 * dimension);
  return {
    totalBytes: blocks + couplings + perNode * nodes + perSlot * slots + perCell * cells,
    largestBufferBytes: Math.max(blocks, couplings),
  };
}

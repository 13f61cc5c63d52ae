/** The state from which a run starts. */
import { type Cells, nodeCount, pointAt } from '../mesh/mesh.js';
import { norm } from '../mesh/vectors.js';
import type { Given } from './given.js';

export interface InitialFields {
  velocity?: readonly Given[] | undefined;
  pressure?: Given | undefined;
}

/**
 * By default the fluid is at rest. The pressure is shifted to that of the outlets, for a step cannot absorb a
 * mismatch as large as an atmosphere. `speed` is the largest in the state.
 */
export function initialState(
  { mesh, initial, density }: { mesh: Cells; initial: InitialFields; density: number },
  openNodes: readonly number[],
): { state: Float64Array; speed: number } {
  const { velocity = [], pressure } = initial;
  const guessAt = (node: number) => pressure?.at(pointAt(mesh, node), 0) ?? 0;
  const level = openNodes.reduce((mean, node) => mean + guessAt(node) / openNodes.length, 0);

  const width = mesh.dimension + 1;
  const state = new Float64Array(width * nodeCount(mesh));
  let speed = 0;
  for (let node = 0; node < nodeCount(mesh); node++) {
    const u = velocity.map((given) => given.at(pointAt(mesh, node), 0));
    state.set(u, width * node);
    state[width * (node + 1) - 1] = (guessAt(node) - level) / density;
    speed = Math.max(speed, norm(u));
  }
  return { state, speed };
}

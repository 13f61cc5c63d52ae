/**
 * The modes that slow a Krylov method down: the invariant subspace of M⁻¹A for its eigenvalues nearest zero. It is
 * found by inverse iteration on a block of fixed random vectors,
 *
 *   U ← orthonormalised (AM⁻¹)⁻¹U,   and at last   Z = M⁻¹U,
 *
 * with rough solves. A block finds repeated eigenvalues, where Arnoldi's one vector finds only one of each, and it
 * needs no more memory when the matrix is harder.
 */
import { bicgstab2 } from './bicgstab2.js';
import { meanRemover } from './null-space.js';
import { type Operator, type Vector, vectorIn } from './operator.js';
import { OrthonormalSet } from './orthonormal-set.js';
import type { Stop } from './solver.js';
import { setRandom } from './vectors.js';

/** Many rough sweeps give better modes than a few accurate ones of the same cost. */
const SWEEPS = 5;
const TOLERANCE = 0.1;

export interface ModeSearch {
  count: number;
  /** For each of the rough solves. */
  maxIterations: number;
  /**
   * The right-hand side, in double, if there is to be only one. Where it shares a symmetry with the matrix, as a load
   * of ones on a box does, it excites only symmetric modes, and deflating others would add iterations. So the random
   * vectors are made to take equal values wherever its rough solution does.
   */
  rhs?: Vector | undefined;
  /** Whether to look only among vectors of zero mean. */
  constantNullSpace?: boolean | undefined;
}

/** It finds fewer than were asked for if the space is too small, or if rough solves fail. */
export async function slowModes(A: Operator, M: Operator, search: ModeSearch): Promise<Vector[]> {
  const { space } = A;
  const { count, maxIterations, rhs } = search;
  const vectors = Array.from({ length: count }, () => vectorIn(space, 'double'));

  const modes = await space.device.scope(async () => {
    const [solution, z] = [vectorIn(space, 'double'), vectorIn(space, 'double')];
    const apply = (result: Vector, source: Vector) => {
      M.apply(z, source);
      A.apply(result, z);
    };
    const inverse = bicgstab2({ precision: 'double' })({ space, apply });
    const removeMean = search.constantNullSpace ? meanRemover(space) : undefined;
    const set = new OrthonormalSet(space, count);

    async function solveRoughly(u: Vector): Promise<Stop> {
      removeMean?.(u);
      const { stop } = await inverse.solve(solution, u, { tolerance: TOLERANCE, maxIterations });
      return stop;
    }

    async function sweep(block: readonly Vector[]): Promise<Vector[]> {
      const kept = [];
      set.size = 0;
      for (const u of block) {
        set.orthogonalise(u);
        const stop = await solveRoughly(u);
        // The others would each take as long to fail.
        if (stop === 'iteration limit') break;
        if (stop === 'converged') u.copyFrom(solution);
        if (await set.add(u)) kept.push(u);
      }
      return kept;
    }

    async function symmetries(): Promise<Vector | undefined> {
      const [spare] = vectors;
      if (!rhs || !spare) return undefined;
      spare.copyFrom(rhs);
      return (await solveRoughly(spare)) === 'converged' ? solution : undefined;
    }

    const like = await symmetries();
    vectors.forEach((u, seed) => setRandom(u, seed, like));
    let block = vectors;
    for (let done = 0; done < SWEEPS; done++) block = await sweep(block);
    for (const u of block) {
      M.apply(z, u);
      u.copyFrom(z);
    }
    return block;
  });

  for (const vector of vectors) if (!modes.includes(vector)) vector.free();
  return modes;
}

/**
 * Pairs of degenerate quarks. Each gives det(M̂M̂†), which Hasenbusch's splitting at rising shifts makes a product of
 * ratios det(MM†)/det(WW†), with W = M + Δ the next heavier operator, and of the heaviest one's own determinant.
 * Each factor has a pseudofermion φ on the even sites for each pair. With W = 1 for the last factor,
 *
 *   S = |M⁻¹Wφ|² = |Y|²,   with X = (MM†)⁻¹Wφ and Y = M†X.
 *
 * φ = W⁻¹Mη with Gaussian η has that distribution, and then S = |η|². As δW = δM, the force of a ratio comes from
 * δS = −2 Re X†(δM)(Y − φ), and that of the last factor from δS = −2 Re X†(δM)Y.
 *
 * The pairs are the columns of blocks, and are solved together.
 */
import { normalOperator } from '../../linalg/normal-equations.js';
import { type Vector, vectorIn } from '../../linalg/operator.js';
import { type Goal, solveOrFail } from '../../linalg/solver.js';
import { axpby, norm2 } from '../../linalg/vectors.js';
import { sumOfTerms, type Term } from '../hmc/term.js';
import type { Sea } from '../quarks/sea.js';
import type { WilsonOperator } from './operator.js';
import { normalSolver } from './solvers.js';

/** M̂ + shift, for blocks of one width. */
interface Level {
  shift: number;
  M: WilsonOperator;
  /** Sets X = (MM†)⁻¹b and Y = M†X = M⁻¹b, where b may be Y. */
  solve: (b: Vector, goal: Goal) => Promise<void>;
}

/** What the factors of all the blocks of one width share. */
export interface Ladder {
  X: Vector;
  Y: Vector;
  /** By rising shift, from 0. */
  levels: readonly Level[];
}

export function ladderOf(lightest: WilsonOperator, shifts: readonly number[], sea: Sea): Ladder {
  const { space, columns } = lightest;
  const [X, Y] = [vectorIn(space, 'double'), vectorIn(space, 'double')];
  const invert = normalSolver(sea.solver, columns);
  const levels = [0, ...shifts].map((shift): Level => {
    const M = lightest.shifted(shift);
    const inverse = invert(normalOperator(M));
    async function solve(b: Vector, goal: Goal): Promise<void> {
      const { iterations } = await space.device.phase('solve', () => solveOrFail(inverse, X, b, goal));
      sea.onSolved(iterations);
      M.adjoint.apply(Y, X);
    }
    return { shift, M, solve };
  });
  return { X, Y, levels };
}

/** Pairs that are solved together, and the streams of random numbers of their pseudofermions. */
export interface PairBlock {
  ladder: Ladder;
  purposes: readonly number[];
}

/** The factor that begins at one level, for one block of pairs. The operator must be up to date. */
function factorOf({ ladder: { X, Y, levels }, purposes }: PairBlock, level: number, sea: Sea): Term {
  const { M, shift, solve } = levels[level] as Level;
  const heavier = levels[level + 1];
  const phi = vectorIn(M.space, 'double');

  function solveForPhi(goal: Goal): Promise<void> {
    heavier?.M.apply(Y, phi);
    return solve(heavier ? Y : phi, goal);
  }

  return {
    async refresh(draw) {
      const eta = heavier ? phi : Y;
      const streams = purposes.map((purpose) => ({ ...draw, purpose }));
      M.setNoise(eta, streams);
      const action = await norm2(eta);
      if (heavier) {
        // W⁻¹Mη = η − ΔW⁻¹η
        await heavier.solve(eta, sea.actionGoal);
        axpby(shift - heavier.shift, Y, 1, phi);
      } else M.apply(phi, eta);
      return action;
    },

    async action() {
      await solveForPhi(sea.actionGoal);
      return norm2(Y);
    },

    async kick(momenta, duration) {
      await solveForPhi(sea.forceGoal);
      if (heavier) axpby(-1, phi, 1, Y);
      M.kick(momenta, X, Y, duration);
    },
  };
}

/** One factor of the determinant of the pairs in `blocks`, whose ladders are all derived from `M`. */
export function flavourPairs(M: WilsonOperator, blocks: readonly PairBlock[], level: number, sea: Sea): Term {
  const factors = sumOfTerms(blocks.map((block) => factorOf(block, level, sea)));
  const updated = <T>(phase: string, work: () => Promise<T>) =>
    M.space.device.phase(phase, async () => {
      await M.update();
      return work();
    });
  return {
    refresh: (draw) => updated('refresh', () => factors.refresh(draw)),
    action: () => updated('energy', () => factors.action()),
    kick: (momenta, duration) => updated('quark force', () => factors.kick(momenta, duration)),
  };
}

/**
 * Solves (m + D)x = b on the whole lattice through the even sites:
 *
 *   K x_e = m b_e − D_eo b_o,   x_o = (b_o − D_oe x_e)/m.
 *
 * The residual of M is that of K divided by m, and rounding x_e alone leaves one far above 1e-14 for a light quark.
 * So the solution is refined on the whole lattice, and it is the true |b − Mx|/|b| that meets the goal.
 */
import { cg } from '../../linalg/cg.js';
import { defectCorrection } from '../../linalg/defect-correction.js';
import type { Space } from '../../linalg/operator.js';
import type { Goal, Inverse, Report, Stop } from '../../linalg/solver.js';
import { axpby, norm2 } from '../../linalg/vectors.js';
import type { GaugeField } from '../gauge/field.js';
import { EVEN, ODD } from '../geometry.js';
import { evenOddField, HALVES } from '../quarks/even-odd.js';
import { QuarkLinks } from '../quarks/links.js';
import type { EvenOddField, SolverChoice } from '../quarks/sea.js';
import { StoutSmearing } from '../smearing/stout.js';
import type { StaggeredQuark, Stout } from '../theory.js';
import { spectralBounds, StaggeredOperator } from './operator.js';

/** No solve with K is asked for less than this. */
const LOOSEST_ROUND = 0.01;

async function normOf({ even, odd }: EvenOddField): Promise<number> {
  return Math.sqrt((await norm2(even)) + (await norm2(odd)));
}

/** K is Hermitian and positive, so the method is always CG. */
export function staggeredInverse(
  K: StaggeredOperator,
  { precision }: Pick<SolverChoice, 'precision'>,
): Inverse<EvenOddField> {
  const { D, space } = K;
  const { mass } = K.quark;
  const inner = cg({ precision: precision === 'double' ? 'double' : 'single' });
  const inverseK = defectCorrection({ inner })(K);
  const [r, correction] = [evenOddField(space), evenOddField(space)];
  const { lowest, highest } = spectralBounds(mass);
  const roundingFloor = (Number.EPSILON / 2) * (highest / lowest);

  /** x ← x + M⁻¹r, aiming to leave a residual of norm `aim`. */
  async function correct(x: EvenOddField, aim: number, maxIterations: number): Promise<Report> {
    const reduced = correction.odd;
    D.hop(reduced, EVEN, [-1, r.odd], [mass, r.even]);
    const needed = (mass * aim) / Math.sqrt(await norm2(reduced));
    const tolerance = Math.min(Math.max(needed, roundingFloor), LOOSEST_ROUND);
    const round = await inverseK.solve(correction.even, reduced, { tolerance, maxIterations });
    D.hop(correction.odd, ODD, [-1 / mass, correction.even], [1 / mass, r.odd]);
    for (const half of HALVES) axpby(1, correction[half], 1, x[half]);
    return round;
  }

  async function solve(x: EvenOddField, b: EvenOddField, goal: Goal): Promise<Report> {
    const bNorm = await normOf(b);
    for (const half of HALVES) {
      x[half].clear();
      r[half].copyFrom(b[half]);
    }
    const history: number[] = [];
    let residual = bNorm === 0 ? 0 : 1;
    const report = (stop: Stop, cause?: string) => ({
      stop,
      iterations: history.length,
      residual,
      history,
      cause,
    });

    while (residual > goal.tolerance) {
      const before = residual;
      const round = await correct(x, 0.9 * goal.tolerance * bNorm, goal.maxIterations - history.length);
      for (const reduced of round.history) history.push(reduced * before);
      D.apply(r, x, mass);
      for (const half of HALVES) axpby(1, b[half], -1, r[half]);
      residual = (await normOf(r)) / bNorm;
      if (residual <= goal.tolerance) break;
      if (round.stop !== 'converged' && round.stop !== 'stagnation') return report(round.stop, round.cause);
      if (!(residual < before / 2)) return report('stagnation');
    }
    return report('converged');
  }

  return { precision: 'double', solve };
}

export interface FeltLinks {
  links: QuarkLinks;
  /** Must follow every change of the gauge field. */
  update: () => void;
}

/** The links that a quark with this smearing feels. */
export function feltLinks(gauge: GaugeField, stout: Stout | undefined): FeltLinks {
  const smearing = stout && new StoutSmearing(gauge, stout);
  const links = new QuarkLinks(smearing?.smeared ?? gauge);
  return {
    links,
    update() {
      smearing?.update();
      links.update();
    },
  };
}

export interface StaggeredValence extends FeltLinks {
  /** Of one parity. */
  space: Space;
  K: StaggeredOperator;
  inverse: Inverse<EvenOddField>;
}

export function staggeredValence(
  gauge: GaugeField,
  quark: StaggeredQuark,
  magneticFlux: number,
  solver: Pick<SolverChoice, 'precision'>,
): StaggeredValence {
  const felt = feltLinks(gauge, quark.stout);
  const K = new StaggeredOperator(felt.links, quark, magneticFlux);
  return { ...felt, space: K.space, K, inverse: staggeredInverse(K, solver) };
}

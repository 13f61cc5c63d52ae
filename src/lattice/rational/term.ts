/**
 * det K^power for a positive operator K, by rational hybrid Monte Carlo (Clark and Kennedy). It is shared among n
 * pseudofermions φ, each with p = power/n ≤ 1 and
 *
 *   S = φ†K^−p φ,   where   K^−p ≈ c + Σ a / (K + σ).
 *
 * φ = K^(p/2) η with Gaussian η has that distribution, and then S = |η|². With X = (K + σ)⁻¹φ for each pole,
 * δS = −Σ a X†(δK)X. The force may use a rougher approximation, as the accept step corrects for it.
 */
import type { Stream } from '../../compute/random.js';
import { type Operator, type Vector, vectorIn } from '../../linalg/operator.js';
import { norm2, realDot } from '../../linalg/vectors.js';
import type { Momenta } from '../hmc/momenta.js';
import type { Term } from '../hmc/term.js';
import type { Sea } from '../quarks/sea.js';
import { INVERSE, inversePower } from './approximation.js';
import { PoleSolver, type PoleTask } from './pole-solver.js';
import { rangeFor, spectrumCheck } from './spectrum.js';

/** A Hermitian, positive operator on the even sites, with what a pseudofermion needs of it. */
export interface PositiveOperator extends Operator {
  /** Names it in errors, as in "the staggered quark of mass 0.01". */
  readonly description: string;
  /** Bounds that hold on every gauge field, where any are known. */
  readonly bounds: { lowest?: number; highest?: number };
  /** Must follow every change of the gauge field. It throws if the operator is unusable on that field. */
  update(): Promise<void>;
  /** Draws η from exp(−η†η). */
  setNoise(eta: Vector, random: Stream): void;
  /**
   * Draws φ from exp(−φ†K⁻¹φ), as φ = Aη where K = AA†. With it, a whole power of K needs no rational function.
   */
  setPseudofermion?(phi: Vector, random: Stream): void;
  /**
   * Kicks by the force of δS = −Σ weight · X†(δK)X, with each weight already times the duration. Every X is in
   * the sea's `forcePrecision`.
   */
  kick(momenta: Momenta, terms: readonly { X: Vector; weight: number }[]): void;
}

export interface RationalSettings {
  /** The spectrum of K must stay inside. It may be left out where K's own bounds give both ends. */
  range?: readonly number[] | undefined;
  /** The largest relative error in the action. */
  tolerance: number;
  /** The same in the force. */
  forceTolerance: number;
  /** The determinant is shared among this many, or among more where each would take a power above 1. */
  pseudofermions: number;
}

/** The heatbath applies K^(p/2 − 1), and there is none where K draws its own pseudofermions. */
function tasksOf(
  K: PositiveOperator,
  p: number,
  settings: RationalSettings,
  sea: Sea,
): { heatbath?: PoleTask; action: PoleTask; force: PoleTask } {
  const inAction = { goal: sea.actionGoal };
  const inForce = { goal: sea.forceGoal, forcePrecision: sea.forcePrecision };
  if (p === 1 && K.setPseudofermion)
    return { action: { ...inAction, R: INVERSE }, force: { ...inForce, R: INVERSE } };

  const range = rangeFor(K, settings.range);
  const onSpectrum = spectrumCheck(K, range);
  return {
    heatbath: { ...inAction, R: inversePower(1 - p / 2, range, settings.tolerance), onSpectrum },
    action: { ...inAction, R: inversePower(p, range, settings.tolerance), onSpectrum },
    force: { ...inForce, R: inversePower(p, range, settings.forceTolerance) },
  };
}

export function rationalTerm(K: PositiveOperator, power: number, settings: RationalSettings, sea: Sea): Term {
  const { space } = K;
  const count = Math.max(settings.pseudofermions, Math.ceil(power));
  const tasks = tasksOf(K, power / count, settings, sea);
  const { heatbath, action, force } = tasks;
  const solver = new PoleSolver(K, Object.values(tasks), sea);
  const pseudofermions = Array.from({ length: count }, () => ({
    phi: vectorIn(space, 'double'),
    purpose: sea.nextPurpose(),
  }));
  const product = vectorIn(space, 'double');
  const poles = force.R.poles.map(({ residue }) => ({ residue, X: vectorIn(space, sea.forcePrecision) }));
  const solutions = poles.map(({ X }) => X);

  async function actionOf(phi: Vector): Promise<number> {
    await solver.apply(action, product, phi);
    return realDot(phi, product);
  }

  /** Gives the action with the new φ. */
  async function redraw(phi: Vector, random: Stream): Promise<number> {
    if (!heatbath) {
      K.setPseudofermion?.(phi, random);
      return actionOf(phi);
    }
    const eta = phi;
    K.setNoise(eta, random);
    const eta2 = await norm2(eta);
    await solver.apply(heatbath, product, eta);
    K.apply(phi, product);
    return eta2;
  }

  /** Runs `work` for each pseudofermion on the links as they now are, and adds up what it gives. */
  function sumOverPseudofermions(
    phase: string,
    work: (phi: Vector, purpose: number) => Promise<number>,
  ): Promise<number> {
    return space.device.phase(phase, async () => {
      await K.update();
      let sum = 0;
      for (const { phi, purpose } of pseudofermions) sum += await work(phi, purpose);
      return sum;
    });
  }

  return {
    refresh: (draw) => sumOverPseudofermions('refresh', (phi, purpose) => redraw(phi, { ...draw, purpose })),

    action: () => sumOverPseudofermions('energy', actionOf),

    kick: (momenta, duration) =>
      space.device.phase('quark force', async () => {
        await K.update();
        const terms = poles.map(({ X, residue }) => ({ X, weight: residue * duration }));
        for (const { phi } of pseudofermions) {
          await solver.solve(force, phi, solutions);
          K.kick(momenta, terms);
        }
      }),
  };
}

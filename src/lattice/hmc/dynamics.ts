/** Puts the terms of an action on their time scales. */
import type { GaugeField } from '../gauge/field.js';
import { wilsonGaugeAction } from '../gauge/wilson-action.js';
import type { Geometry } from '../geometry.js';
import { flavourPairs, flavourPairsBytesPerReal } from '../quarks/flavour-pairs.js';
import { QuarkLinks } from '../quarks/links.js';
import { normalSolver, type SolverChoice, workspaceBytesPerReal } from '../quarks/solvers.js';
import { SPINOR_REALS } from '../quarks/spinor.js';
import { WilsonOperator, type WilsonQuark } from '../quarks/wilson.js';
import type { TimeScale } from './integrator.js';
import { Momenta, MOMENTUM_BYTES } from './momenta.js';
import type { Term } from './term.js';
import type { Dynamics } from './trajectory.js';

type ScaleSettings = Pick<TimeScale, 'scheme' | 'steps'>;

export interface DynamicsSettings {
  gauge: { beta: number };
  /** `timeScale` counts from the outermost, 0. The gauge action is on the innermost. */
  quarks: readonly (WilsonQuark & { flavours: number; timeScale: number })[];
  integrator: ScaleSettings & { length: number; inner: readonly ScaleSettings[] };
  solver: SolverChoice & { tolerance: number; forceTolerance: number; maxIterations: number };
}

function quarkTerms(
  gauge: GaugeField,
  { quarks, solver }: DynamicsSettings,
  onSolved?: (iterations: number) => void,
) {
  if (quarks.length === 0) return [];
  const links = new QuarkLinks(gauge);
  const { maxIterations } = solver;
  let pairsSoFar = 0;
  return quarks.map((quark) => ({
    timeScale: quark.timeScale,
    term: flavourPairs(new WilsonOperator(links, quark), {
      pairs: Array.from({ length: quark.flavours / 2 }, () => pairsSoFar++),
      solver: normalSolver(solver),
      actionGoal: { tolerance: solver.tolerance, maxIterations },
      forceGoal: { tolerance: solver.forceTolerance, maxIterations },
      onSolved,
    }),
  }));
}

export function dynamicsOn(
  gauge: GaugeField,
  settings: DynamicsSettings,
  onSolved?: (iterations: number) => void,
): Dynamics {
  const { length, inner: finer, ...outermost } = settings.integrator;
  const placed: { timeScale: number; term: Term }[] = [
    ...quarkTerms(gauge, settings, onSolved),
    { timeScale: finer.length, term: wilsonGaugeAction(gauge, settings.gauge.beta) },
  ];

  function scale(level: number, { scheme, steps }: ScaleSettings): TimeScale {
    const terms = placed.filter(({ timeScale }) => timeScale === level).map(({ term }) => term);
    const next = finer[level];
    return { scheme, steps, terms, inner: next && scale(level + 1, next) };
  }

  return { gauge, momenta: new Momenta(gauge), integrator: scale(0, outermost), length };
}

/** What `dynamicsOn` allocates. */
export function dynamicsBytes(geometry: Geometry, { quarks, solver }: DynamicsSettings): number {
  const perReal = quarks
    .map(({ flavours }) => flavourPairsBytesPerReal(flavours / 2) + workspaceBytesPerReal(solver).normal)
    .reduce((sum, bytes) => sum + bytes, 0);
  const quarkLinks = quarks.length > 0 ? QuarkLinks.bytes(geometry) : 0;
  return geometry.links * MOMENTUM_BYTES + quarkLinks + geometry.halfVolume * SPINOR_REALS * perReal;
}

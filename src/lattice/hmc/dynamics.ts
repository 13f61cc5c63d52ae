/** Puts the terms of an action on their time scales. */
import type { Precision } from '../../compute/program.js';
import type { Communicator } from '../../compute/ranks/communicator.js';
import { gaugeTerm } from '../gauge/action.js';
import type { GaugeField } from '../gauge/field.js';
import type { SolverChoice } from '../quarks/sea.js';
import { PURPOSE, purposesFrom } from '../random-purposes.js';
import type { GaugeAction } from '../theory.js';
import type { TimeScale } from './integrator.js';
import { Momenta } from './momenta.js';
import { type SeaQuark, seaTerms } from './sea-terms.js';
import type { Dynamics } from './trajectory.js';

type ScaleSettings = Pick<TimeScale, 'scheme' | 'steps'>;

export interface DynamicsSettings {
  /** It is on the innermost time scale. */
  gauge: GaugeAction;
  quarks: readonly SeaQuark[];
  magneticFlux: number;
  integrator: ScaleSettings & { length: number; precision: Precision; inner: readonly ScaleSettings[] };
  solver: SolverChoice & { tolerance: number; forceTolerance: number; maxIterations: number };
}

export function dynamicsOn(
  gauge: GaugeField,
  settings: DynamicsSettings,
  onSolved: (iterations: number) => void = () => undefined,
  across?: Communicator,
): Dynamics {
  const { length, precision, inner: finer, ...outermost } = settings.integrator;
  const { solver, magneticFlux } = settings;
  const { maxIterations } = solver;
  const placed = [
    ...seaTerms(
      gauge,
      settings.quarks,
      {
        magneticFlux,
        solver,
        actionGoal: { tolerance: solver.tolerance, maxIterations },
        forceGoal: { tolerance: solver.forceTolerance, maxIterations },
        forcePrecision: precision,
        nextPurpose: purposesFrom(PURPOSE.pseudofermions),
        onSolved,
      },
      across,
    ),
    { timeScale: finer.length, term: gaugeTerm(gauge, settings.gauge) },
  ];

  function scale(level: number, { scheme, steps }: ScaleSettings): TimeScale {
    const terms = placed.filter(({ timeScale }) => timeScale === level).map(({ term }) => term);
    const next = finer[level];
    return { scheme, steps, terms, inner: next && scale(level + 1, next) };
  }

  return { gauge, momenta: new Momenta(gauge, precision), integrator: scale(0, outermost), length };
}

/** The algorithms that take a chain from one gauge field to the next. */
import type { Communicator } from '../../compute/ranks/communicator.js';
import type { GaugeField } from '../../lattice/gauge/field.js';
import { heatbath, type HeatbathSettings } from '../../lattice/gauge/heatbath.js';
import { dynamicsOn } from '../../lattice/hmc/dynamics.js';
import { reversibilityCheck } from '../../lattice/hmc/reversibility.js';
import { type Energies, followTrajectory, metropolisAccepts } from '../../lattice/hmc/trajectory.js';
import { mostTunedSteps, startTuning, tuned, type Tuning } from '../../lattice/hmc/tuning.js';
import type { JsonObject, SimulationContext } from '../kind.js';
import { attainable } from './common.js';
import { chainTheory, type HmcSpec, seaQuarksOf } from './hmc-spec.js';

/** A chain that rejects this many trajectories in a row is reported as stuck. */
const STUCK_AFTER = 20;

/** A change of ΔH by this much alters one decision in a thousand. */
const IRREVERSIBLE_ABOVE = 1e-3;

export interface Update {
  /**
   * Leaves the next field in `moving`, and gives what it observed. It changes `state`, which is what a checkpoint
   * holds, only through `commit`.
   */
  step(step: number): Promise<{ observables: Record<string, number>; commit(): void }>;
  state(): JsonObject;
  result(): JsonObject;
}

interface Fields {
  current: GaugeField;
  /** Equal to `current` when a step begins. */
  moving: GaugeField;
}

interface Context extends Pick<SimulationContext, 'device' | 'seed' | 'saved' | 'log'> {
  /** The ranks that hold this domain, where several groups share the flavours. */
  across?: Communicator | undefined;
}

export function updateObservableNames({ algorithm, quarks, integrator }: HmcSpec): string[] {
  if (algorithm === 'heatbath') return [];
  return [
    ...['deltaH', 'expMinusDeltaH', 'accepted'],
    ...(quarks.length > 0 ? ['solverIterations'] : []),
    ...(integrator.targetAcceptance === undefined ? [] : ['integratorSteps']),
    ...(integrator.reversibilityEvery > 0 ? ['reversalDeltaH', 'reversalDistance'] : []),
  ];
}

/** `accepted` counts trajectories after thermalisation. */
type Counts = { trajectories: number; accepted: number; rejectedInARow: number; tuning: Tuning };

function hybridMonteCarlo(spec: HmcSpec, { current, moving }: Fields, context: Context): Update {
  const { seed, log } = context;
  const { integrator, thermalization, skipMetropolis } = spec;
  const { targetAcceptance, reversibilityEvery } = integrator;
  const solver = {
    ...spec.solver,
    tolerance: attainable(spec.solver.tolerance, context),
    forceTolerance: attainable(spec.solver.forceTolerance, context),
  };
  let solverIterations = 0;
  const settings = { ...chainTheory(spec), quarks: seaQuarksOf(spec), integrator, solver };
  const dynamics = dynamicsOn(
    moving,
    settings,
    (iterations) => (solverIterations += iterations),
    context.across,
  );
  const followBack = reversibilityEvery > 0 ? reversibilityCheck(dynamics) : undefined;
  const fresh = { trajectories: 0, accepted: 0, rejectedInARow: 0, tuning: startTuning(integrator.steps) };
  let counts = (context.saved?.values ?? fresh) as Counts;

  function retuned(step: number, deltaH: number): Tuning {
    if (targetAcceptance === undefined || step > thermalization) return counts.tuning;
    const mostSteps = mostTunedSteps(integrator.steps);
    const tuning = tuned(counts.tuning, deltaH, {
      targetAcceptance,
      scheme: integrator.scheme,
      mostSteps,
      done: step - skipMetropolis,
      total: thermalization - skipMetropolis,
    });
    if (step < thermalization) return tuning;
    log('info', `the integrator is tuned: from here on, integrator.steps is ${tuning.steps}`);
    if (tuning.steps === mostSteps) {
      const remedy = 'lower each forceTolerance, or else raise integrator.steps, which sets that limit';
      log('warning', `the tuning ended at its limit of ${mostSteps} steps, short of its target: ${remedy}`);
    }
    return tuning;
  }

  function count(step: number, accepted: boolean, deltaH: number): void {
    const trajectory = step - thermalization;
    counts = {
      trajectories: Math.max(0, trajectory),
      accepted: counts.accepted + Number(accepted && trajectory > 0),
      rejectedInARow: accepted ? 0 : counts.rejectedInARow + 1,
      tuning: retuned(step, deltaH),
    };
    if (counts.rejectedInARow === STUCK_AFTER)
      log(
        'warning',
        `${STUCK_AFTER} trajectories in a row were rejected: the chain needs more integrator.steps`,
      );
  }

  async function reversal(step: number, start: Energies): Promise<Record<string, number>> {
    if (!followBack || step % reversibilityEvery !== 0) return {};
    const { deltaH, distance } = await followBack(current, start);
    if (Math.abs(deltaH) > IRREVERSIBLE_ABOVE) {
      const remedy = 'lower solver.forceTolerance, or use double precision';
      log(
        'warning',
        `at step ${step}, H is off by ${deltaH.toExponential(1)} after going there and back: ${remedy}`,
      );
    }
    return { reversalDeltaH: deltaH, reversalDistance: distance };
  }

  return {
    async step(step) {
      const { steps } = counts.tuning;
      solverIterations = 0;
      dynamics.integrator.steps = steps;
      const { deltaH, start } = await followTrajectory(dynamics, { seed, step });
      const accepted = step <= skipMetropolis || metropolisAccepts(deltaH, { seed, step });
      const observables = {
        deltaH,
        expMinusDeltaH: Math.exp(-deltaH),
        accepted: Number(accepted),
        ...(spec.quarks.length > 0 && { solverIterations }),
        ...(targetAcceptance !== undefined && { integratorSteps: steps }),
        ...(await reversal(step, start)),
      };
      if (!accepted) moving.copyFrom(current);
      return { observables, commit: () => count(step, accepted, deltaH) };
    },
    state: () => counts,
    result: () => ({
      trajectories: counts.trajectories,
      acceptance: counts.accepted / counts.trajectories,
      ...(targetAcceptance !== undefined && { integratorSteps: counts.tuning.steps }),
    }),
  };
}

function heatbathUpdate(
  spec: HmcSpec,
  settings: HeatbathSettings,
  { moving }: Fields,
  { seed, saved }: Context,
): Update {
  const sweep = heatbath(moving, chainTheory(spec).gauge, settings);
  let counts = saved?.values ?? { trajectories: 0 };
  return {
    async step(step) {
      await sweep({ seed, step });
      return {
        observables: {},
        commit: () => (counts = { trajectories: Math.max(0, step - spec.thermalization) }),
      };
    },
    state: () => counts,
    result: () => counts,
  };
}

export function updateOf(spec: HmcSpec, fields: Fields, context: Context): Update {
  return spec.heatbath
    ? heatbathUpdate(spec, spec.heatbath, fields, context)
    : hybridMonteCarlo(spec, fields, context);
}

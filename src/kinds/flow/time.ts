/** The part of `cfd.flow` that says how it moves through time, and what is averaged on the way. */
import Type from 'typebox';
import { adaptedTick, evenClock, stepsLeft, stepsWithin, type Tick } from '../../fem/flow/clock.js';
import type { StepReport } from '../../fem/flow/stepper.js';
import type { Problem } from '../../io/input-error.js';
import { closed, defaulted, positive } from '../schema.js';
import type { Feature } from './feature.js';
import type { FlowSpec } from './spec.js';

export const MOST_STEPS = 100_000_000;

/** For a step that adapts. */
const DEFAULTS = { leastSteps: 100, stepLimit: 1_000_000 };

/** A generous count of the numbers that a node has in all fields together. */
const FIELD_NUMBERS = { flow: 4, turbulence: 9, others: 4 };

export const timeFields = {
  time: defaulted(
    Type.Union(
      [
        Type.Enum(['steady']),
        closed({
          step: Type.Optional(
            positive(
              'The time step. It is shortened so that a whole number of steps reaches `end`. With `cfl`, only the longest that the first may be.',
            ),
          ),
          end: positive('The time at which the run ends. It starts at 0.'),
          cfl: Type.Optional(
            positive('Makes the step [adapt](flow.md#a-step-that-adapts) to this CFL number.'),
          ),
          maxStep: Type.Optional(
            positive('With `cfl`: the longest step, by default `end` / 100, or `step` if that is longer.'),
          ),
          stepLimit: Type.Optional(
            Type.Integer({
              minimum: 1,
              maximum: MOST_STEPS,
              description:
                'With `cfl`: the run fails if so many steps do not reach `end`. By default 1,000,000.',
            }),
          ),
        }),
      ],
      { default: 'steady' },
    ),
  ),
  average: Type.Optional(
    closed(
      {
        from: defaulted(
          Type.Number({ minimum: 0, default: 0, description: 'The time at which they begin.' }),
        ),
      },
      { description: 'Asks for [averages over time](flow.md#averages) of all fields and observables.' },
    ),
  ),
};

export const adapts = ({ time }: FlowSpec) => time !== 'steady' && time.cfl !== undefined;

export function stepsOf({ time, solver }: FlowSpec): number {
  if (time === 'steady') return solver.maxIterations;
  return time.stepLimit ?? stepsWithin(time.end, time.step ?? time.end);
}

/** `rate` is the CFL number of a step of unit length. In a steady run, the step stands in for the time. */
export function tickOf(spec: FlowSpec, step: number, last?: Tick, rate = 0): Tick {
  const { time } = spec;
  if (time === 'steady') return { time: step, length: 1, ratio: 0 };
  const { cfl, end, maxStep = end } = time;
  return cfl === undefined
    ? evenClock(end, stepsOf(spec))(step)
    : adaptedTick({ ...time, cfl, maxStep }, last, rate);
}

/** Rounded up to two digits, so that the total which is shown seldom changes. */
function totalWith(spec: FlowSpec, step: number, left: number): number {
  if (!(left > 0)) return step;
  const count = Math.min(step + Math.ceil(left), MOST_STEPS);
  const unit = 10 ** Math.max(String(count).length - 2, 0);
  return Math.min(unit * Math.ceil(count / unit), stepsOf(spec));
}

/** For a step that adapts: the steps in all, if the rate stayed as it is. */
export function expectedInTime(spec: FlowSpec, step: number, last: Tick, rate: number): number | undefined {
  const { time } = spec;
  if (time === 'steady' || time.cfl === undefined) return undefined;
  const { cfl, end, maxStep = end } = time;
  return totalWith(spec, step, stepsLeft({ cfl, end, maxStep }, last, rate));
}

/** For a steady run: the steps in all, if its worst residual, which began near 1, went on gaining digits at its mean pace. */
export function expectedSteady(
  spec: FlowSpec,
  step: number,
  { converged, residuals, solved = [] }: StepReport,
): number {
  if (converged) return step;
  const worst = Math.max(...Object.values(residuals ?? {}), ...solved.map(({ residual }) => residual));
  const left = worst < 1 ? step * (Math.log(spec.solver.tolerance) / Math.log(worst) - 1) : Infinity;
  return totalWith(spec, step, Math.max(left, 1));
}

function complete(spec: FlowSpec): FlowSpec {
  const { time } = spec;
  if (time === 'steady' || time.cfl === undefined) return spec;
  const maxStep = Math.max(time.end / DEFAULTS.leastSteps, time.step ?? 0);
  return { ...spec, time: { maxStep, stepLimit: DEFAULTS.stepLimit, ...time } };
}

function check(spec: FlowSpec): Problem[] {
  const { time, average } = spec;
  if (time === 'steady')
    return average ? [{ field: 'spec.average', message: 'is only for a run in time' }] : [];
  const problems: Problem[] = [];
  const refuse = (key: string, message: string) => problems.push({ field: `spec.${key}`, message });

  if (time.cfl === undefined) {
    if (time.step === undefined) refuse('time.step', 'is required, unless "cfl" is given');
    if (stepsOf(spec) > MOST_STEPS) refuse('time.step', `gives more than ${MOST_STEPS} steps`);
    for (const key of ['maxStep', 'stepLimit'] as const)
      if (time[key] !== undefined) refuse(`time.${key}`, 'is only for a step that adapts: give "cfl" too');
  } else if (stepsWithin(time.end, time.maxStep ?? time.end) > stepsOf(spec)) {
    refuse('time.maxStep', `gives more steps than time.stepLimit, which is ${stepsOf(spec)}`);
  }
  if (average && average.from >= time.end)
    refuse('average.from', `must be before time.end, which is ${time.end}`);
  return problems;
}

export const timing: Feature = {
  complete,
  check,
  bytes(spec, { nodes }) {
    const { flow, turbulence, others } = FIELD_NUMBERS;
    return spec.average ? 2 * 8 * nodes * (flow + others + (spec.turbulence ? turbulence : 0)) : 0;
  },
};

import Type from 'typebox';
import type { Problem } from '../../../io/input-error.js';
import { type FlowAction, GradientFlow, stableFlowStep } from '../../../lattice/gauge/flow.js';
import { fieldDensities } from '../../../lattice/gauge/topology.js';
import { reachOf } from '../../../lattice/gauge/weights.js';
import { flowT0, flowW0 } from '../../../stats/flow-scales.js';
import { defaulted, positive } from '../../schema.js';
import { checkMargin, marginOf, marginSchema } from './margin.js';
import { measurementType } from './measurement.js';

/** Each adds four observables. */
const MOST_INTERVALS = 500;
/** So that 0.3 holds three steps of 0.1, however their quotient is rounded. */
const SLACK = 1e-9;
const STEPS_BETWEEN_WAITS = 16;
/** A step just above the stable one serves a short flow of a rough field, so it gets only a warning. */
const TOLERATED_EXCESS = 1.1;

interface Schedule {
  step: number;
  time: number;
  stride?: number;
}

/** `time` is cut into intervals of length `dt`, and each of those into `stride` steps no longer than `step`. */
function scheduleOf({ step, time, stride: given }: Schedule) {
  const fewestSteps = Math.max(1, Math.ceil(time / step - SLACK));
  const stride = given ?? Math.ceil(fewestSteps / MOST_INTERVALS);
  const intervals = Math.ceil(fewestSteps / stride);
  return { stride, intervals, dt: time / intervals };
}

function instability(action: FlowAction): string {
  const stable = Math.floor(1000 * stableFlowStep(action)) / 1000;
  return `the ${action} flow of a smooth field is unstable at steps above ${stable}`;
}

function checkSchedule(spec: Schedule & { action: FlowAction }): Problem[] {
  if (spec.step > TOLERATED_EXCESS * stableFlowStep(spec.action))
    return [{ field: 'step', message: `is too long, as ${instability(spec.action)}` }];
  const { intervals } = scheduleOf(spec);
  if (intervals <= MOST_INTERVALS) return [];
  return [
    {
      field: 'stride',
      message: `leaves ${intervals} times to measure at, and the most is ${MOST_INTERVALS}`,
    },
  ];
}

/** Those that this configuration's flow reaches. */
function scalesOf(energy: readonly number[], dt: number): Record<string, number> {
  const scales = { t0: flowT0(dt)(energy).value, w0: flowW0(dt)(energy).value };
  return Object.fromEntries(Object.entries(scales).filter(([, value]) => Number.isFinite(value)));
}

export const flow = measurementType(
  {
    type: Type.Enum(['flow'], {
      description: 'The energy density and the topological charge along the gradient flow.',
    }),
    action: defaulted(
      Type.Enum(['wilson', 'symanzik'], {
        default: 'wilson',
        description: 'Whose gradient the links follow.',
      }),
    ),
    step: defaulted(
      Type.Number({
        minimum: 1e-4,
        default: 0.02,
        description: 'Of the integration. It is shortened where `time` holds no whole number of strides.',
      }),
    ),
    time: defaulted(positive('The last flow time, t/a².', { maximum: 10_000, default: 2 })),
    stride: Type.Optional(
      Type.Integer({
        minimum: 1,
        maximum: 1_000_000,
        description: `Steps between measurements. By default the fewest that leave ${MOST_INTERVALS} of those after t = 0.`,
      }),
    ),
    margin: marginSchema,
  },
  {
    families: () => ({
      energy: 'series',
      temporalEnergy: 'series',
      spatialEnergy: 'series',
      charge: 'series',
    }),
    length: (spec) => scheduleOf(spec).intervals + 1,
    parameters(spec) {
      const { action, step, time, margin } = spec;
      return { action, step, time, stride: scheduleOf(spec).stride, margin };
    },
    check: (spec, theory) => [...checkSchedule(spec), ...checkMargin(spec, theory)],
    reach: reachOf,

    derived(spec, { boundary }, observed) {
      const { intervals, dt } = scheduleOf(spec);
      return {
        t0: `flowT0(${observed('energy')}, ${dt})`,
        w0: `flowW0(${observed('energy')}, ${dt})`,
        // The charge within a margin is not quantised, and its variance has a part that is no multiple of the volume.
        ...(boundary === 'periodic' && {
          topologicalSusceptibility: `mean(${observed('charge')}.${intervals}^2) / volume`,
        }),
      };
    },

    prepare(spec, { gauge, theory }) {
      const { stride, intervals, dt } = scheduleOf(spec);
      const margin = marginOf(spec, theory);
      const gradientFlow = new GradientFlow(gauge, spec.action);

      return async () => {
        gradientFlow.restart();
        const history = [await fieldDensities(gradientFlow.flowed, margin)];
        while (history.length <= intervals) {
          for (let step = 0; step < stride; step++) {
            gradientFlow.advance(dt / stride);
            // A job can be stopped only while it waits for the device.
            if ((step + 1) % STEPS_BETWEEN_WAITS === 0) await gauge.device.synchronize();
          }
          history.push(await fieldDensities(gradientFlow.flowed, margin));
        }

        const energy = history.map(({ temporalEnergy, spatialEnergy }) => temporalEnergy + spatialEnergy);
        return {
          values: {
            energy,
            temporalEnergy: history.map(({ temporalEnergy }) => temporalEnergy),
            spatialEnergy: history.map(({ spatialEnergy }) => spatialEnergy),
            charge: history.map(({ charge }) => charge),
          },
          details: { t: history.map((_, k) => Number((k * dt).toPrecision(15))), ...scalesOf(energy, dt) },
          warning: dt / stride > stableFlowStep(spec.action) ? instability(spec.action) : undefined,
        };
      };
    },
  },
);

/** The spec of `lattice.hmc`: its schema, and the defaults that depend on other fields. */
import Type, { type Static } from 'typebox';
import { volumeOf } from '../../lattice/extents.js';
import type { SeaQuark } from '../../lattice/hmc/sea-terms.js';
import type { GaugeAction, Theory } from '../../lattice/theory.js';
import { closed, defaulted } from '../schema.js';
import { validated } from '../validation.js';
import { domainsSchema } from './division.js';
import { determinantOf, merged } from './ensemble-key.js';
import { implied, measurementSchema, named } from './measurements/specs.js';
import { configurationSchema, count, extentsSchema } from './schema/common.js';
import { flavourGroupsSchema } from './schema/flavour-groups.js';
import { gaugeSchema } from './schema/gauge.js';
import { heatbathSchema, integratorSchema, seaSolverSchema } from './schema/integrator.js';
import { staggeredQuarkOf, staggeredSeaSchema } from './schema/staggered.js';
import { completeWilsonSea, wilsonQuarkOf, wilsonSeaSchema } from './schema/wilson.js';
import { boundarySchema, magneticFluxSchema, theoryOf } from './theory.js';

export const MOST_MEASUREMENTS = 20;

const periodicMeasurementSchema = measurementSchema<{ every: number }>({
  every: defaulted(count({ minimum: 1, default: 1, description: 'Trajectories between measurements.' })),
});

export const hmcSchema = closed({
  lattice: extentsSchema('Sites along x, y, z and t. Each that is periodic must be even.'),
  domains: domainsSchema,
  flavourGroups: Type.Optional(flavourGroupsSchema),
  start: defaulted(
    Type.Union([Type.Enum(['cold', 'hot']), configurationSchema], {
      description:
        'The field of least action, random links, or a file. By default `hot`, or `cold` for the Schrödinger functional.',
    }),
  ),
  boundary: boundarySchema,
  gauge: gaugeSchema,
  magneticFlux: magneticFluxSchema,
  quarks: defaulted(
    Type.Array(Type.Union([wilsonSeaSchema, staggeredSeaSchema]), {
      maxItems: 16,
      default: [],
      description: 'The sea quarks. None means quenched.',
    }),
  ),
  algorithm: defaulted(
    Type.Enum(['hmc', 'heatbath'], {
      default: 'hmc',
      description: 'Without quarks, `heatbath` is much the faster. It uses no `integrator`.',
    }),
  ),
  heatbath: Type.Optional(heatbathSchema),
  integrator: defaulted(integratorSchema),
  solver: defaulted(seaSolverSchema),
  thermalization: defaulted(
    count({ minimum: 0, default: 0, description: 'Trajectories that averages leave out.' }),
  ),
  skipMetropolis: defaulted(
    count({
      minimum: 0,
      description:
        'The first trajectories of thermalisation that are accepted whatever their ΔH, as far from equilibrium none would be. By default half of them, at most 10, and none from a file.',
    }),
  ),
  trajectories: defaulted(count({ minimum: 1, default: 100, description: 'After thermalisation.' })),
  saveEvery: Type.Optional(
    count({
      minimum: 1,
      description: 'Trajectories between saved configurations. When absent, only the last is saved.',
    }),
  ),
  saveFormat: defaulted(
    Type.Enum(['ildg', 'nersc'], { default: 'ildg', description: 'Of saved configurations.' }),
  ),
  measure: defaulted(
    Type.Array(periodicMeasurementSchema, {
      maxItems: MOST_MEASUREMENTS,
      default: [],
      description: 'Made after thermalisation.',
    }),
  ),
});

export type HmcSpec = Static<typeof hmcSchema>;

export function chainTheory(spec: HmcSpec): Theory & { gauge: GaugeAction } {
  return theoryOf(spec, spec.lattice) as Theory & { gauge: GaugeAction };
}

/** As the dynamics takes them, so that however a job lists its quarks, it makes the same steps. */
export function seaQuarksOf({ quarks, gauge, boundary }: HmcSpec): SeaQuark[] {
  const resolved = quarks.map((quark): SeaQuark => {
    if (quark.action === 'wilson') return { ...quark, ...wilsonQuarkOf(quark, gauge.beta) };
    return { ...quark, stout: undefined, ...staggeredQuarkOf(quark) };
  });
  return merged(resolved.map((quark) => determinantOf(quark, boundary)));
}

/** Spreads `given` over `defaults`. The static type already counts the defaults as present. */
function withDefaults<T extends object>(defaults: Partial<T>, given: T): T {
  return { ...given, ...defaults, ...given };
}

const STEPS_PER_UNIT_LENGTH = { leapfrog: 25, omelyan: 10, omelyan4: 4 };

/** Equal acceptance would need steps ∝ V^¼, as ⟨ΔH⟩ ∝ Vε⁴. Ten are more than 4⁴ needs, so it grows more slowly. */
function defaultSteps({ lattice, integrator }: HmcSpec): number {
  const perUnitLength = STEPS_PER_UNIT_LENGTH[integrator.scheme];
  return Math.ceil(perUnitLength * integrator.length * (volumeOf(lattice) / 4 ** 4) ** (1 / 8));
}

function completeIntegrator(spec: HmcSpec): HmcSpec['integrator'] {
  const { scheme, precision } = spec.integrator;
  const inner = spec.quarks.length > 0 ? [{ scheme, steps: scheme === 'omelyan4' ? 1 : 2 }] : [];
  const reversibilityEvery = precision === 'single' ? 100 : 0;
  const integrator = withDefaults({ steps: defaultSteps(spec), inner, reversibilityEvery }, spec.integrator);
  return { ...integrator, inner: integrator.inner.map((scale) => withDefaults({ scheme }, scale)) };
}

export function completeHmc(given: HmcSpec): HmcSpec {
  const spec = withDefaults<HmcSpec>({ start: given.boundary === 'schrodinger' ? 'cold' : 'hot' }, given);
  const skipMetropolis =
    typeof spec.start === 'string' ? Math.min(10, Math.floor(spec.thermalization / 2)) : 0;
  const forceTolerance = spec.integrator.precision === 'single' ? 1e-6 : 1e-9;
  const unasked = implied(periodicMeasurementSchema, spec.measure, chainTheory(spec));
  return {
    ...withDefaults({ skipMetropolis }, spec),
    ...(spec.algorithm === 'heatbath' && { heatbath: validated(heatbathSchema, spec.heatbath ?? {}) }),
    quarks: spec.quarks.map((quark) => (quark.action === 'wilson' ? completeWilsonSea(quark) : quark)),
    integrator: completeIntegrator(spec),
    solver: withDefaults({ forceTolerance }, spec.solver),
    measure: named([...spec.measure, ...unasked]),
  };
}

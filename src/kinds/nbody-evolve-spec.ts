/** The spec of `nbody.evolve`, and the defaults that need no file to be known. */
import Type, { type Static } from 'typebox';
import { TYPE_NAMES } from '../nbody/formats/snapshot.js';
import { SMALLEST_GRID } from '../nbody/mesh/long-range.js';
import { MOST_PARTICLES } from '../nbody/particles.js';
import {
  boxSchema,
  completeFiles,
  completeMeasurement,
  measureSchema,
  particleFileForms,
  type ParticleFiles,
  pictureSchema,
} from './nbody-schema.js';
import { closed, defaulted, positive } from './schema.js';

export const MOST_STEPS = 100_000_000;
export const LARGEST_GRID = 4096;

const redshift = (description: string, options = {}) =>
  Type.Number({ exclusiveMinimum: -1, maximum: 1e6, description, ...options });
const flag = (description: string) => defaulted(Type.Boolean({ default: false, description }));

const plummerSchema = closed({
  plummer: closed(
    {
      count: Type.Integer({ minimum: 1, maximum: MOST_PARTICLES, description: 'Particles, of equal mass.' }),
    },
    { description: 'Plummer’s sphere in Hénon units: G = M = 1 and E = −1/4.' },
  ),
});

const cosmologicalSchema = closed({
  cosmological: closed(
    {
      perSide: Type.Integer({
        minimum: 2,
        maximum: 1280,
        description: 'Particles along a side. Its only prime factors may be 2, 3 and 5.',
      }),
      redshift: defaulted(redshift('Where the run starts.', { default: 49 })),
      method: defaulted(
        Type.Enum(['2lpt', 'zeldovich'], {
          default: '2lpt',
          description: 'Second or first order in the displacements.',
        }),
      ),
      spectrum: defaulted(
        Type.Union(
          [
            Type.Enum(['eisensteinHu', 'eisensteinHuNoWiggles']),
            closed({
              file: Type.String({
                minLength: 1,
                description: 'A table of the matter power spectrum, as CAMB or CLASS writes it.',
              }),
              redshift: Type.Optional(redshift('That of the table: by default its header’s, or else 0.')),
            }),
          ],
          { default: 'eisensteinHu', description: 'The linear spectrum: a fit, or a table.' },
        ),
      ),
      fixedAmplitudes: flag('Gives every mode its mean power, so that only the phases are random.'),
      invertPhases: flag('Turns δ into −δ, for the second run of a pair.'),
    },
    { description: 'A perturbed lattice in `box`, in Mpc/h, km/s and 1e10 Msun/h.' },
  ),
});

const softeningLength = Type.Number({ minimum: 0 });

const gravitySchema = closed(
  {
    G: Type.Optional(
      positive('The constant of gravity. By default it follows from the [units](nbody.md#units).'),
    ),
    method: Type.Optional(
      Type.Enum(['direct', 'tree', 'treepm'], {
        description:
          'By default `treepm` in a periodic box, and else `tree`. In a box, `direct` is Ewald’s sum.',
      }),
    ),
    theta: defaulted(
      Type.Number({ minimum: 0, maximum: 1, default: 0.5, description: 'The tree’s opening angle.' }),
    ),
    precision: defaulted(
      Type.Enum(['single', 'double'], {
        default: 'single',
        description: 'Of the forces. Positions and velocities are always doubles.',
      }),
    ),
    softening: defaulted(
      closed(
        {
          kernel: Type.Optional(
            Type.Enum(['spline', 'plummer'], {
              description:
                'By default that of the run which wrote the file, or else `spline`, which is exactly Newtonian beyond 2.8 lengths.',
            }),
          ),
          length: Type.Optional(
            Type.Union(
              [
                softeningLength,
                Type.Array(softeningLength, { minItems: 1, maxItems: TYPE_NAMES.length }),
                Type.Enum(['file']),
              ],
              {
                description:
                  'The Plummer-equivalent length, comoving: one, or one for each type from 0 on, or each particle’s own from the file. A pair takes the larger. See the [defaults](nbody.md#softening).',
              },
            ),
          ),
        },
        { default: {} },
      ),
    ),
  },
  { default: {} },
);

const cosmologySchema = closed(
  {
    omegaM: Type.Optional(positive('All matter, today.', { maximum: 100 })),
    omegaLambda: Type.Optional(
      Type.Number({
        minimum: -100,
        maximum: 100,
        description: 'By default 1 − `omegaM`, or the header’s if `omegaM` is too.',
      }),
    ),
    omegaB: Type.Optional(Type.Number({ minimum: 0, description: 'Baryons, which are part of `omegaM`.' })),
    h: Type.Optional(positive('H₀ over 100 km/s/Mpc.', { maximum: 10 })),
    ns: Type.Optional(
      Type.Number({ minimum: -3, maximum: 4, description: 'The primordial spectral index.' }),
    ),
    sigma8: Type.Optional(positive('The linear amplitude today. A table is rescaled only if this is given.')),
  },
  {
    description:
      'It overrides a file’s header, field by field. Generated particles default to Planck’s 2018 values.',
  },
);

const blockStepsSchema = closed({
  accuracy: defaulted(
    positive('η: a particle’s substep is at most √(2ηε / a), for its softening ε and acceleration a.', {
      default: 0.025,
    }),
  ),
  levels: defaulted(
    Type.Integer({ minimum: 1, maximum: 24, default: 10, description: 'How often a step may be halved.' }),
  ),
});

export const evolveSchema = closed({
  particles: Type.Union([...particleFileForms, plummerSchema, cosmologicalSchema], {
    description: 'A file, a list of the parts of one, or particles to generate.',
  }),
  gravity: defaulted(gravitySchema),
  timeStep: Type.Optional(
    positive('In a cosmological run it is the largest step in ln a, by default 0.025.'),
  ),
  steps: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: MOST_STEPS,
      description: 'A cosmological run needs none, and stops after this many if it has not ended.',
    }),
  ),
  blockSteps: Type.Optional(
    Type.Union([Type.Boolean(), blockStepsSchema], {
      description:
        'Whether each particle halves the step as often as it needs. By default only in a cosmological run.',
    }),
  ),
  box: boxSchema,
  pmGrid: Type.Optional(
    Type.Integer({
      minimum: SMALLEST_GRID,
      maximum: LARGEST_GRID,
      description:
        'For `treepm`: mesh cells along a side, with no prime factor above 5. By default twice the particles along a side.',
    }),
  ),
  cosmology: Type.Optional(cosmologySchema),
  initialRedshift: Type.Optional(redshift('That of a file, in place of its header’s.')),
  finalRedshift: Type.Optional(redshift('Where a cosmological run ends, by default 0.')),
  outputRedshifts: Type.Optional(
    Type.Array(redshift('A redshift.'), {
      maxItems: 10_000,
      description: 'Steps end exactly at these, and are saved.',
    }),
  ),
  saveEvery: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: MOST_STEPS,
      description: 'Steps between saved ones. The last step is always saved.',
    }),
  ),
  snapshots: defaulted(
    Type.Union(
      [
        Type.Literal(false),
        closed({
          precision: Type.Optional(
            Type.Enum(['single', 'double'], {
              description: 'By default `single` in a periodic box, and else `double`.',
            }),
          ),
          forces: flag('Adds each particle’s acceleration and potential.'),
        }),
      ],
      { default: {}, description: 'The HDF5 file of each saved step, or `false` for none.' },
    ),
  ),
  measure: measureSchema('Made at each saved step.'),
  picture: pictureSchema,
});

export type EvolveSpec = Static<typeof evolveSchema>;
export type CosmologicalSpec = Static<typeof cosmologicalSchema>['cosmological'];

export function isFromFiles(particles: EvolveSpec['particles']): particles is ParticleFiles {
  return Array.isArray(particles) || 'file' in particles;
}

export const DEFAULT_BLOCK_STEPS = { accuracy: 0.025, levels: 10 };
export const COSMOLOGICAL_DEFAULTS = { timeStep: 0.025, finalRedshift: 0 };
const PLANCK_2018 = { omegaM: 0.3111, h: 0.6766, ns: 0.9665, sigma8: 0.8102 };
const PLANCK_BARYON_SHARE = 0.04897 / PLANCK_2018.omegaM;

function generatedCosmology(
  given: EvolveSpec['cosmology'],
  { spectrum }: CosmologicalSpec,
): EvolveSpec['cosmology'] {
  const { omegaM, h, ns, sigma8 } = { ...PLANCK_2018, ...given };
  const ofFit = typeof spectrum === 'string' && { omegaB: PLANCK_BARYON_SHARE * omegaM, ns, sigma8 };
  return { omegaM, omegaLambda: 1 - omegaM, h, ...ofFit, ...given };
}

export function completeEvolve(given: EvolveSpec): EvolveSpec {
  const { particles } = given;
  const spec = { ...given, measure: given.measure.map(completeMeasurement) };
  if (spec.blockSteps === true) spec.blockSteps = { ...DEFAULT_BLOCK_STEPS };
  if (isFromFiles(particles)) return { ...spec, particles: completeFiles(particles) };
  if ('plummer' in particles) return spec;
  return {
    ...COSMOLOGICAL_DEFAULTS,
    ...spec,
    cosmology: generatedCosmology(spec.cosmology, particles.cosmological),
  };
}

/** The parts of a spec that the lattice kinds share. */
import Type from 'typebox';
import type { Extents } from '../lattice/extents.js';
import { closed, defaulted } from './schema.js';

/** Steps are stored as 32-bit integers, and two counts of them are added. */
export const MOST_STEPS = 1_000_000_000;

export function extentsSchema(description: string) {
  const extent = Type.Integer({ minimum: 2, maximum: 1024, multipleOf: 2 });
  return Type.Unsafe<Extents>(Type.Array(extent, { minItems: 4, maxItems: 4, description }));
}

export const configurationSchema = closed(
  {
    file: Type.String({ minLength: 1, description: 'A NERSC, ILDG, SciDAC, MILC or openQCD configuration.' }),
    lattice: Type.Optional(extentsSchema('The size, for a file that does not state it.')),
  },
  { description: 'A gauge configuration in a file.' },
);

export const wilsonQuarkFields = {
  action: defaulted(Type.Enum(['wilson'], { default: 'wilson', description: 'The quark action.' })),
  kappa: Type.Number({ exclusiveMinimum: 0, maximum: 1, description: 'The hopping parameter κ.' }),
  twistedMass: defaulted(
    Type.Number({ minimum: -1000, maximum: 1000, default: 0, description: 'μ in the term 2iκμγ5.' }),
  ),
  timeBoundary: defaulted(
    Type.Enum(['antiperiodic', 'periodic'], {
      default: 'antiperiodic',
      description: 'The quark’s boundary in time.',
    }),
  ),
};

export function toleranceSchema(fallback: number, maximum: number, description: string) {
  return defaulted(Type.Number({ minimum: 1e-15, maximum, default: fallback, description }));
}

export const solverFields = {
  method: defaulted(
    Type.Enum(['cg', 'bicgstab'], {
      default: 'cg',
      description:
        '`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted mass.',
    }),
  ),
  precision: defaulted(
    Type.Enum(['mixed', 'double'], {
      default: 'mixed',
      description: 'Of the inner iterations. The residual is always checked in double.',
    }),
  ),
  maxIterations: defaulted(
    Type.Integer({
      minimum: 1,
      maximum: 10_000_000,
      default: 20_000,
      description: 'A solve that needs more fails the job.',
    }),
  ),
};

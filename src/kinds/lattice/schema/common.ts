/** The parts of a spec that the lattice kinds share. */
import Type from 'typebox';
import type { Problem } from '../../../io/input-error.js';
import type { Extents } from '../../../lattice/extents.js';
import { closed, defaulted } from '../../schema.js';
import { schwarzSchema } from './schwarz.js';

/** Steps are stored as 32-bit integers, and two counts of them are added. */
export const MOST_STEPS = 1_000_000_000;

export function extentsSchema(description: string) {
  const extent = Type.Integer({ minimum: 2, maximum: 1024 });
  return Type.Unsafe<Extents>(Type.Array(extent, { minItems: 4, maxItems: 4, description }));
}

export const configurationSchema = closed(
  {
    file: Type.String({ minLength: 1, description: 'A NERSC, ILDG, SciDAC, MILC or openQCD configuration.' }),
    lattice: Type.Optional(extentsSchema('The size, for a file that does not state it.')),
  },
  { description: 'A gauge configuration in a file.' },
);

export function count(options: { minimum: number; default?: number; description: string }) {
  return Type.Integer({ maximum: MOST_STEPS, ...options });
}

export const timeBoundarySchema = defaulted(
  Type.Enum(['antiperiodic', 'periodic'], {
    default: 'antiperiodic',
    description: 'The quark’s boundary in time, on a periodic lattice.',
  }),
);

export const flavoursSchema = defaulted(
  Type.Integer({ minimum: 1, maximum: 64, default: 2, description: 'Degenerate flavours.' }),
);

export const timeScaleSchema = defaulted(
  Type.Integer({
    minimum: 0,
    default: 0,
    description: '0 is the outermost scale, 1 is `integrator.inner[0]`, and so on.',
  }),
);

/** A weight of terms at a boundary in time. */
export function boundaryWeightSchema(description: string) {
  return defaulted(
    Type.Union([Type.Number({ exclusiveMinimum: 0, maximum: 10 }), Type.Enum(['one-loop'])], {
      default: 1,
      description,
    }),
  );
}

export function toleranceSchema(fallback: number, maximum: number, description: string) {
  return defaulted(Type.Number({ minimum: 1e-15, maximum, default: fallback, description }));
}

export const solverFields = {
  method: defaulted(
    Type.Enum(['cg', 'bicgstab', 'schwarz'], {
      default: 'cg',
      description:
        '`cg` works on the normal equations, and is safe. `bicgstab` is often faster without a twisted mass. `schwarz`, for Wilson quarks, computes more and sends less between ranks.',
    }),
  ),
  schwarz: Type.Optional(schwarzSchema),
  precision: defaulted(
    Type.Enum(['mixed', 'half', 'single', 'double'], {
      default: 'mixed',
      description:
        'Of the inner iterations: `mixed` takes `half` (16 bits) where that is faster, and else `single`. The residual is always checked in double.',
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

/** For the solves of a measurement. */
export function valenceSolverSchema(tolerance: number) {
  const description = 'The true relative residual. On webgpu, at least 1e-12.';
  return defaulted(
    closed(
      { ...solverFields, tolerance: toleranceSchema(tolerance, 0.1, description) },
      { default: {}, description: 'For its solves.' },
    ),
  );
}

/** Puts a prefix, such as `spec.quarks.0`, before the fields of problems. */
export function under(prefix: string, problems: readonly Problem[]): Problem[] {
  return problems.map(({ field, message }) => ({ field: field ? `${prefix}.${field}` : prefix, message }));
}

/** The fields of a `linear.solve`. */
import Type, { type Static } from 'typebox';
import type { Problem } from '../../io/input-error.js';
import { METHODS } from '../../linalg/direct/method.js';
import { PRECONDITIONERS, SOLVERS } from '../../linalg/system/task.js';
import { closed, defaulted } from '../schema.js';

const fileSchema = (description: string, options = {}) =>
  closed({ file: Type.String({ minLength: 1, description }) }, options);

export const schema = closed({
  matrix: fileSchema('A Matrix Market file.', { description: 'The square matrix A, real or complex.' }),
  rhs: defaulted(
    Type.Union(
      [
        Type.Enum(['ones']),
        fileSchema(
          'A Matrix Market file with one column, or with several for `direct`, `tridiagonal` and `auto`.',
        ),
      ],
      {
        default: 'ones',
        description: 'The right-hand side b.',
      },
    ),
  ),
  solver: defaulted(
    Type.Enum(['auto', ...SOLVERS, 'direct', 'tridiagonal'], {
      default: 'auto',
      description: '`auto` chooses from the matrix, and falls back on `direct` if that fails.',
    }),
  ),
  preconditioner: defaulted(
    Type.Enum(['auto', ...PRECONDITIONERS], { default: 'auto', description: '`auto` is as for the solver.' }),
  ),
  tolerance: defaulted(
    Type.Number({
      exclusiveMinimum: 0,
      exclusiveMaximum: 1,
      default: 1e-8,
      description:
        'For the true relative residual, ‖b − Ax‖ / ‖b‖. `direct` and `tridiagonal` go as far as double precision allows.',
    }),
  ),
  maxIterations: defaulted(
    Type.Integer({
      minimum: 1,
      maximum: 1_000_000,
      default: 20_000,
      description: 'A method that needs more has failed.',
    }),
  ),
  restart: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: 5000,
      description:
        'The iterations between restarts of `gmres`. When absent: 30 for a large matrix, up to 1200 for a small one.',
    }),
  ),
  deflation: defaulted(
    Type.Integer({
      minimum: 0,
      maximum: 256,
      default: 0,
      description: 'The number of vectors to deflate with.',
    }),
  ),
  factorization: Type.Optional(
    Type.Enum(['auto', ...METHODS], {
      description: 'For `direct`. When absent or `auto`, the cheapest that the matrix allows.',
    }),
  ),
  partitions: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: 2 ** 30,
      description:
        'For `tridiagonal`: the pieces that are solved side by side, at most half the rows. When absent, each has 64 rows.',
    }),
  ),
});

export type Spec = Static<typeof schema>;

/** Fields that the solver would ignore. */
export function check({
  solver,
  restart,
  factorization,
  partitions,
  preconditioner,
  deflation,
}: Spec): Problem[] {
  const iterates = solver !== 'direct' && solver !== 'tridiagonal';
  const rules = [
    [
      'restart',
      restart === undefined || solver === 'gmres' || solver === 'auto',
      `is for gmres, and ${solver} does not restart`,
    ],
    [
      'factorization',
      factorization === undefined || solver === 'direct',
      `is for the solver direct, not ${solver}`,
    ],
    [
      'partitions',
      partitions === undefined || solver === 'tridiagonal',
      `is for the solver tridiagonal, not ${solver}`,
    ],
    [
      'preconditioner',
      iterates || ['auto', 'none'].includes(preconditioner),
      `is for iterative solvers, not ${solver}`,
    ],
    ['deflation', iterates || deflation === 0, `is for iterative solvers, not ${solver}`],
  ] as const;
  return rules
    .filter(([, holds]) => !holds)
    .map(([field, , message]) => ({ field: `spec.${field}`, message }));
}

/** One factor serves them all. An iterative method would start afresh for each. */
export function takesManySides({ solver, preconditioner }: Spec): boolean {
  return solver === 'direct' || solver === 'tridiagonal' || (solver === 'auto' && preconditioner === 'auto');
}

/** `linear.solve`. Its one step solves the system. */
import { Readable } from 'node:stream';
import Type, { type Static } from 'typebox';
import { writeMatrixMarket } from '../linalg/formats/matrix-market.js';
import { norm } from '../linalg/host/matrices.js';
import { memoryFor } from '../linalg/system/memory.js';
import { PRECONDITIONERS, SOLVERS } from '../linalg/system/task.js';
import { type Solution, solveSystem } from '../linalg/system/solve.js';
import type { FileReference, JsonObject, Kind, SimulationContext } from './kind.js';
import { MATRIX_FIELD, readSystem, RHS_FIELD, sizeOfSystem } from './linear-inputs.js';
import { closed, defaulted } from './schema.js';

const fileSchema = (description: string, options = {}) =>
  closed({ file: Type.String({ minLength: 1, description }) }, options);

const schema = closed({
  matrix: fileSchema('A Matrix Market file.', { description: 'The square matrix A, real or complex.' }),
  rhs: defaulted(
    Type.Union([Type.Enum(['ones']), fileSchema('A Matrix Market file with one column.')], {
      default: 'ones',
      description: 'The right-hand side b.',
    }),
  ),
  solver: defaulted(
    Type.Enum(['auto', ...SOLVERS], {
      default: 'auto',
      description: '`auto` chooses from the matrix, and tries others if that fails.',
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
      description: 'For the true relative residual, ‖b − Ax‖ / ‖b‖.',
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
});

type Spec = Static<typeof schema>;

function resultOf(solution: Solution): JsonObject {
  const { solver, preconditioner, stop, iterations, residual, backwardError, history, x } = solution;
  return {
    solver,
    preconditioner,
    stop,
    iterations,
    residual,
    backwardError,
    solutionNorm: norm(x),
    history,
  };
}

async function solve(spec: Spec, context: SimulationContext) {
  const { device, log } = context;
  const system = await device.phase('reading', () => readSystem(context));
  const solution = await device.phase('set-up', () =>
    device.scope(() => solveSystem(device, system, spec, log)),
  );
  const content = writeMatrixMarket(solution.x, system.parts === 1 ? 'real' : 'complex');
  return { result: resultOf(solution), content: Readable.from(content) };
}

export const linearSolve: Kind<Spec> = {
  name: 'linear.solve',
  summary: 'Solves a sparse linear system Ax = b.',
  schema,
  example: {
    matrix: { file: 'matrix.mtx' },
    rhs: 'ones',
    solver: 'cg',
    preconditioner: 'amg',
    tolerance: 1e-8,
  },
  complete: (spec) => spec,
  check: ({ restart, solver }) =>
    restart === undefined || solver === 'gmres' || solver === 'auto'
      ? []
      : [{ field: 'spec.restart', message: `is for gmres, and ${solver} does not restart` }],
  files({ matrix, rhs }) {
    const files = new Map<string, FileReference>([[MATRIX_FIELD, matrix]]);
    return rhs === 'ones' ? files : files.set(RHS_FIELD, rhs);
  },
  steps: () => 1,
  memory: async (spec, inputs) => memoryFor(await sizeOfSystem(inputs), spec),

  start(spec, context) {
    let result = context.saved?.values ?? {};
    return Promise.resolve({
      async advance() {
        const solved = await solve(spec, context);
        result = solved.result;
        return {
          observables: {},
          files: [{ name: 'solution.mtx', role: 'output', content: solved.content }],
        };
      },
      save: () => ({ values: result, bytes: [] }),
      result: () => result,
    });
  },
};

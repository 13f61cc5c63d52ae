/** `linear.solve`. Its one step solves the system. */
import { Readable } from 'node:stream';
import { writeMatrixMarket } from '../../linalg/formats/matrix-market.js';
import { cutInto, norm } from '../../linalg/host/matrices.js';
import { memoryFor } from '../../linalg/system/memory.js';
import { solveSystem } from '../../linalg/system/solve.js';
import { asReal, largestResidual } from '../../linalg/system/system.js';
import type { Request } from '../../linalg/system/task.js';
import { solveTridiagonal, tridiagonalMemory } from '../../linalg/tridiagonal/solve.js';
import type { FileReference, JsonObject, Kind, OutputFile, SimulationContext } from '../kind.js';
import { oneStep } from '../one-step.js';
import {
  type GivenSystem,
  MATRIX_FIELD,
  preparedSystem,
  readSystem,
  RHS_FIELD,
  sizeOfSystem,
} from './inputs.js';
import { check, schema, type Spec, takesManySides } from './solve-spec.js';

interface Outcome {
  /** Real and imaginary parts in turn, if there are 2 `parts`. */
  x: Float64Array;
  parts: number;
  report: JsonObject;
}

/** A direct solve has the fields of an iterative one too, so that one script reads both. Its iterations are those of refinement. */
const AS_CONVERGED = { preconditioner: 'none', stop: 'converged', history: [] };

async function generally(
  spec: Spec & { solver: Request['solver'] },
  given: GivenSystem,
  { device, log }: SimulationContext,
): Promise<Outcome> {
  const system = await preparedSystem(given);
  const solution = await solveSystem(device, system, spec, log);
  const { x, iterations, residual, backwardError } = solution;
  const common = { iterations, residual, backwardError };
  if ('factorization' in solution) {
    const { factorization, factor, inertia } = solution;
    const report = {
      solver: 'direct',
      ...AS_CONVERGED,
      ...common,
      factorization,
      factor,
      ...(inertia && { inertia }),
    };
    return { x, parts: system.parts, report };
  }
  const { solver, preconditioner, stop, history } = solution;
  return { x, parts: system.parts, report: { solver, preconditioner, stop, ...common, history } };
}

async function byBands(
  spec: Spec,
  { matrix, rhs }: GivenSystem,
  { device }: SimulationContext,
): Promise<Outcome> {
  const { x, parts, iterations, backwardError, systems, partitions } = await solveTridiagonal(
    device,
    matrix,
    rhs,
    spec,
  );
  const residual = largestResidual(asReal(matrix, rhs), x);
  return {
    x,
    parts,
    report: {
      solver: 'tridiagonal',
      ...AS_CONVERGED,
      iterations,
      residual,
      backwardError,
      systems,
      partitions,
    },
  };
}

async function solve(spec: Spec, context: SimulationContext) {
  const { device } = context;
  const { solver } = spec;
  const given = await device.phase('reading', () => readSystem(context));
  const { x, parts, report } = await device.phase('set-up', () =>
    device.scope(() =>
      solver === 'tridiagonal'
        ? byBands(spec, given, context)
        : generally({ ...spec, solver }, given, context),
    ),
  );
  const norms = cutInto(x, parts * given.matrix.rows).map(norm);
  const result = { ...report, solutionNorm: norm(x), ...(norms.length > 1 && { solutionNorms: norms }) };
  const content = writeMatrixMarket(x, parts === 1 ? 'real' : 'complex', norms.length);
  const solution: OutputFile = { name: 'solution.mtx', role: 'output', content: Readable.from(content) };
  return { result, observables: {}, files: [solution] };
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
  check,
  files({ matrix, rhs }) {
    const files = new Map<string, FileReference>([[MATRIX_FIELD, matrix]]);
    return rhs === 'ones' ? files : files.set(RHS_FIELD, rhs);
  },
  steps: () => 1,
  async memory(spec, inputs) {
    const { solver } = spec;
    const size = await sizeOfSystem(inputs, takesManySides(spec));
    if (solver === 'tridiagonal') return tridiagonalMemory(size.rows / size.parts, size.parts === 2, spec);
    return memoryFor(size, { ...spec, solver });
  },
  start: (spec, context) => oneStep(context, () => solve(spec, context)),
};

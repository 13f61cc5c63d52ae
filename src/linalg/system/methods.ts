/** From the names of a solver and a preconditioner to the inverse that they make. */
import type { Precision } from '../../compute/program.js';
import { amg } from '../amg/amg.js';
import { bicg } from '../bicg.js';
import { bicgstab } from '../bicgstab.js';
import { bicgstab2 } from '../bicgstab2.js';
import { cg } from '../cg.js';
import { defectCorrection } from '../defect-correction.js';
import { deflated } from '../deflation.js';
import { gmres } from '../gmres.js';
import { constantNullSpace, zeroMean } from '../null-space.js';
import { type AdjointableOperator, type Operator, vectorIn } from '../operator.js';
import { IncompleteLu } from '../preconditioners/ilu.js';
import { checkDiagonal, jacobi } from '../preconditioners/jacobi.js';
import { qmr } from '../qmr.js';
import type { Inverse } from '../solver.js';
import { Transposition } from '../sparse/transposition.js';
import { tfqmr } from '../tfqmr.js';
import { type Attempt, isNearlySymmetric, needsAdjoint, restartFor, suitsMultigrid } from './plan.js';
import type { LinearSystem } from './system.js';
import type { Task } from './task.js';

const METHODS = { cg, bicg, bicgstab, bicgstab2, qmr, tfqmr, gmres };

/** For each of the rough solves that find the vectors to deflate with. */
const DEFLATION_ITERATIONS = 2000;

/** The real form of such a complex matrix has two null vectors. Krylov methods bear them without help. */
function isNeumann({ traits, parts }: LinearSystem): boolean {
  return traits.rowsSumToZero && parts === 1;
}

/** Makes the adjoint only for a method that asks for it. For the others, and in a symmetric system, it is the operator. */
async function paired(
  operator: Operator,
  { solver }: Attempt,
  { system }: Task,
  adjoint: () => Operator | Promise<Operator>,
): Promise<AdjointableOperator> {
  return {
    space: operator.space,
    apply: (result, source) => operator.apply(result, source),
    adjoint: needsAdjoint(solver) && system.traits.asymmetry ? await adjoint() : operator,
  };
}

async function incompleteLu(fill: 0 | 1, attempt: Attempt, task: Task): Promise<AdjointableOperator> {
  const { A, traits } = task.system;
  const ilu = await IncompleteLu.of(task.A.space.device, A, {
    fill,
    symmetric: !traits.asymmetry,
    definite: attempt.solver === 'cg' || traits.mayBeDefinite,
    singular: traits.rowsSumToZero,
  });
  if (ilu.shift > 0)
    task.log(
      'info',
      `ILU(${fill}) has positive pivots once the diagonal is raised by ${ilu.shift} of itself`,
    );
  return paired(ilu, attempt, task, () => ilu.adjoint);
}

/**
 * Rounding makes a cycle slightly nonlinear. CG and GMRES bear that, but the methods with a shadow residual lose their
 * biorthogonality to it, and diverge where the cycle is so poor that they need hundreds of iterations.
 */
function cyclePrecision({ solver }: Attempt, { traits }: LinearSystem): Precision {
  return solver === 'cg' || solver === 'gmres' || suitsMultigrid(traits) ? 'single' : 'double';
}

async function multigrid(attempt: Attempt, task: Task): Promise<AdjointableOperator> {
  const { A, system, log } = task;
  await checkDiagonal(A, 'AMG');
  const isSymmetric = !system.traits.asymmetry;
  const cycle = await amg(A, {
    precision: cyclePrecision(attempt, system),
    prolongator: isNearlySymmetric(system.traits) ? 'smoothed' : 'plain',
    smoother: isSymmetric ? 'chebyshev' : 'jacobi',
    adjoint: !isSymmetric && needsAdjoint(attempt.solver),
  });
  const { levels, operatorComplexity } = cycle.summary;
  const sizes = levels.map(({ rows }) => rows).join(', ');
  log(
    'info',
    `AMG has levels of ${sizes} rows, with ${operatorComplexity.toFixed(2)} times the entries of the first`,
  );
  return paired(cycle, attempt, task, () => (cycle as Operator as AdjointableOperator).adjoint);
}

async function preconditionerFor(attempt: Attempt, task: Task): Promise<AdjointableOperator | undefined> {
  switch (attempt.preconditioner) {
    case 'none':
      return undefined;
    case 'jacobi':
      return jacobi(task.A);
    case 'ilu0':
      return incompleteLu(0, attempt, task);
    case 'ilu1':
      return incompleteLu(1, attempt, task);
    case 'amg':
      return multigrid(attempt, task);
  }
}

async function deflate(
  A: AdjointableOperator,
  M: Operator | undefined,
  task: Task,
): Promise<AdjointableOperator> {
  const { system, request, log } = task;
  const P = await deflated(A, {
    preconditioner: M,
    count: Math.min(request.deflation, system.A.rows),
    maxIterations: DEFLATION_ITERATIONS,
    rhs: vectorIn(A.space, 'double').write(system.b),
    constantNullSpace: isNeumann(system),
  });
  log('info', `deflating with ${P.modes} vectors`);
  return P;
}

/** Throws a PreconditionerError where the attempt cannot start. */
export async function inverseFor(attempt: Attempt, task: Task): Promise<Inverse> {
  const { system, request } = task;
  const { device } = task.A.space;
  const A = await paired(task.A, attempt, task, async () => (await Transposition.of(task.A)).matrix);

  let M = await device.phase('preconditioner set-up', () => preconditionerFor(attempt, task));
  if (request.deflation > 0) {
    M = await device.phase('deflation set-up', () => deflate(A, M, task));
  } else if (M && isNeumann(system)) {
    M = zeroMean(M);
  }

  const restart = restartFor(request, system.A.rows);
  const inner = METHODS[attempt.solver]({ precision: 'double', preconditioner: M, restart });
  return isNeumann(system)
    ? constantNullSpace<AdjointableOperator>({ inner })(A)
    : defectCorrection({ inner })(A);
}

/**
 * Restarted, flexible GCR, for real or complex A (Eisenstat, Elman and Schultz). Iteration k of a cycle is
 *
 *   zₖ = M⁻¹r,   w = Azₖ,   qₖ = w − Σᵢ βᵢₖqᵢ  with  βᵢₖ = qᵢ†w/|qᵢ|²,   r ← r − αₖqₖ  with  αₖ = qₖ†r/|qₖ|².
 *
 * So AZ = Q(1 + β), and the cycle ends with x ← x + Z(1 + β)⁻¹α. As Z is kept, M⁻¹ need not be linear.
 *
 * An iteration has one global sum, of r†r and of the products of w with r, w and each qᵢ. For r is orthogonal to the
 * earlier qᵢ, so that qₖ†r = w†r, and Pythagoras gives |qₖ|² and the next |r|². A restart needs no sum and no product
 * with A. The method is for preconditioners that do much work, so the host can afford to find these numbers.
 */
import type { Precision } from '../compute/program.js';
import { RecordedIterations } from './iterations.js';
import { addMultiples, InnerProducts, type Scalar } from './many-vectors.js';
import { type Operator, type Space, type Vector, vectorIn } from './operator.js';
import { type Goal, type MethodOptions, nothingToSolve, type Report, type Solver } from './solver.js';
import { setScaled } from './vectors.js';

/** A difference of two squared lengths that is below this share of them holds few correct digits. */
const CANCELLATION = { single: 1e-5, double: 1e-12 };

/** A cycle whose iterations each leave more than this share of the residual would only be repeated by the next. */
const STAGNATION = 1 - 1e-7;

const norm2 = ({ re, im }: Scalar) => re * re + im * im;
const scaled = ({ re, im }: Scalar, factor: number) => ({ re: re * factor, im: im * factor });
const negated = (z: Scalar) => scaled(z, -1);

/** a − bc */
function minusProduct(a: Scalar, b: Scalar, c: Scalar): Scalar {
  return { re: a.re - b.re * c.re + b.im * c.im, im: a.im - b.re * c.im - b.im * c.re };
}

/** What is known of qₖ. */
interface Direction {
  alpha: Scalar;
  beta: readonly Scalar[];
  length2: number;
}

/** (1 + β)⁻¹α */
function backSubstitute(directions: readonly Direction[]): Scalar[] {
  const y = directions.map(({ alpha }) => alpha);
  for (const [k, { beta }] of [...directions.entries()].reverse()) {
    beta.forEach((entry, i) => (y[i] = minusProduct(y[i] as Scalar, entry, y[k] as Scalar)));
  }
  return y;
}

/** It holds nothing from one solve to the next, so the inverses of several operators may share it. */
export class GcrWorkspace {
  readonly r: Vector;
  readonly Q: readonly Vector[];
  readonly Z: readonly Vector[];
  readonly products: InnerProducts;

  constructor(space: Space, precision: Precision, restart: number) {
    if (!Number.isInteger(restart) || restart < 1)
      throw new RangeError(`GCR cannot restart every ${restart} iterations`);
    const vectors = () => Array.from({ length: restart }, () => vectorIn(space, precision));
    this.r = vectorIn(space, precision);
    this.Q = vectors();
    this.Z = vectors();
    this.products = new InnerProducts(space, restart + 2);
  }
}

export interface GcrOptions extends MethodOptions {
  /** The iterations in a cycle. */
  restart: number;
  /** In place of `STAGNATION`, for a caller that has another method to turn to. */
  slowestRate?: number;
  /** In place of one of its own. */
  workspace?: GcrWorkspace;
}

/** The squared residual as a solve goes on. */
interface Course {
  b2: number;
  r2: number[];
}

class Gcr {
  private readonly workspace: GcrWorkspace;
  private readonly searches: RecordedIterations;

  constructor(
    private readonly A: Operator,
    private readonly options: GcrOptions,
  ) {
    const { precision, restart } = options;
    this.workspace = options.workspace ?? new GcrWorkspace(A.space, precision, restart);
    this.searches = new RecordedIterations(A.space.device, {
      period: restart,
      runLength: 1,
      iterate: (k) => this.search(k),
    });
  }

  async solve(x: Vector, b: Vector, goal: Goal): Promise<Report> {
    const { r, Q, Z } = this.workspace;
    const { restart, slowestRate = STAGNATION } = this.options;
    const course: Course = { b2: NaN, r2: [] };
    x.clear();
    r.copyFrom(b);

    for (let before = 1; ;) {
      const isDone = () => course.r2.length >= goal.maxIterations || reached(course) <= goal.tolerance;
      const directions: Direction[] = [];
      while (directions.length < restart && !isDone()) {
        const next = await this.iterate(directions, course);
        if (!next) break;
        directions.push(next);
      }
      if (course.b2 === 0) return nothingToSolve();
      addMultiples(this.A.space, x, backSubstitute(directions), Z);

      const history = course.r2.map((r2) => Math.sqrt(r2 / course.b2));
      const residual = reached(course);
      const report = { iterations: history.length, residual, history };
      if (residual <= goal.tolerance) return { ...report, stop: 'converged' };
      if (!Number.isFinite(residual)) {
        // No operator overwrites the padding.
        for (const vector of [...Q, ...Z]) vector.clear();
        return { ...report, stop: 'breakdown', cause: 'a number overflowed or was not finite' };
      }
      if (isDone()) return { ...report, stop: 'iteration limit' };
      if (residual >= slowestRate ** directions.length * before)
        return { ...report, stop: 'stagnation', cause: 'a whole cycle of GCR gained next to nothing' };
      before = residual;
    }
  }

  /** Finds zₖ, and w in the place of qₖ, and their products. */
  private search(k: number): void {
    const { r, Q, Z, products } = this.workspace;
    const [z, w] = [Z[k] as Vector, Q[k] as Vector];
    const { preconditioner } = this.options;
    if (preconditioner) preconditioner.apply(z, r);
    else setScaled(z, 1, r);
    this.A.apply(w, z);
    products.launch([[r, w], r], [Q.slice(0, k + 1), w]);
  }

  /** Gives no direction, and leaves r as it is, if w is too close to the span of the earlier ones. */
  private async iterate(earlier: readonly Direction[], course: Course): Promise<Direction | undefined> {
    const { r, Q, products } = this.workspace;
    const { space } = this.A;
    const k = earlier.length;
    this.searches.queue(k, k + 1);
    const [{ re: r2 }, wr, ...overlaps] = (await products.read(k + 3)) as [Scalar, Scalar, ...Scalar[]];
    if (course.r2.length === 0) course.b2 = r2;

    const { re: w2 } = overlaps[k] as Scalar;
    const beta = earlier.map(({ length2 }, i) => scaled(overlaps[i] as Scalar, 1 / length2));
    const length2 = earlier.reduce((rest, q, i) => rest - norm2(beta[i] as Scalar) * q.length2, w2);
    const least = CANCELLATION[this.options.precision];
    if (!(length2 > least * w2)) {
      course.r2.push(Number.isFinite(length2) ? r2 : NaN);
      return undefined;
    }

    const alpha = scaled(wr, 1 / length2);
    const q = Q[k] as Vector;
    addMultiples(space, q, beta.map(negated), Q);
    addMultiples(space, r, [negated(alpha)], [q]);
    course.r2.push(Math.max(r2 - norm2(alpha) * length2, least * r2));
    return { alpha, beta, length2 };
  }
}

function reached({ b2, r2 }: Course): number {
  const last = r2.at(-1);
  return last === undefined ? 1 : Math.sqrt(last / b2);
}

export function gcr(options: GcrOptions): Solver {
  return (A) => {
    const method = new Gcr(A, options);
    return { precision: options.precision, solve: (x, b, goal) => method.solve(x, b, goal) };
  };
}

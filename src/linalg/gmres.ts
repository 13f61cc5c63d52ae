/**
 * Restarted, flexible GMRES, for any regular real A (Saad and Schultz; Saad, 1993). A cycle starts from v₀ = r/|r|:
 *
 *   zⱼ = M⁻¹vⱼ,   w = Azⱼ,   h = Vᵀw,   w ← w − Vh,   vⱼ₊₁ = w/|w|,
 *
 * so that AZ = VH. It ends with x ← x + Zy, where y minimises | |r| e₀ − Hy |, which is |b − Ax|. As Z is kept, M⁻¹
 * need not be exactly linear. Gram-Schmidt is the classical one, which takes many vectors in one pass over w.
 */
import { reads, reals } from '../compute/kernel.js';
import { reduction } from '../compute/reduce.js';
import { Basis } from './basis.js';
import { costBehind, readsGate } from './gate.js';
import { addColumn, backSubstitute, beginCycle, judgePass, smallProblem } from './hessenberg.js';
import { RecordedIterations } from './iterations.js';
import { type Operator, requireReal, type Vector, vectorIn } from './operator.js';
import { Packet, PACKET_REALS, packetsIn } from './packet.js';
import { paceFor } from './pace.js';
import { Progress } from './progress.js';
import { type Goal, type MethodOptions, nothingToSolve, type Report, type Solver } from './solver.js';
import { norm2, packetCost, setResidual } from './vectors.js';

export interface GmresOptions extends MethodOptions {
  /** The iterations in a cycle. */
  restart: number;
}

/** See `judgePass`. Over a long cycle the losses compound, so in double nearly every vector gets a second pass. */
const SAFE_DROP = { single: 1e-2, double: 0.7 };

/** A new column that is this close to the span of the others holds only rounding errors. */
const ROUNDOFF = { single: 5e-7, double: 2e-14 };

/** A cycle that leaves more than this share of the residual would only be repeated by the next. */
const STAGNATION = 1 - 1e-6;

const squaredLength = reduction({
  name: 'gmresLength',
  terms: 1,
  parameters: { w: reads(reals(PACKET_REALS)), gate: readsGate() },
  cost: ({ w, gate }) => costBehind(gate, packetCost(2, [w])),
  onlyIf: ({ gate }) => gate,
  body: (item, { w }) => [Packet.of(w.load(item), 'real').norm2()],
});

class Gmres {
  private readonly V: Basis;
  private readonly Z: Basis;
  /** The newest vector of the basis and the next, by turns, as an operator takes only whole arrays. */
  private readonly pair: readonly [Vector, Vector];
  private readonly preconditioning: { M: Operator; z: Vector } | undefined;
  private readonly small;
  private readonly h;
  private readonly correction;
  private readonly progress: Progress;
  private readonly iterations: RecordedIterations;

  constructor(
    private readonly A: Operator,
    private readonly options: GmresOptions,
  ) {
    const { space } = A;
    const { device } = space;
    const { precision, restart, preconditioner: M } = options;
    this.V = new Basis(space, precision, restart);
    this.Z = M ? new Basis(space, precision, restart) : this.V;
    this.pair = [vectorIn(space, precision), vectorIn(space, precision)];
    this.preconditioning = M && { M, z: vectorIn(space, precision) };
    this.small = smallProblem(device, restart);
    this.h = device.array('f64', restart);
    this.correction = device.array('f64', restart);
    this.progress = new Progress(device, precision, paceFor(device, M !== undefined));
    this.iterations = new RecordedIterations(device, {
      period: restart,
      runLength: 1,
      iterate: (column) => this.iterate(column),
    });
  }

  async solve(x: Vector, b: Vector, goal: Goal): Promise<Report> {
    const { A, progress } = this;
    const { restart } = this.options;
    const [r, w] = this.pair;
    if (progress.isSpoilt) for (const vector of [w, this.preconditioning?.z]) vector?.clear();
    x.clear();
    r.copyFrom(b);
    const b2 = await norm2(b);
    if (b2 === 0) return nothingToSolve();
    progress.start(b2, goal.tolerance);

    for (let done = 0, before = 1; ; done += restart) {
      this.begin(r);
      const cycleGoal = { ...goal, maxIterations: Math.min(done + restart, goal.maxIterations) };
      const report = await progress.follow(cycleGoal, (first, end) => this.iterations.queue(first, end));
      this.advance(x, report.iterations - done);

      if (report.stop !== 'iteration limit' || report.iterations >= goal.maxIterations) return report;
      if (report.residual > STAGNATION * before) {
        return { ...report, stop: 'stagnation', cause: `a cycle of ${restart} iterations gained nothing` };
      }
      before = report.residual;
      setResidual(r, A, x, b);
    }
  }

  private begin(r: Vector): void {
    const { small } = this;
    squaredLength.launch(
      r.device,
      packetsIn(r),
      { w: r, gate: { flag: this.progress.array } },
      beginCycle,
      small,
    );
    this.V.set(0, r, small.factor);
  }

  private iterate(column: number): void {
    const [v, w] = (column % 2 === 0 ? this.pair : this.pair.toReversed()) as [Vector, Vector];
    const { preconditioning } = this;
    if (preconditioning) {
      preconditioning.M.apply(preconditioning.z, v);
      this.Z.set(column, preconditioning.z);
    }
    this.A.apply(w, preconditioning?.z ?? v);
    this.orthogonalise(w, column);
    if (column + 1 < this.options.restart) this.V.set(column + 1, w, this.small.factor);
  }

  private orthogonalise(w: Vector, column: number): void {
    const { V, small, h, correction } = this;
    const { device, precision } = w;
    const progress = this.progress.array;
    const step = {
      small,
      column,
      progress,
      h,
      correction,
      safeDrop: SAFE_DROP[precision],
      roundoff: ROUNDOFF[precision],
    };

    const passes = [
      { taken: h, gate: { flag: progress }, then: judgePass },
      { taken: correction, gate: { flag: small.state, isUsuallyShut: true }, then: addColumn },
    ];
    for (const { taken, gate, then } of passes) {
      V.project(taken, w, column + 1, gate);
      V.accumulate(w, -1, taken, column + 1, gate);
      squaredLength.launch<typeof step>(device, packetsIn(w), { w, gate }, then, step);
    }
  }

  /** x ← x + Zy */
  private advance(x: Vector, count: number): void {
    const { small, h: y } = this;
    x.device.launch(backSubstitute, 1, { small, count, y });
    this.Z.accumulate(x, 1, y, count);
  }
}

export function gmres(options: GmresOptions): Solver {
  const { precision, restart } = options;
  if (!Number.isInteger(restart) || restart < 1)
    throw new RangeError(`GMRES cannot restart every ${restart} iterations`);
  return (A) => {
    requireReal(A.space, 'GMRES');
    const method = new Gmres(A, options);
    return { precision, solve: (x, b, goal) => method.solve(x, b, goal) };
  };
}

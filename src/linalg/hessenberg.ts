/**
 * The small problem of GMRES, on the device: the y that minimises | |r| e₀ − Hy |, where H is upper Hessenberg and
 * grows by a column each iteration. Givens rotations turn H into a triangle R and |r| e₀ into g. Then Ry = g, and the
 * last entry of g is the residual. Each kernel here concludes a sum |w|², in one thread.
 */
import type { Device } from '../compute/device.js';
import { integer, kernel, reads, real, reals, struct, type Views, writes } from '../compute/kernel.js';
import { forRange, type Int, type Real, select, uint, variable, when } from '../compute/language/index.js';
import { conclusion } from '../compute/reduce.js';
import { isRunning, noteBreakdowns, noteIteration } from './progress.js';

/** The places in `state`. `skip` is zero where w needs a second pass of Gram-Schmidt. */
const STATE = { skip: 0, length2: 1, start2: 2 } as const;

const parameters = {
  restart: integer(),
  /** The columns of R, each `restart + 1` long, and then g. */
  triangle: writes(reals()),
  /** The cosine and sine of each. */
  rotations: writes(reals(2)),
  state: writes(reals()),
  /** 1/|w|, which makes w the next vector of the basis. */
  factor: writes(reals()),
};
type Small = Views<typeof parameters>;

export function smallProblem(device: Device, restart: number) {
  return {
    restart,
    triangle: device.array('f64', (restart + 1) ** 2),
    rotations: device.array('f64', 2 * restart),
    state: device.array('f64', Object.keys(STATE).length),
    factor: device.array('f64', 1),
  };
}

function placeOf({ restart }: Small, row: Int, column: Int): Int {
  return column.mul(restart.add(1)).add(row);
}

function placeInG(small: Small, row: Int): Int {
  return placeOf(small, row, small.restart);
}

function reciprocal(length: Real): Real {
  return select(length.gt(0), length.like(1).div(length), length.like(0));
}

/** Where w is the residual with which a cycle starts. */
export const beginCycle = conclusion({
  name: 'gmresBeginCycle',
  terms: 1,
  parameters,
  body(sums, small) {
    const length2 = sums[0] as Real;
    const length = length2.sqrt();
    small.state.set(STATE.start2, length2);
    small.triangle.set(placeInG(small, uint(0)), length);
    small.factor.set(0, reciprocal(length));
  },
});

const stepParameters = { small: struct(parameters), column: integer(), progress: writes(reals()) };

/**
 * Where w has been through one pass of Gram-Schmidt, which took h out of it. The basis loses its orthogonality as
 * ε/δ², where δ is the drop in the norm of w times the drop in the residual over this cycle (Giraud, Langou, Rozložník
 * and van den Eshof, 2005). A second pass is asked for where δ is below `safeDrop`.
 */
export const judgePass = conclusion({
  name: 'gmresJudgePass',
  terms: 1,
  parameters: { ...stepParameters, h: reads(reals()), safeDrop: real() },
  body(sums, { small, column, progress, h, safeDrop }) {
    const length2 = sums[0] as Real;
    const before2 = variable(length2);
    forRange({ below: column.add(1) }, (row) => before2.update((sum) => h.at(row).fma(h.at(row), sum)));
    const residual = small.triangle.at(placeInG(small, column));
    const progress2 = residual.mul(residual).div(small.state.at(STATE.start2));
    const isNeeded = length2.div(before2.get()).mul(progress2).lt(safeDrop.mul(safeDrop));
    small.state.set(STATE.skip, select(isNeeded.and(isRunning(progress)), length2.like(0), length2.like(1)));
    small.state.set(STATE.length2, length2);
  },
});

/** Stores a column of H under the earlier rotations. Gives its diagonal entry, and the sum of its squares. */
function rotateColumn(small: Small, column: Int, entry: (row: Int) => Real) {
  const upper = variable(entry(uint(0)));
  const squares = variable(upper.get().mul(upper.get()));
  forRange({ below: column }, (row) => {
    const [cos, sin] = small.rotations.load(row) as [Real, Real];
    const [a, b] = [upper.get(), entry(row.add(1))];
    small.triangle.set(placeOf(small, row, column), cos.fma(a, sin.mul(b)));
    upper.set(cos.fma(b, sin.mul(a).neg()));
    squares.update((sum) => b.fma(b, sum));
  });
  return { diagonal: upper.get(), squares: squares.get() };
}

/** Where w is orthogonal to the basis. The new column of H is what the two passes took out of w, and then |w|. */
export const addColumn = conclusion({
  name: 'gmresAddColumn',
  terms: 1,
  parameters: { ...stepParameters, h: reads(reals()), correction: reads(reals()), roundoff: real() },
  body(sums, { small, column, progress, h, correction, roundoff }) {
    const { triangle, rotations, state, factor } = small;
    when(isRunning(progress), () => {
      const length2 = select(state.at(STATE.skip).eq(0), sums[0] as Real, state.at(STATE.length2));
      const length = length2.sqrt();
      const { diagonal, squares } = rotateColumn(small, column, (row) => h.at(row).add(correction.at(row)));
      const pivot = diagonal.fma(diagonal, length2).sqrt();
      const singular = pivot.le(squares.sqrt().mul(roundoff));
      noteBreakdowns(progress, { singular });

      when(singular.not(), () => {
        const [cos, sin] = [diagonal.div(pivot), length.div(pivot)];
        const g = triangle.at(placeInG(small, column));
        const residual = sin.mul(g).neg();
        rotations.store(column, [cos, sin]);
        triangle.set(placeOf(small, column, column), pivot);
        triangle.set(placeInG(small, column), cos.mul(g));
        triangle.set(placeInG(small, column.add(1)), residual);
        factor.set(0, reciprocal(length));
        noteIteration(progress, residual.mul(residual));
      });
    });
  },
});

/** y = R⁻¹g, over the first `count` columns. It is launched for one item. */
export const backSubstitute = kernel({
  name: 'gmresBackSubstitute',
  parameters: { small: struct(parameters), count: integer(), y: writes(reals()) },
  cost: ({ count }) => ({ flops: count ** 2, bytes: 4 * count ** 2 }),
  body(_, { small, count, y }) {
    forRange({ below: count }, (done) => {
      const row = count.sub(done).sub(1);
      const entry = (column: Int) => small.triangle.at(placeOf(small, row, column));
      const rest = variable(small.triangle.at(placeInG(small, row)));
      forRange({ from: row.add(1), below: count }, (column) =>
        rest.update((value) => entry(column).neg().fma(y.at(column), value)),
      );
      y.set(row, rest.get().div(entry(row)));
    });
  },
});

/**
 * The solutions of (A + Δ)x = b, for many Δ ≥ 0, from the residuals r and the coefficients of conjugate gradients on A.
 * Each has the residual ζr. With t = 0 and q = ζ = 1 at first, an iteration makes
 *
 *   β′ = βq²,   t ← Δ + βqt,   p ← ζr + β′p,   q ← 1/(1 + αt),   x ← x + αqp,   ζ ← qζ,
 *
 * where every term is positive, so rounding does not build up.
 *
 * Nothing else needs x or p, so they are left alone for a block of iterations, and then take in all its residuals in
 * one pass. That divides their traffic, which would be most of the solve, by the length of the block.
 */
import type { DeviceArray } from '../compute/device-array.js';
import { integer, kernel, list, reads, reals, writes } from '../compute/kernel.js';
import { type Bool, forRange, Real, select, uint, when } from '../compute/language/index.js';
import { type Precision, REAL_TYPE } from '../compute/program.js';
import { endToEnd } from './end-to-end.js';
import type { Space, Vector } from './operator.js';
import { Packet, PACKET_REALS, packetsIn } from './packet.js';
import { packetCost } from './vectors.js';

/** Iterations in a block. With the solutions and the weights, its residuals are all the arrays that a kernel may bind. */
export const BLOCK = 8;

/** A block gives x and p a weight each for every residual, and for the old p. */
const WEIGHTS = BLOCK + 1;

/** `residual2` is relative to |b|², and is zero once a shift has stopped. `blocks` counts those it took part in. */
const STATE = ['delta', 'goal2', 'residual2', 't', 'q', 'zeta', 'blocks'] as const;
type State<T> = Record<(typeof STATE)[number], T>;

const packets = reals(PACKET_REALS);

interface Weight {
  inX: Real;
  inP: Real;
}

/** One iteration of one shift: p ← zeta · r + turn · p, and x ← x + step · p. */
interface Move {
  zeta: Real;
  turn: Real;
  step: Real;
}

function iterate(
  state: State<Real>,
  alpha: Real,
  beta: Real,
  isFirst: Bool,
): { next: State<Real>; move: Move } {
  const turn = beta.mul(state.q).mul(state.q);
  const residual2 = select(isFirst, state.residual2, state.residual2.mul(turn));
  const t = beta.mul(state.q).fma(state.t, state.delta);
  const q = t.like(1).div(alpha.fma(t, 1));
  return {
    next: { ...state, residual2, t, q, zeta: q.mul(state.zeta) },
    move: { zeta: state.zeta, turn, step: alpha.mul(q) },
  };
}

/** Of the old p, and then of each residual, in the new p and in the change of x. */
function weightsAfter(moves: readonly Move[]): Weight[] {
  const zero = Real.of('double', 0);
  let weights = [{ inX: zero, inP: zero.like(1) }];
  for (const { zeta, turn, step } of moves) {
    const turned = [
      ...weights.map(({ inX, inP }) => ({ inX, inP: inP.mul(turn) })),
      { inX: zero, inP: zeta },
    ];
    weights = turned.map(({ inX, inP }) => ({ inX: step.fma(inP, inX), inP }));
  }
  return weights;
}

const findWeights = kernel({
  name: 'multiShiftWeights',
  parameters: {
    weights: writes(reals(2)),
    states: writes(reals()),
    steps: reads(reals(2)),
    stepCount: reads(reals()),
  },
  cost: () => ({ flops: 0, bytes: 0 }),
  body(shift, { weights, states, steps, stepCount }) {
    const place = (index: number) => shift.mul(STATE.length).add(index);
    const entries = STATE.map((name, index) => [name, states.at(place(index))]);
    let state = Object.fromEntries(entries) as State<Real>;
    const [first, end] = [state.blocks.truncate('u32').mul(BLOCK), stepCount.at(0).truncate('u32')];
    const zero = Real.of('double', 0);
    const standStill: Move = { zeta: zero, turn: zero.like(1), step: zero };

    const moves: Move[] = [];
    for (let k = 0; k < BLOCK; k++) {
      const iteration = first.add(k);
      const isLogged = iteration.lt(end);
      const [alpha, beta] = steps.load(select(isLogged, iteration, uint(0))) as [Real, Real];
      const { next, move } = iterate(state, alpha, beta, iteration.eq(0));
      if (k === 0) next.blocks = state.blocks.add(1);
      const isActive = isLogged.and(next.residual2.gt(state.goal2));
      moves.push(select(isActive, move, standStill));
      state = select(isActive, next, { ...state, residual2: zero });
    }

    STATE.forEach((name, index) => states.set(place(index), state[name]));
    weightsAfter(moves).forEach(({ inX, inP }, index) =>
      weights.store(shift.mul(WEIGHTS).add(index), [inX.to(weights.precision), inP.to(weights.precision)]),
    );
  },
});

const absorbBlock = kernel({
  name: 'multiShiftAbsorb',
  parameters: {
    array: writes(packets),
    stride: integer(),
    first: integer(),
    count: integer(),
    residuals: list(reads(packets)),
    weights: reads(reals(2)),
  },
  // Only the device knows which solutions still move, so `finish` adds those.
  cost: ({ residuals }) => packetCost(0, residuals),
  unchargedWork: 4 * WEIGHTS * PACKET_REALS,
  body(item, { array, stride, first, count, residuals, weights }) {
    const block = residuals.map((r) => Packet.of(r.load(item), 'real'));
    forRange({ below: count }, (member) => {
      const weightsOf = (index: number) =>
        weights.load(first.add(member).mul(WEIGHTS).add(index)) as [Real, Real];
      // The first residual has no weight in x only if the shift has stopped.
      const [firstStep] = weightsOf(1);
      when(firstStep.ne(0), () => {
        const xAt = member.mul(2).mul(stride).add(item);
        const pAt = xAt.add(stride);
        const old = Packet.of(array.load(pAt), 'real');
        let x = Packet.of(
          old.reals.map((value) => value.like(0)),
          'real',
        );
        let p = x;
        [old, ...block].forEach((vector, index) => {
          const [inX, inP] = weightsOf(index);
          [x, p] = [x.plus(inX, vector), p.plus(inP, vector)];
        });
        array.store(xAt, Packet.of(array.load(xAt), 'real').plus(firstStep.like(1), x).reals);
        array.store(pAt, p.reals);
      });
    });
  },
});

const copyOut = kernel({
  name: 'multiShiftCopyOut',
  parameters: { x: writes(packets), array: reads(packets), start: integer() },
  cost: ({ x, array }) => packetCost(0, [x, array]),
  body(item, { x, array, start }) {
    x.store(
      item,
      array.load(start.add(item)).map((value) => value.to(x.precision)),
    );
  },
});

/** x and p of `count` shifts in turn, from shift `first` on. */
interface Shelf {
  array: Vector;
  first: number;
  count: number;
}

/** What conjugate gradients leave on the device. */
export interface CgLog {
  /** α and β of each iteration. */
  steps: DeviceArray<'f64'>;
  stepCount: DeviceArray<'f64'>;
}

export class ShiftedSolutions {
  private readonly shelves: Shelf[] = [];
  /** In packets. */
  private readonly stride: number;
  private readonly states: DeviceArray<'f64'>;
  private readonly weights: Vector;

  constructor(
    private readonly space: Space,
    precision: Precision,
    private readonly capacity: number,
  ) {
    const { device } = space;
    const type = REAL_TYPE[precision];
    const { stride, vectorsPerArray } = endToEnd(space, precision);
    const perShelf = Math.max(1, Math.floor(vectorsPerArray / 2));
    this.stride = stride;
    for (let first = 0; first < capacity; first += perShelf) {
      const count = Math.min(perShelf, capacity - first);
      this.shelves.push({ array: device.array(type, 2 * count * stride * PACKET_REALS), first, count });
    }
    this.states = device.array('f64', capacity * STATE.length);
    this.weights = device.array(type, capacity * 2 * WEIGHTS);
  }

  /** Sets every x to zero. Each will stop at its own relative residual. */
  start(systems: readonly { delta: number; tolerance: number }[]): void {
    if (systems.length > this.capacity)
      throw new RangeError(`${systems.length} shifts were given to a solver made for ${this.capacity}`);
    const states = systems.flatMap(({ delta, tolerance }) => {
      const state: State<number> = {
        delta,
        goal2: tolerance ** 2,
        residual2: 1,
        t: 0,
        q: 1,
        zeta: 1,
        blocks: 0,
      };
      return STATE.map((name) => state[name]);
    });
    this.states.clear();
    this.states.write(states);
    for (const { array } of this.shelves) array.clear();
  }

  /** Takes in the iterations since the last call, which are a whole block unless they are the last. It can be recorded. */
  absorb(residuals: readonly Vector[], log: CgLog): void {
    const { states, weights, stride } = this;
    const { device, length } = this.space;
    device.launch(findWeights, this.capacity, { weights, states, ...log });
    for (const shelf of this.shelves) {
      device.launch(absorbBlock, Math.ceil(length / PACKET_REALS), { ...shelf, stride, residuals, weights });
    }
  }

  /** Takes in the last iterations, and meanwhile adds the passes over x and p since `start` to the timing breakdown. */
  async finish(residuals: readonly Vector[], log: CgLog): Promise<void> {
    const states = await this.states.readWhile(() => this.absorb(residuals, log));
    const column = (name: keyof State<number>) => states.filter((_, k) => STATE[k % STATE.length] === name);
    const stillMoving = column('residual2').filter((residual2) => residual2 > 0).length;
    const moved = this.space.length * column('blocks').reduce((sum, count) => sum + count, stillMoving);
    this.space.device.timings.charge({
      flops: 4 * WEIGHTS * moved,
      bytes: 4 * this.weights.elementBytes * moved,
    });
  }

  /** In either precision. */
  copyTo(x: Vector, index: number): void {
    const { array, first } = this.shelves.findLast((shelf) => shelf.first <= index) as Shelf;
    x.device.launch(copyOut, packetsIn(x), { x, array, start: 2 * (index - first) * this.stride });
  }
}

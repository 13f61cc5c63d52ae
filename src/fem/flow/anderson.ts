/**
 * Anderson's acceleration of the iteration x ← x + f(x). From the last few iterates xⱼ and changes fⱼ, with k the newest,
 *
 *   x ← (xₖ + fₖ) − Σ γⱼ ((xₖ + fₖ) − (xⱼ + fⱼ)),   where γ minimises |fₖ − Σ γⱼ (fₖ − fⱼ)|.
 *
 * The norm is that of the velocity.
 */
import { truncatedInverse } from '../../linalg/small-inverse.js';
import { axpby, setScaled } from '../../linalg/vectors.js';
import { dot } from '../mesh/vectors.js';
import type { FlowModel } from './model.js';
import { type State, velocityProduct } from './state.js';

/** The iterates that are mixed. */
export const ANDERSON_WINDOW = 11;

/** Differences whose angle to the span of the others has a squared sine below this are left out. */
const DEPENDENT = 1e-10;

/** γ, from the products fᵢ·fⱼ with the newest change first. */
function mixingWeights(products: readonly (readonly number[])[]): number[] {
  const product = (i: number, j: number) => products[Math.max(i, j)]?.[Math.min(i, j)] ?? 0;
  const older = products.slice(1).map((_, index) => index + 1);
  const gram = (i: number, j: number) => product(0, 0) - product(0, i) - product(0, j) + product(i, j);
  const scale = (i: number) => (gram(i, i) > 0 ? 1 / Math.sqrt(gram(i, i)) : 0);

  const normal = older.map((i) => older.map((j) => scale(i) * gram(i, j) * scale(j)));
  const overlaps = older.map((i) => scale(i) * (product(0, 0) - product(0, i)));
  return truncatedInverse(normal, DEPENDENT).map((row, index) => scale(index + 1) * dot(row, overlaps));
}

interface Turn {
  /** f */
  change: State;
  /** x + f */
  image: State;
}

export class Anderson {
  /** A ring, by step. A step overwrites only what it does not need, so it can be repeated. */
  private readonly turns: Turn[];

  /** fᵢ·fⱼ for j = i, i + 1, …, by i. What a restored run lacks is worked out again, to the same bits. */
  private readonly products = new Map<number, number[]>();

  constructor(private readonly model: FlowModel) {
    this.turns = Array.from({ length: ANDERSON_WINDOW }, () => ({
      change: model.newState(),
      image: model.newState(),
    }));
  }

  get arrays(): State[] {
    return this.turns.flatMap(({ change, image }) => [change, image]);
  }

  private turn(step: number): Turn {
    return this.turns[step % ANDERSON_WINDOW] as Turn;
  }

  /** Of one step's change with those up to the newest, which comes first. */
  private async productsFrom(older: number, newest: number): Promise<number[]> {
    const known = this.products.get(older) ?? [];
    this.products.set(older, known);
    for (let step = older + known.length; step <= newest; step++) {
      known.push(
        await velocityProduct(this.turn(older).change, this.turn(step).change, this.model.mesh.dimension),
      );
    }
    return known.toReversed();
  }

  /** Steps are counted from 1. */
  async extrapolate(next: State, step: number, x: State, change: State): Promise<void> {
    const newest = this.turn(step);
    newest.change.copyFrom(change);
    newest.image.copyFrom(x);
    axpby(1, change, 1, newest.image);

    const window = Array.from({ length: Math.min(step, ANDERSON_WINDOW) }, (_, age) => step - age);
    this.products.delete(step - ANDERSON_WINDOW);
    const products = [];
    for (const older of window) products.push(await this.productsFrom(older, step));

    const gammas = mixingWeights(products);
    setScaled(next, 1 - gammas.reduce((sum, gamma) => sum + gamma, 0), newest.image);
    gammas.forEach((gamma, index) => axpby(gamma, this.turn(step - index - 1).image, 1, next));
  }
}

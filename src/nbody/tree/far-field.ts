/**
 * The field of the cells that are far from a group beside its size, as a Taylor series about its middle: to third order
 * in the potential, and second in the force. A cell is added once for the whole group, by the thread that tested it.
 */
import { Real, variable, workgroupReduce } from '../../compute/language/index.js';
import { DOUBLE_FACTORIALS, type Law, separationOf, sharesOf } from '../gravity/law.js';
import type { Multipole } from '../gravity/targets.js';
import { Vector } from '../vector.js';

type Axis = 0 | 1 | 2;
const AXES = [0, 1, 2] as const;

/** The entries of a symmetric tensor that differ are those whose indices ascend. */
const PAIRS = AXES.flatMap((i) => AXES.slice(i).map((j) => [i, j] as const));
const TRIPLES = PAIRS.flatMap(([i, j]) => AXES.slice(j).map((k) => [i, j, k] as const));

function entryOf(tensor: readonly Real[], all: readonly (readonly Axis[])[], indices: Axis[]): Real {
  const wanted = indices.toSorted().join();
  return tensor[all.findIndex((some) => some.join() === wanted)] as Real;
}

const delta = (i: Axis, j: Axis) => Number(i === j);

/** At the middle. Derivatives are by the offset over the group's radius, which keeps them in the range of f32. */
interface Series {
  potential: Real;
  acceleration: Vector;
  slopes: Real[];
  curvatures: Real[];
}

export class FarField {
  private readonly series: ReturnType<typeof variable<Series>>;
  private readonly radius: Real;

  constructor(
    private readonly law: Law,
    private readonly middle: Vector,
    radius: Real,
  ) {
    const zero = Real.of(law.precision, 0);
    this.radius = radius.max(1e-30);
    this.series = variable({
      potential: zero,
      acceleration: Vector.zero(law.precision),
      slopes: PAIRS.map(() => zero),
      curvatures: TRIPLES.map(() => zero),
    });
  }

  /**
   * With w the inverse of the softened distance, n = w d, q = w² Qn, T the trace of Q, hₖ = w⁻²ᵏ⁻¹ gₖ, and
   * Aₖ = M hₖ − w² T hₖ₊₁ + nq hₖ₊₂:
   *   φ = −w A₀,   aᵢ = w² (A₁ nᵢ − 2 h₂ qᵢ),
   *   ∂ⱼaᵢ = w³ [A₂ nᵢnⱼ − A₁ δᵢⱼ − 2 h₃ (nᵢqⱼ + qᵢnⱼ) + 2 h₂ w² Qᵢⱼ],
   *   ∂ₖ∂ⱼaᵢ = w⁴ M [h₃ nᵢnⱼnₖ − h₂ (δᵢⱼnₖ + δᵢₖnⱼ + δⱼₖnᵢ)], where the quadrupole's part is left out.
   */
  add({ position, mass, moments, trace, softening }: Multipole): void {
    const d = position.sub(this.middle);
    const { inverseDistance: w, share } = sharesOf(this.law, separationOf(this.law, d, softening));
    const h = (k: number) => share(k).mul(DOUBLE_FACTORIALS[k] as number);
    const [w2, ratio] = [w.mul(w), w.mul(this.radius)];
    const direction = d.times(w);
    const pulled = Vector.from((axis) => moments[axis].dot(direction)).times(w2);
    const [n, q] = [direction.components, pulled.components];
    const [nq, lessTrace] = [direction.dot(pulled), trace.mul(w2).neg()];
    const A = (k: number) => nq.fma(h(k + 2), lessTrace.fma(h(k + 1), mass.mul(h(k))));

    const steepness = w2.mul(ratio);
    const [radial, isotropic] = [A(2).mul(steepness), A(1).mul(steepness).neg()];
    const [mixed, quadrupole] = [h(3).mul(-2).mul(steepness), h(2).mul(2).mul(w2).mul(steepness)];
    const withSlope = (sum: Real, [i, j]: readonly [Axis, Axis]) => {
      const alongI = n[i].fma(n[j].fma(radial, q[j].mul(mixed)), isotropic.fma(delta(i, j), sum));
      return moments[i].components[j].fma(quadrupole, q[i].mul(mixed).fma(n[j], alongI));
    };

    const bending = mass.mul(steepness).mul(ratio);
    const [cubic, linear] = [h(3).mul(bending), h(2).mul(bending).neg()];
    const withCurvature = (sum: Real, [i, j, k]: readonly [Axis, Axis, Axis]) => {
      const crossed = n[i].fma(delta(j, k), n[j].fma(delta(i, k), n[k].mul(delta(i, j))));
      return n[i].mul(n[j]).fma(n[k].mul(cubic), crossed.fma(linear, sum));
    };

    const pull = direction.fma(A(1), pulled.times(h(2).mul(-2)));
    this.series.update(({ potential, acceleration, slopes, curvatures }) => ({
      potential: A(0).fma(w.neg(), potential),
      acceleration: pull.fma(w2, acceleration),
      slopes: PAIRS.map((pair, entry) => withSlope(slopes[entry] as Real, pair)),
      curvatures: TRIPLES.map((triple, entry) => withCurvature(curvatures[entry] as Real, triple)),
    }));
  }

  /** Sums the threads' series, and gives the acceleration and the potential at any position. */
  complete(): (position: Vector) => [Vector, Real] {
    const total = (part: Real) => workgroupReduce(part, (a, b) => a.add(b));
    const own = this.series.get();
    const [potential, acceleration] = [total(own.potential), own.acceleration.map(total)];
    const [slopes, curvatures] = [own.slopes.map(total), own.curvatures.map(total)];
    const inverseRadius = this.radius.like(1).div(this.radius);

    return (position) => {
      const offset = position.sub(this.middle);
      const x = offset.times(inverseRadius);
      const alongX = (entry: (axis: Axis) => Real) => Vector.from(entry).dot(x);
      const first = Vector.from((i) => alongX((j) => entryOf(slopes, PAIRS, [i, j])));
      const second = Vector.from((i) =>
        alongX((j) => alongX((k) => entryOf(curvatures, TRIPLES, [i, j, k]))),
      );
      const meanPull = second.fma(1 / 6, first.fma(1 / 2, acceleration));
      return [second.fma(1 / 2, first.add(acceleration)), potential.sub(meanPull.dot(offset))];
    };
  }
}

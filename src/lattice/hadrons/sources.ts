/**
 * The sources of a propagator, each on one time slice and in one spin and colour:
 *
 *   point     1 at one site
 *   smeared   that point, smeared covariantly
 *   gaussian  exp(−x²/r²) in Coulomb gauge, where x is the shortest way to the point
 *   wall      1 in Coulomb gauge
 *
 * For a staggered quark the last two fill only the sites whose spatial coordinates are all even. The links are never
 * gauge-fixed: if g(x) takes them to Coulomb gauge, the source is multiplied by g†(x), which is all that a
 * gauge-invariant sink can see.
 */
import { constant, integer, kernel, optional, reads, real, struct, writes } from '../../compute/kernel.js';
import { Bool, Complex, type Int, Real, select } from '../../compute/language/index.js';
import { CoulombGauge, rotationIndex } from '../gauge/coulomb.js';
import { linkField } from '../gauge/field.js';
import { EVEN, type Geometry, geometryParameter, ODD, type Site, TIME } from '../geometry.js';
import { ColourVector } from '../su3.js';
import { COLOUR_VECTOR_BYTES, halfField, type QuarkField } from './quark-field.js';
import { smearerOf, type Smearing } from './smearing.js';

export type Position = readonly [x: number, y: number, z: number, t: number];

export type SourceShape =
  { shape: 'point' | 'wall' } | { shape: 'gaussian'; radius: number } | ({ shape: 'smeared' } & Smearing);

const SPACE = [0, 1, 2] as const;

export function isOnEvenCorner(x: Site): Bool {
  return SPACE.reduce((all, k) => all.and(x.coordinate(k).and(1).eq(0)), Bool.of(true));
}

function squaredDistance(geometry: Geometry, x: Site, centre: readonly [Int, Int, Int]): Int {
  const squares = SPACE.map((k) => {
    const direct = x.coordinate(k).max(centre[k]).sub(x.coordinate(k).min(centre[k]));
    const shortest = direct.min(direct.like(geometry.global[k]).sub(direct));
    return shortest.mul(shortest);
  });
  return squares.reduce((sum, square) => sum.add(square));
}

const placeSource = kernel({
  name: 'placeSource',
  parameters: {
    geometry: geometryParameter,
    field: halfField(writes),
    spins: constant<number>(),
    parity: integer(),
    centre: struct({ x: integer(), y: integer(), z: integer(), t: integer() }),
    spin: integer(),
    colour: integer(),
    /** Without it the source is a point. */
    spread: optional(struct({ falloff: real(), rotations: reads(linkField) })),
  },
  cost: ({ spins }) => ({ flops: 0, bytes: spins * COLOUR_VECTOR_BYTES }),
  body(item, { geometry, field, spins, parity, centre, spin, colour, spread }) {
    const x = geometry.site(parity, item);
    const distance2 = squaredDistance(geometry, x, [centre.x, centre.y, centre.z]);
    const indicator = (condition: Bool) => select(condition, Real.of('double', 1), Real.of('double', 0));
    const onSlice = x.coordinate(TIME).eq(centre.t);
    const unit = ColourVector.of((a) => new Complex(indicator(onSlice.and(colour.eq(a)))));

    const spreadOut = ({ falloff, rotations }: NonNullable<typeof spread>) => {
      const profile = falloff.mul(distance2.toReal('double')).neg().exp();
      const weight = spins === 1 ? profile.mul(indicator(isOnEvenCorner(x))) : profile;
      return rotations.at(rotationIndex(geometry, x)).adjoint().apply(unit).scale(weight);
    };
    const vector = spread ? spreadOut(spread) : unit.scale(indicator(distance2.eq(0)));
    field.set(
      item,
      Array.from({ length: spins }, (_, alpha) => vector.scale(indicator(spin.eq(alpha)))),
    );
  },
});

export class Source {
  private readonly coulomb: CoulombGauge | undefined;
  private readonly smear: ((slice: number) => void) | undefined;

  /** Columns are written to `field`, with `spare` as workspace. */
  constructor(
    private readonly shape: SourceShape,
    private readonly field: QuarkField,
    spare: QuarkField,
  ) {
    const needsGauge = shape.shape === 'gaussian' || shape.shape === 'wall';
    this.coulomb = needsGauge ? new CoulombGauge(field.gauge) : undefined;
    this.smear = shape.shape === 'smeared' ? smearerOf(field, spare, shape) : undefined;
  }

  /** Gives the function that writes one column of the source at this position. */
  async at([x, y, z, t]: Position): Promise<(spin: number, colour: number) => void> {
    const { shape, field, coulomb, smear } = this;
    const { spins, gauge } = field;
    const { device, geometry } = gauge;
    await coulomb?.fix(t);
    const falloff = shape.shape === 'gaussian' ? shape.radius ** -2 : 0;
    const spread = coulomb && { falloff, rotations: coulomb.rotations };

    return (spin, colour) => {
      const column = { geometry, spins, centre: { x, y, z, t }, spin, colour, spread };
      for (const parity of [EVEN, ODD] as const)
        device.launch(placeSource, geometry.halfVolume, { ...column, field: field.half(parity), parity });
      smear?.(t);
    };
  }
}

/**
 * The clover term's two 6×6 blocks at a site, one for each chirality, with rows numbered 3 · spin + colour.
 * Write F_μν = i f_μν, B = (f_yz, f_xz, f_xy) and E = (f_tx, f_yt, f_tz). In the basis of spinor.ts,
 *
 *   Σ_{μ<ν} γ_μ γ_ν F_μν = σ·(B ± E)   where γ5 = ±1.
 */
import type { FieldView } from '../../../compute/field.js';
import { WITH_OWN_STEP } from '../../../compute/fixed-point.js';
import {
  Bool,
  choose,
  Complex,
  type Index,
  type Int,
  type Real,
  select,
  uint,
} from '../../../compute/language/index.js';
import type { Geometry, Site } from '../../geometry.js';
import { ColourVector } from '../../su3.js';
import { eachSpin, type HalfSpinor } from '../spinor.js';
import { type Entries, Hermitian, hermitianField } from './hermitian.js';

export const BLOCK_SIZE = 6;
export const blockField = hermitianField(BLOCK_SIZE, WITH_OWN_STEP);
export const CLOVER_REALS = 2 * blockField.reals;

/** The count that the field has agreed on, for multiplying a spinor by both blocks. */
export const CLOVER_FLOPS = 504;

/** A field of blocks holds one parity: all the blocks with γ5 = 1, which is chirality 0, and then the others. */
export function blockIndex(geometry: Geometry, chirality: Index, index: Int): Int {
  return uint(chirality).mul(geometry.halfVolume).add(index);
}

/** The directions of B and then of E. */
const PLANES = [
  [1, 2],
  [0, 2],
  [0, 1],
  [3, 0],
  [1, 3],
  [3, 2],
] as const;
export const PLANE_COUNT = PLANES.length;

export function directionsOf(plane: Int): [mu: Int, nu: Int] {
  return choose<[Int, Int]>(
    plane,
    PLANES.map(([mu, nu]) => [uint(mu), uint(nu)]),
  );
}

/** The plane of two different directions, and whether it has them in the other order. */
export function planeOf(mu: Int, nu: Int): { plane: Int; isReversed: Bool } {
  const matches = ([first, second]: readonly [number, number]) => mu.eq(first).and(nu.eq(second));
  return PLANES.reduce(
    (found, [first, second], plane) => {
      const isReversed = matches([second, first]);
      return select(isReversed.or(matches([first, second])), { plane: uint(plane), isReversed }, found);
    },
    { plane: uint(0), isReversed: Bool.of(false) },
  );
}

/** A Hermitian colour matrix for each plane at each site. */
export const planeField = hermitianField(3);
export const PLANE_REALS = PLANE_COUNT * planeField.reals;

export function planeIndex(x: Site, plane: Index): Int {
  return x.slot(PLANE_COUNT, plane);
}

/** The x, y and z components of a vector of colour matrices. */
export type Triplet = readonly [Hermitian, Hermitian, Hermitian];

export function eachAxis(component: (axis: 0 | 1 | 2) => Hermitian): Triplet {
  return [component(0), component(1), component(2)];
}

/** B + γ5 E */
export function chiralField(f: FieldView<Hermitian>, x: Site, gamma5: Real): Triplet {
  const inPlane = (plane: number) => f.at(planeIndex(x, plane));
  return eachAxis((axis) => inPlane(axis).plus(gamma5, inPlane(3 + axis)));
}

/** diagonal + σ·K */
export function pauliSum(diagonal: Real, [Kx, Ky, Kz]: Triplet): Hermitian {
  return Hermitian.of(BLOCK_SIZE, (row, column) => {
    const [a, b] = [row % 3, column % 3];
    if (row < 3 && column >= 3) return Kx.at(a, b).sub(Ky.at(a, b).timesI());
    const entry = row < 3 ? Kz.at(a, b) : Kz.at(a, b).neg();
    return a === b ? entry.add(new Complex(diagonal)) : entry;
  });
}

/** The w for which tr[(σ·K) W] = tr K·w: the traces over spin of σW. */
export function pauliTraces(W: Hermitian): Triplet {
  return [
    Hermitian.of(3, (a, b) => W.at(a, 3 + b).add(W.at(3 + a, b))),
    Hermitian.of(3, (a, b) =>
      W.at(a, 3 + b)
        .sub(W.at(3 + a, b))
        .timesI(),
    ),
    Hermitian.of(3, (a, b) => W.at(a, b).sub(W.at(3 + a, 3 + b))),
  ];
}

export function componentsOf(half: HalfSpinor): Complex[] {
  return half.flatMap((vector) => vector.entries);
}

/** A h */
export function applyBlock(A: Entries, half: HalfSpinor): HalfSpinor {
  const components = componentsOf(half);
  const zero = new Complex(half[0].entries[0].re.like(0));
  return eachSpin((spin) =>
    ColourVector.of((a) => components.reduce((sum, h, column) => A(3 * spin + a, column).fma(h, sum), zero)),
  );
}

/**
 * Rectangular Wilson loops W(R, T), of length R along an axis in space and T in time, as means of Re tr/3.
 * The straight line S_R(x) of R links is carried through time by the links at its ends,
 *
 *   M₀ = S_R(x),   M_T = U_t†(x + (T − 1) t̂) M_{T−1} U_t(x + R î + (T − 1) t̂),   W = tr M_T S_R†(x + T t̂),
 *
 * so that each loop costs two products, however large it is. On a split lattice the lines travel with their heads
 * (relay.ts), and take along N, the links in time at their tails.
 */
import { integer, kernel, optional, reads, type RealArray, reals, writes } from '../../compute/kernel.js';
import { Bool, Real, variable, when } from '../../compute/language/index.js';
import { conclusion, reduction } from '../../compute/reduce.js';
import { volumeOf } from '../extents.js';
import { geometryParameter, TIME } from '../geometry.js';
import { MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';
import { lineRelay } from './relay.js';

/** The kernels have an item for every link, and those in time do nothing. */
const SPATIAL_SHARE = 3 / 4;

const parameters = {
  geometry: geometryParameter,
  U: reads(linkField),
  M: writes(linkField),
  R: integer(),
};

/** Makes S_R and M₀ from S_{R−1}. */
const lengthenLines = kernel({
  name: 'lengthenLines',
  parameters: { ...parameters, S: writes(linkField) },
  cost: () => ({ flops: SPATIAL_SHARE * MATRIX_PRODUCT_FLOPS, bytes: SPATIAL_SHARE * 4 * LINK_BYTES }),
  body(item, { geometry, U, S, M, R }) {
    const { x, mu: i } = geometry.linkOfItem(item);
    when(i.ne(TIME), () => {
      const line = variable(U.at(x.moved(i, R.sub(1)).link(i)));
      when(R.gt(1), () => line.update((last) => S.at(x.link(i)).mul(last)));
      S.set(x.link(i), line.get());
      M.set(x.link(i), line.get());
    });
  },
});

const copyTails = kernel({
  name: 'copyTails',
  parameters: { geometry: geometryParameter, U: reads(linkField), N: writes(linkField) },
  cost: () => ({ flops: 0, bytes: (1 + 1 / 4) * LINK_BYTES }),
  body(item, { geometry, U, N }) {
    const { x, mu: i } = geometry.linkOfItem(item);
    N.set(x.link(i), U.at(x.link(TIME)));
  },
});

/** Makes M_T from M_{T−1}, and sums Re W over the loops that keep the margin. */
const closeLoops = reduction({
  name: 'wilsonLoops',
  terms: 1,
  parameters: {
    ...parameters,
    S: reads(linkField),
    N: optional(reads(linkField)),
    T: integer(),
    margin: integer(),
  },
  cost: () => ({
    flops: SPATIAL_SHARE * (2 * MATRIX_PRODUCT_FLOPS + 36),
    bytes: (SPATIAL_SHARE * 3 + 1 / 4) * LINK_BYTES,
  }),
  body(item, { geometry, U, S, M, N, R, T, margin }) {
    const { x, mu: i } = geometry.linkOfItem(item);
    const y = x.moved(TIME, T.sub(1));
    const top = y.coordinate(TIME).add(1);
    const fits =
      geometry.boundary === 'periodic'
        ? Bool.of(true)
        : top.ge(margin.add(T)).and(top.add(margin).lt(geometry.global[TIME]));
    const loop = variable(Real.of('double', 0));
    when(i.ne(TIME).and(fits), () => {
      const near = N ? N.at(y.link(i)) : U.at(y.link(TIME));
      const far = U.at(y.moved(i, R).link(TIME));
      const carried = near
        .adjoint()
        .mul(M.at(x.link(i)))
        .mul(far);
      M.set(x.link(i), carried);
      loop.set(carried.traceWith(S.at(y.plus(TIME).link(i)).adjoint()).re);
    });
    return [loop.get()];
  },
});

const keepSum = conclusion({
  name: 'keepLoopSum',
  terms: 1,
  parameters: { sums: writes(reals()), T: integer() },
  body: ([sum], { sums, T }) => sums.set(T.sub(1), sum as Real),
});

export interface LoopSizes {
  maxR: number;
  maxT: number;
  /** On a lattice with boundaries, the slices at each end that no loop touches. */
  margin: number;
}

/** Allocates, and gives the function that measures: W(R, T) is at [R − 1][T], and W(R, 0) = 1. */
export function loopAverages(
  gauge: GaugeField,
  { maxR, maxT, margin }: LoopSizes,
): () => Promise<number[][]> {
  const { device, geometry, links: U } = gauge;
  const lines = (): RealArray => linkField.allocate(device, 'double', geometry.links);
  const relays = new Map(geometry.split.map((direction) => [direction, lineRelay(gauge, direction)]));
  const inSpace = [...relays].filter(([direction]) => direction !== TIME).map(([, relay]) => relay);
  const [straight, M, N] = [gauge.another(), lines(), inSpace.length > 0 ? lines() : undefined];
  const sums = device.array('f64', maxT);

  function loopsOfHeight(T: number): number {
    const [nx, ny, nz, nt] = geometry.global;
    return 3 * volumeOf([nx, ny, nz, geometry.boundary === 'periodic' ? nt : nt - 2 * margin - T]);
  }

  function lengthen(R: number): void {
    straight.change((S) => {
      device.launch(lengthenLines, geometry.links, { geometry, U, S, M, R });
      for (const relay of inSpace) for (const field of [S, M, N as RealArray]) relay(field, R);
    });
  }

  function close(R: number, T: number): void {
    const fields = { geometry, U, S: straight.links, M, N };
    closeLoops.launch(device, geometry.links, { ...fields, R, T, margin }, keepSum, { sums, T });
    relays.get(TIME)?.(M, T);
  }

  return async () => {
    const loops = [];
    if (N) device.launch(copyTails, geometry.links, { geometry, U, N });
    for (let R = 1; R <= maxR; R++) {
      lengthen(R);
      for (let T = 1; T <= maxT; T++) close(R, T);
      loops.push([1, ...(await sums.read()).map((sum, index) => sum / (3 * loopsOfHeight(index + 1)))]);
    }
    return loops;
  };
}

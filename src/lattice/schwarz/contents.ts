/** The fields of a Wilson quark on their way to the mosaic, and the solution on its way back. */
import { complex } from '../../compute/complex-parameter.js';
import { constant, integer, kernel, optional, reads, real, writes } from '../../compute/kernel.js';
import { choose, Complex, select } from '../../compute/language/index.js';
import { EVEN, geometryParameter, TIME } from '../geometry.js';
import { readsLinks, twoRowField } from '../quarks/links.js';
import { ColourMatrix, ColourVector } from '../su3.js';
import { BLOCK_SIZE, blockField, blockIndex } from '../wilson/clover/blocks.js';
import { Hermitian } from '../wilson/clover/hermitian.js';
import { invertBlock } from '../wilson/clover/inversion.js';
import { inColumn, withSiteAndPart } from '../wilson/columns.js';
import { Spinor, SPINOR_REALS, spinorField } from '../wilson/spinor.js';
import type { BlockLayout } from './layout.js';
import { type Content, spreading } from './spread.js';

/** A link is zero if it leaves its block, or if either of its ends is on a boundary of the lattice. */
export const spreadLinks = spreading({
  name: 'Links',
  reals: twoRowField.reals,
  from: { links: readsLinks() },
  to: { links: writes(twoRowField) },
  read({ links }, { x, part: mu }) {
    const isCut = x.onBoundary.or(mu.eq(TIME).and(x.plus(TIME).onBoundary));
    const twoRows = links.at(x.link(mu)).reals.slice(0, twoRowField.reals);
    return twoRows.map((value) => select(isCut, value.like(0), value));
  },
  write({ links }, { layout, X, part: mu }, values) {
    const isKept = layout.keepsLink(X, mu);
    const rows = values.map((value) => select(isKept, value, value.like(0)));
    links.set(
      X.link(mu),
      ColourMatrix.fromTwoRows(ColourVector.fromReals(rows, 0), ColourVector.fromReals(rows, 1)),
    );
  },
});

const cloverSource = { blocks: reads(blockField) };

const ofClover: Pick<Content<typeof cloverSource, never>, 'reals' | 'from' | 'read'> = {
  reals: blockField.reals,
  from: cloverSource,
  read: ({ blocks }, { domain, x, part }) => blocks.at(blockIndex(domain, part, x.index)).reals,
};

export const spreadClover = spreading({
  ...ofClover,
  name: 'Clover',
  to: { blocks: writes(blockField) },
  write({ blocks }, { layout, X, part }, values) {
    blocks.set(blockIndex(layout.mosaic, part, X.index), new Hermitian(values));
  },
});

/** From T to G + iN = (T + Re z + iγ5 Im z)⁻¹. */
export const spreadInverseClover = spreading({
  ...ofClover,
  name: 'InverseClover',
  to: { z: complex(), G: writes(blockField), N: optional(writes(blockField)) },
  write({ z, G, N }, { layout, X, c, part: chirality }, values) {
    const T = new Hermitian(values).to('double');
    const diagonal = select(layout.isUsed(c), select(chirality.eq(0), z, z.conj()), Complex.of('double', 1));
    const { inverse } = invertBlock((a, b) => (a === b ? T.at(a, a).add(diagonal) : T.at(a, b)));
    const index = blockIndex(layout.mosaic, chirality, X.index);
    G.set(index, Hermitian.realPart(BLOCK_SIZE, inverse));
    N?.set(index, Hermitian.imaginaryPart(BLOCK_SIZE, inverse));
  },
});

/**
 * Two rows cannot hold −U. So where an overlap reaches round the end of time, it is the field there that takes the
 * sign of an antiperiodic boundary: `before` and `after` are the signs beyond the domain's two ends.
 */
export const spreadSpinors = spreading({
  name: 'Spinors',
  reals: SPINOR_REALS,
  from: { field: reads(spinorField) },
  to: { field: writes(spinorField), before: real('single'), after: real('single') },
  read: ({ field }, { domain, x, part }) => field.at(inColumn(domain, part, x.index)).reals,
  write({ field, before, after }, { layout, X, c, part }, values) {
    const sign = choose(layout.sideOf(c[TIME], TIME), [before.like(1), before, after]);
    const signed = values.map((value) => value.mul(sign));
    field.set(inColumn(layout.mosaic, part, X.index), Spinor.fromReals(signed));
  },
});

/** Takes each even site from its own block, and drops the overlaps. */
export const restrictSpinors = kernel({
  name: 'restrictSpinors',
  parameters: {
    domain: geometryParameter,
    layout: constant<BlockLayout>(),
    columns: integer(),
    result: writes(spinorField),
    source: reads(spinorField),
  },
  cost: ({ result, source }) => ({
    flops: 0,
    bytes: SPINOR_REALS * (result.elementBytes + source.elementBytes),
  }),
  body(item, { domain, layout, columns, result, source }) {
    withSiteAndPart(domain, item, columns, (index, column) => {
      const X = layout.home(domain.site(EVEN, index));
      result.set(inColumn(domain, column, index), source.at(inColumn(layout.mosaic, column, X.index)));
    });
  },
});

/** A⁻¹ on both parities of the mosaic, where A is the part of the Wilson operator that stays on a site. */
import type { RealArray } from '../../compute/kernel.js';
import { EVEN, ODD } from '../geometry.js';
import { blockField } from '../wilson/clover/blocks.js';
import type { SiteMatrix } from '../wilson/site-matrix.js';
import { spreadClover, spreadInverseClover } from './contents.js';
import type { Mosaic } from './spread.js';

const CHIRALITIES = 2;

/** As the even-odd operator holds them. */
export interface SiteMatrices {
  even: SiteMatrix;
  oddInverse: SiteMatrix;
}

export interface SiteInverses {
  /** Must come before a solve with these matrices. */
  load(A: SiteMatrices): void;
  of(A: SiteMatrices): { even: SiteMatrix; odd: SiteMatrix };
}

/** With no clover term. A boundary's weight is left out, which only makes the preconditioner less exact. */
const SCALAR_INVERSES: SiteInverses = {
  load: () => undefined,
  of({ even, oddInverse }) {
    const { re, im } = present(even.scalar).bulk;
    const inverse = { re: re / (re * re + im * im), im: -im / (re * re + im * im) };
    return { even: { scalar: { bulk: inverse, edge: inverse }, blocks: undefined }, odd: oddInverse };
  },
};

function present<T>(part: T | undefined): T {
  if (part === undefined) throw new TypeError('a site matrix lacks a part that its quark should give it');
  return part;
}

function cloverInverses(mosaic: Mosaic, isTwisted: boolean): SiteInverses {
  const { device, fringe, storage } = mosaic;
  const blocks = () => blockField.allocate(device, storage, CHIRALITIES * fringe.layout.mosaic.halfVolume);
  const inverse = () => ({ G: blocks(), N: isTwisted ? blocks() : undefined });
  const [onEven, onOdd] = [inverse(), inverse()];
  const invert = spreadInverseClover(mosaic, CHIRALITIES);
  const copy = spreadClover(mosaic, CHIRALITIES);
  const matrix = ({ G, N }: { G: RealArray; N: RealArray | undefined }, sign = 1): SiteMatrix => ({
    scalar: undefined,
    blocks: { hermitian: G, skew: N && { field: N, sign } },
  });

  return {
    load({ even, oddInverse }) {
      invert(EVEN, { blocks: present(even.blocks).hermitian }, { z: present(even.scalar).bulk, ...onEven });
      const { hermitian, skew } = present(oddInverse.blocks);
      copy(ODD, { blocks: hermitian }, { blocks: onOdd.G });
      if (skew) copy(ODD, { blocks: skew.field }, { blocks: present(onOdd.N) });
    },
    of: ({ oddInverse }) => ({ even: matrix(onEven), odd: matrix(onOdd, oddInverse.blocks?.skew?.sign) }),
  };
}

/** For matrices with the same parts as `like`. */
export function siteInverses(mosaic: Mosaic, like: SiteMatrices): SiteInverses {
  const { blocks } = like.oddInverse;
  return blocks ? cloverInverses(mosaic, blocks.skew !== undefined) : SCALAR_INVERSES;
}

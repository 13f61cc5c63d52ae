/** SU(3) matrices on the host, as 18 numbers at an offset into a flat array. */
import { NUMBERS_PER_LINK } from './configuration.js';

const ROW = 6;

/** Writes the complex conjugate of the cross product of a link's first two rows, which is its third. */
function thirdRow(links: Float64Array, link: number, out: Float64Array, at: number): void {
  for (let column = 0; column < 3; column++) {
    const j = link + 2 * ((column + 1) % 3);
    const k = link + 2 * ((column + 2) % 3);
    const ajRe = links[j] as number;
    const ajIm = links[j + 1] as number;
    const akRe = links[k] as number;
    const akIm = links[k + 1] as number;
    const bjRe = links[j + ROW] as number;
    const bjIm = links[j + ROW + 1] as number;
    const bkRe = links[k + ROW] as number;
    const bkIm = links[k + ROW + 1] as number;
    out[at + 2 * column] = ajRe * bkRe - ajIm * bkIm - (akRe * bjRe - akIm * bjIm);
    out[at + 2 * column + 1] = akRe * bjIm + akIm * bjRe - (ajRe * bkIm + ajIm * bkRe);
  }
}

/** Whole links from their first two rows. */
export function withThirdRows(twoRows: Float64Array): Float64Array {
  const links = new Float64Array((twoRows.length / 2) * 3);
  for (let from = 0, link = 0; link < links.length; from += 2 * ROW, link += NUMBERS_PER_LINK) {
    for (let i = 0; i < 2 * ROW; i++) links[link + i] = twoRows[from + i] as number;
    thirdRow(links, link, links, link + 2 * ROW);
  }
  return links;
}

const expectedRow = new Float64Array(ROW);

/**
 * Zero exactly when rows a and b are orthonormal and c = (a × b)*, which is to say in SU(3): the Euclidean
 * norm of what those conditions miss by. Not finite if any number is not.
 */
export function distanceFromSu3(links: Float64Array, link: number): number {
  thirdRow(links, link, expectedRow, 0);
  let aa = -1;
  let bb = -1;
  let abRe = 0;
  let abIm = 0;
  let third = 0;
  for (let i = 0; i < ROW; i += 2) {
    const aRe = links[link + i] as number;
    const aIm = links[link + i + 1] as number;
    const bRe = links[link + ROW + i] as number;
    const bIm = links[link + ROW + i + 1] as number;
    const missRe = (links[link + 2 * ROW + i] as number) - (expectedRow[i] as number);
    const missIm = (links[link + 2 * ROW + i + 1] as number) - (expectedRow[i + 1] as number);
    aa += aRe * aRe + aIm * aIm;
    bb += bRe * bRe + bIm * bIm;
    abRe += aRe * bRe + aIm * bIm;
    abIm += aRe * bIm - aIm * bRe;
    third += missRe * missRe + missIm * missIm;
  }
  return Math.sqrt(aa * aa + bb * bb + abRe * abRe + abIm * abIm + third);
}

/** out = UV, for U at `u` in `left` and V at `v` in `right`. */
export function multiply(
  out: Float64Array,
  left: Float64Array,
  u: number,
  right: Float64Array,
  v: number,
): void {
  for (let row = 0; row < NUMBERS_PER_LINK; row += ROW) {
    for (let column = 0; column < ROW; column += 2) {
      let re = 0;
      let im = 0;
      for (let k = 0; k < 3; k++) {
        const uRe = left[u + row + 2 * k] as number;
        const uIm = left[u + row + 2 * k + 1] as number;
        const vRe = right[v + ROW * k + column] as number;
        const vIm = right[v + ROW * k + column + 1] as number;
        re += uRe * vRe - uIm * vIm;
        im += uRe * vIm + uIm * vRe;
      }
      out[row + column] = re;
      out[row + column + 1] = im;
    }
  }
}

/** Re tr UV†. */
export function overlap(u: Float64Array, v: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < NUMBERS_PER_LINK; i++) sum += (u[i] as number) * (v[i] as number);
  return sum;
}

export function realTrace(links: Float64Array, link: number): number {
  return (links[link] as number) + (links[link + ROW + 2] as number) + (links[link + 2 * ROW + 4] as number);
}

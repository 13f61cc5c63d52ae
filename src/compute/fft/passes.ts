/**
 * One pass over a grid for each axis, with a workgroup for each tile. An inverse transform is the conjugate of the
 * forward transform of the conjugate.
 */
import {
  type Arguments,
  constant,
  cooperativeKernel,
  integer,
  reads,
  real,
  reals,
  writes,
} from '../kernel.js';
import { choose, Complex, type Int, select, type Thread, uint } from '../language/index.js';
import type { Plan } from './plan.js';
import { Tile } from './tile.js';

/** The modes kept along z. The others are their conjugates. */
export function keptModes(side: number): number {
  return Math.floor(side / 2) + 1;
}

const GRID = { plan: constant<Plan>(), twiddles: reads(reals(2)), values: writes(reals(2)) };

/** Of one tile, in a pass over `lines` complex lines that reads and writes `elements` complex numbers. */
function tileCost({ plan, values }: Arguments<typeof GRID>, lines: number, elements: number, tiles: number) {
  return { flops: (lines * plan.flops) / tiles, bytes: (4 * elements * values.elementBytes) / tiles };
}

/** The `count` columns along x or y come in runs of `run` that lie side by side. No tile spans two runs. */
export function columnTiles({ columns }: Plan, count: number, run: number): number {
  return (count / run) * Math.ceil(run / columns.lines);
}

export const transformColumns = cooperativeKernel({
  name: 'transformColumns',
  parameters: { ...GRID, count: integer(), run: integer(), imaginarySign: real('single') },
  cost: (args) =>
    tileCost(args, args.count, args.count * args.plan.length, columnTiles(args.plan, args.count, args.run)),
  groups: (tiles) => tiles,
  body({ group }, { plan, twiddles, values, run, imaginarySign }) {
    const { lines } = plan.columns;
    const tilesInRun = run.add(lines - 1).div(lines);
    const inRun = group.rem(tilesInRun).mul(lines);
    const first = group.div(tilesInRun).mul(run).mul(plan.length).add(inRun);
    const elementOf = (line: Int, position: Int) => position.mul(run).add(first).add(line);
    const sign = imaginarySign.to(plan.precision);
    const signed = ({ re, im }: Complex) => new Complex(re, im.mul(sign));

    new Tile(plan, plan.columns, twiddles, run.sub(inRun).min(lines)).transform(
      'acrossLines',
      (line, position) => signed(Complex.interleaved(values.load(elementOf(line, position)), 0)),
      (line, frequency, value) => values.store(elementOf(line, frequency), signed(value).parts),
    );
  },
});

/** Two real rows a and b along z are transformed as the one line a + ib. An odd row out is paired with itself. */
function rowPairs(rows: number): number {
  return Math.ceil(rows / 2);
}

export function rowTiles(plan: Plan, rows: number): number {
  return Math.ceil(rowPairs(rows) / plan.rows.lines);
}

/** How many pairs this workgroup has, and the first complex element of the two rows of each. */
function rowsOf({ group }: Thread, plan: Plan, rows: Int) {
  const first = group.mul(plan.rows.lines);
  const pitch = keptModes(plan.length);
  return {
    pairs: rows.add(1).shr(1).sub(first).min(plan.rows.lines),
    startsOf: (line: Int): [Int, Int] => {
      const row = first.add(line).mul(2);
      const next = plan.length % 2 === 0 ? row.add(1) : row.add(1).min(rows.sub(1));
      return [row.mul(pitch), next.mul(pitch)];
    },
  };
}

const ROWS = { ...GRID, rows: integer() };

const ROW_PASS = {
  parameters: ROWS,
  cost: ({ rows, ...grid }: Arguments<typeof ROWS>) =>
    tileCost(grid, rowPairs(rows), rows * keptModes(grid.plan.length), rowTiles(grid.plan, rows)),
  groups: (tiles: number) => tiles,
};

/** With Z the transform of a + ib, Aₖ = (Zₖ + Z*₋ₖ) / 2 and Bₖ = (Zₖ − Z*₋ₖ) / 2i. */
export const rowsToModes = cooperativeKernel({
  name: 'rowsToModes',
  ...ROW_PASS,
  body(thread, { plan, twiddles, values, rows }) {
    const { pairs, startsOf } = rowsOf(thread, plan, rows);
    const tile = new Tile(plan, plan.rows, twiddles, pairs);
    tile.transform('alongLines', (line, z) => {
      const cellOf = (start: Int) => choose(z.rem(2), values.load(start.add(z.div(2))));
      const [a, b] = startsOf(line);
      return new Complex(cellOf(a), cellOf(b));
    });

    tile.forEach('alongLines', keptModes(plan.length), (k) => {
      const result = tile.resultAt(k);
      const mirrored = tile.resultAt(uint(plan.length).sub(k));
      return (line) => {
        const [a, b] = startsOf(line);
        const [direct, mirror] = [result(line), mirrored(line).conj()];
        values.store(a.add(k), direct.add(mirror).scale(0.5).parts);
        values.store(b.add(k), direct.sub(mirror).timesI().scale(-0.5).parts);
      };
    });
  },
});

/** A mode that is its own mirror image counts as real, as in FFTW. */
export const modesToRows = cooperativeKernel({
  name: 'modesToRows',
  ...ROW_PASS,
  body(thread, { plan, twiddles, values, rows }) {
    const { pairs, startsOf } = rowsOf(thread, plan, rows);
    const tile = new Tile(plan, plan.rows, twiddles, pairs);
    tile.transform('alongLines', (line, k) => {
      const mirror = uint(plan.length).sub(k);
      const modeOf = (start: Int) => {
        const kept = Complex.interleaved(values.load(start.add(k.min(mirror))), 0);
        const mode = select(k.lt(mirror), kept, kept.conj());
        return select(k.eq(0).or(k.eq(mirror)), new Complex(kept.re), mode);
      };
      const [a, b] = startsOf(line);
      return modeOf(a).add(modeOf(b).timesI()).conj();
    });

    tile.forEach('alongLines', Math.ceil(plan.length / 2), (element) => {
      const z = element.mul(2);
      const [even, odd] = [tile.resultAt(z), tile.resultAt(z.add(1))];
      return (line) => {
        const [a, b] = startsOf(line);
        const [first, second] = [even(line).conj(), odd(line).conj()];
        values.store(a.add(element), [first.re, second.re]);
        values.store(b.add(element), [first.im, second.im]);
      };
    });
  },
});

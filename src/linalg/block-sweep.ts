/**
 * One pass of a block Krylov method over its blocks: it mixes their columns by small matrices, sums products of the
 * results, and works out the next matrices from those, all on the device. It reads each block once.
 *
 * Once the method has stopped, its sweeps do nothing, but for those without sums that follow the one which stopped it.
 */
import type { DeviceArray } from '../compute/device-array.js';
import {
  constant,
  cooperativeKernel,
  integer,
  kernel,
  type Parameter,
  reads,
  reals,
  struct,
  type Views,
  writes,
} from '../compute/kernel.js';
import {
  type ArrayView,
  Complex,
  type Int,
  type Real,
  select,
  uint,
  uniformly,
  when,
} from '../compute/language/index.js';
import { type Precision, REAL_TYPE } from '../compute/program.js';
import { groupsFor, MOST_GROUPS, stretchOf } from '../compute/stretches.js';
import { indicesBelow, SmallMatrix } from './block-matrix.js';
import { blockParameter, type Factor, MOST_COLUMNS, ROW_REALS, Rows } from './block-rows.js';
import { BlockSums, type Product, summingGroupSize, sumsOfAllRanks, termsOfAll } from './block-sums.js';
import { krylov, type KrylovMethod } from './krylov.js';
import type { Operator, Vector } from './operator.js';
import { PACKET_REALS } from './packet.js';
import { type Breakdowns, isRunning, noteBreakdowns, noteIteration } from './progress.js';
import type { Solver } from './solver.js';
import type { Workspace } from './sweep.js';

export interface BlockOptions {
  precision: Precision;
  /** Of the operator's space. */
  columns: number;
}

export interface BlockWorkspace<V extends string> extends Workspace<V> {
  columns: number;
  /** The method's small matrices, in the order of their names. */
  matrices: DeviceArray<'f64'>;
  /** The same in the blocks' precision, after a number that is 1 while sweeps without sums are to run. */
  factors: Vector;
  partials: Vector;
  /** Their sums, on the way through the ranks. */
  totals: DeviceArray<'f64'>;
}

export type BlockSweep<V extends string> = (workspace: BlockWorkspace<V>) => void;

/** Which entries of a small matrix can differ from zero. */
const SHAPES = {
  full: () => true,
  upper: (i: number, j: number) => i <= j,
  diagonal: (i: number, j: number) => i === j,
};

/** A column is dropped if less than this share of its square lies outside the others: rounding has spoilt the rest. */
const DEPENDENCE = { single: 1e-5, double: 1e-11 };

export interface BlockOutcome<M extends string> {
  matrices: Partial<Record<M, SmallMatrix>>;
  /** From the sweep that completes an iteration: C, where the residuals are QC with an orthonormal Q. */
  residuals?: SmallMatrix;
  breakdowns?: Breakdowns;
}

interface Definition<V extends string, M extends string, Sum extends string> {
  name: string;
  reads: readonly V[];
  writes?: readonly V[];
  /** Of a block with a small matrix or with another block, where a triangle counts as half. */
  products: number;
  update?: (blocks: Record<V, Rows>, factors: Record<M, Factor>) => Partial<Record<V, Rows>>;
  /** Over the blocks after the update. */
  sums?: Record<Sum, Product<V>>;
  /** `floor` is for Cholesky's factors, and suits the precision of the blocks. */
  then?: (sums: Record<Sum, SmallMatrix>, matrices: Record<M, SmallMatrix>, floor: number) => BlockOutcome<M>;
}

function recordOf<K extends string, T>(keys: readonly K[], value: (key: K, index: number) => T) {
  return Object.fromEntries(keys.map((key, index) => [key, value(key, index)])) as Record<K, T>;
}

/** What it takes to define a block method with these blocks, beside x and r, and these small matrices. */
export function blockMethodOver<Extra extends string, M extends string>(
  blocks: readonly Extra[],
  shapes: Record<M, keyof typeof SHAPES>,
) {
  type V = Extra | 'x' | 'r';
  const names = Object.keys(shapes) as M[];
  const products: Product<V>[][] = [];
  const firstOf = (name: M, columns: number) => names.indexOf(name) * columns ** 2;

  function loadFactors(factors: ArrayView<Real>, columns: number, item: Int): Record<M, Factor> {
    // A compiler cannot tell that this is zero. It would else hold all the factors in registers from item to item, and spill.
    const origin = item.shr(31);
    const indices = indicesBelow(columns);
    const entry = (name: M, i: number, j: number) =>
      SHAPES[shapes[name]](i, j)
        ? Complex.interleaved(factors.load(origin, 1 + firstOf(name, columns) + i * columns + j), 0)
        : Complex.of(factors.precision, 0);
    // Only those that a sweep asks for are loaded.
    const loaded = {} as Record<M, Factor>;
    for (const name of names) {
      const get = () => indices.map((i) => indices.map((j) => entry(name, i, j)));
      Object.defineProperty(loaded, name, { get });
    }
    return loaded;
  }

  function concluding<Sum extends string>(
    { name, then }: Required<Pick<Definition<V, M, Sum>, 'name' | 'then'>>,
    sums: Record<Sum, Product<V>>,
  ) {
    return cooperativeKernel({
      name: `${name}Matrices`,
      parameters: {
        columns: constant<number>(),
        partials: reads(reals()),
        spacing: constant<number>(),
        matrices: writes(reals(2)),
        factors: writes(reals(2)),
        progress: writes(reals()),
      },
      cost: () => ({ flops: 0, bytes: 0 }),
      workgroupSize: summingGroupSize,
      groups: () => 1,
      body(thread, { columns, partials, spacing, matrices, factors, progress }) {
        const isFirst = thread.member.eq(0);
        const running = uniformly(select(isRunning(progress), uint(1), uint(0)));
        when(isFirst, () => factors.store(0, [running.toReal(factors.precision), 0]));
        when(running.eq(1), () => {
          const totals = new BlockSums(Object.values<Product<V>>(sums), columns).total(
            thread,
            partials,
            thread.items,
            spacing,
          );
          const before = (matrix: M) => SmallMatrix.in(matrices, columns, firstOf(matrix, columns));
          const outcome = then(
            recordOf(Object.keys(sums) as Sum[], (_, k) => totals[k] as SmallMatrix),
            recordOf(names, before),
            DEPENDENCE[factors.precision],
          );
          when(isFirst, () => {
            noteBreakdowns(progress, outcome.breakdowns ?? {});
            if (outcome.residuals) noteIteration(progress, outcome.residuals.largestColumn2().mul(columns));
          });
          // All are worked out before any is overwritten.
          const next = names.map((matrix) => ({
            first: firstOf(matrix, columns),
            value: outcome.matrices[matrix]?.stored(),
          }));
          for (const { first, value } of next) {
            value?.forEachEntry((entry, place) => {
              matrices.store(place.add(first), entry.parts);
              factors.store(place.add(1 + first), entry.to(factors.precision).parts);
            });
          }
        });
      },
    });
  }

  function sweep<Sum extends string = never>(definition: Definition<V, M, Sum>): BlockSweep<V> {
    const { name, reads: read, writes: written = [], sums, then } = definition;
    const parameters = {
      columns: constant<number>(),
      /** The items in a column. */
      stride: integer(),
      vectors: struct(
        recordOf(read, (block) => blockParameter(written.includes(block) ? writes : reads)),
      ) as Parameter<Record<V, Vector>, Record<V, ArrayView<Real>>>,
      factors: reads(reals(2)),
    };

    function cost({ columns, factors }: { columns: number; factors: Vector }) {
      const reals = columns * ROW_REALS[factors.precision];
      const bytes = (read.length + written.length) * reals * factors.elementBytes;
      return { flops: 4 * columns * definition.products * reals, bytes };
    }

    function update(item: Int, { columns, stride, vectors, factors }: Views<typeof parameters>) {
      const places = indicesBelow(columns).map((j) => stride.mul(j).add(item));
      const before = recordOf(read, (block) => Rows.load(vectors[block], places));
      const after = { ...before, ...definition.update?.(before, loadFactors(factors, columns, item)) };
      for (const block of written) after[block].store(vectors[block], places);
      return after;
    }

    function argumentsOf(workspace: BlockWorkspace<V>) {
      const { space, columns, factors } = workspace;
      return { ...workspace, stride: space.length / columns / ROW_REALS[factors.precision] };
    }

    if (!sums || !then) {
      const updates = kernel({
        name,
        parameters,
        cost,
        body: (item, views) => when(views.factors.at(0).eq(1), () => update(item, views)),
      });
      return (workspace) => {
        const args = argumentsOf(workspace);
        workspace.space.device.launch(updates, args.stride, args);
      };
    }

    const summed = Object.values<Product<V>>(sums);
    products.push(summed);
    const partialSums = cooperativeKernel({
      name,
      parameters: { ...parameters, progress: reads(reals()), partials: writes(reals()) },
      cost,
      workgroupSize: summingGroupSize,
      groups: groupsFor,
      body(thread, views) {
        const { first, end } = stretchOf(thread);
        const below = select(isRunning(views.progress), end, uint(0));
        const range = { from: first.add(thread.member), below, step: thread.size };
        new BlockSums(summed, views.columns).sumPartially(thread, views.partials, range, (item) =>
          update(item, views),
        );
      },
    });
    const nextMatrices = concluding({ name, then }, sums);

    return (workspace) => {
      const args = argumentsOf(workspace);
      const { device } = workspace.space;
      device.launch(partialSums, args.stride, args);
      const groups = groupsFor(args.stride, partialSums.targetOn(device.target));
      const all = sumsOfAllRanks(workspace, termsOfAll(summed, args.columns), groups);
      device.launch(nextMatrices, all.count, { ...args, ...all });
    };
  }

  /**
   * Its residual is √n · max |rⱼ| / |b|, which is the worst relative one if the columns of b are equally long. `begin`
   * runs at the start, with the blocks `zeros` at zero, and whenever r has been replaced.
   */
  function solver(method: {
    zeros: readonly V[];
    begin: BlockSweep<V>;
    iterate(A: Operator, workspace: BlockWorkspace<V>): void;
  }) {
    return ({ precision, columns }: BlockOptions): Solver =>
      (A) => {
        const { device, length, numbers } = A.space;
        if (numbers !== 'complex' || columns > MOST_COLUMNS || length % (columns * PACKET_REALS) !== 0)
          throw new TypeError(`a block is at most ${MOST_COLUMNS} complex columns, each of an even length`);
        const entries = names.length * columns ** 2;
        const terms = products.map((ofSweep) => termsOfAll(ofSweep, columns));
        const own = {
          columns,
          matrices: device.array('f64', 2 * entries),
          factors: device.array(REAL_TYPE[precision], 2 * (1 + entries)),
          partials: device.array(REAL_TYPE[precision], MOST_GROUPS * Math.max(...terms)),
          totals: device.array('f64', Math.max(...terms)),
        };
        const plain: KrylovMethod<V> = {
          vectors: ['x', 'r', ...blocks],
          scalars: [],
          copiesOfB: [],
          zeros: method.zeros,
          scaledOnResuming: [],
          begin: (workspace) => method.begin({ ...workspace, ...own }),
          iterate: (operator, workspace) => method.iterate(operator, { ...workspace, ...own }),
        };
        return krylov(plain, { precision })(A);
      };
  }

  return { sweep, solver };
}

/**
 * One pass of a Krylov method over its vectors: it updates some, sums over the results, and works out the next
 * scalars from those sums, all on the device. Once the method has stopped, its sweeps do nothing.
 *
 * A sweep that sums touches at most five vectors, and any other six, as WebGPU promises a kernel only eight arrays.
 */
import type { DeviceArray } from '../compute/device-array.js';
import { constant, kernel, reads, reals, type Views, writes } from '../compute/kernel.js';
import {
  type ArrayView,
  type Bool,
  Complex,
  type Int,
  type Real,
  select,
  when,
} from '../compute/language/index.js';
import type { Precision } from '../compute/program.js';
import { conclusion, reduction } from '../compute/reduce.js';
import type { Space, Vector } from './operator.js';
import { inPackets, Packet, packetCost, packetsIn } from './packet.js';
import { type Breakdowns, isRunning, noteBreakdowns, noteIteration } from './progress.js';

export interface Workspace<V extends string> {
  space: Space;
  vectors: Record<V, Vector>;
  /** Complex numbers, in the order of the method's scalar names. */
  scalars: DeviceArray<'f64'>;
  progress: DeviceArray<'f64'>;
}

export type Sweep<V extends string> = (workspace: Workspace<V>) => void;

export interface Outcome<S extends string> {
  scalars: Partial<Record<S, Complex>>;
  /** |r|², from the sweep that completes an iteration. */
  residual2?: Real;
  /** Convergence comes first. */
  breakdowns?: Breakdowns;
}

export interface SweepDefinition<
  V extends string,
  S extends string,
  Norm extends string,
  Dot extends string,
> {
  name: string;
  reads: readonly V[];
  writes?: readonly V[];
  flopsPerReal: number;
  update?: (vectors: Record<V, Packet>, scalars: Record<S, Complex>) => Partial<Record<V, Packet>>;
  /** Real sums and complex sums, over the vectors after the update. */
  norms?: Record<Norm, (vectors: Record<V, Packet>) => Real>;
  dots?: Record<Dot, (vectors: Record<V, Packet>) => Complex>;
  then?: (sums: Record<Norm, Real> & Record<Dot, Complex>, scalars: Record<S, Complex>) => Outcome<S>;
}

function recordOf<K extends string, T>(
  keys: readonly K[],
  value: (key: K, index: number) => T,
): Record<K, T> {
  return Object.fromEntries(keys.map((key, index) => [key, value(key, index)])) as Record<K, T>;
}

/** a / b, or zero where b is. */
export function quotient(a: Complex, b: Complex): Complex {
  return select(isZero(b), Complex.of('double', 0), a.div(b));
}

export function isZero(z: Complex): Bool {
  return z.re.eq(0).and(z.im.eq(0));
}

/** Gives the function that defines the sweeps of a method with these vectors and scalars. */
export function sweepsOver<V extends string, S extends string>(names: {
  vectors: readonly V[];
  scalars: readonly S[];
}) {
  function loadScalars(view: ArrayView<Real>, numbers: Space['numbers'], precision: Precision) {
    return recordOf(names.scalars, (_, slot) => {
      const value = Complex.interleaved(view.load(slot), 0).to(precision);
      return numbers === 'real' ? new Complex(value.re) : value;
    });
  }

  return <Norm extends string = never, Dot extends string = never>(
    definition: SweepDefinition<V, S, Norm, Dot>,
  ): Sweep<V> => {
    const { name, reads: read, writes: written = [], then } = definition;
    const [first, ...others] = [...read, ...written] as [V, ...V[]];
    const parameters = {
      numbers: constant<Space['numbers']>(),
      vectors: inPackets(read, written),
      scalars: reads(reals(2)),
      progress: reads(reals()),
    };

    const cost = ({ vectors }: { vectors: Record<V, Vector> }) =>
      packetCost(
        definition.flopsPerReal,
        [...read, ...written].map((vector) => vectors[vector]),
      );

    function update(item: Int, { numbers, vectors, scalars }: Views<typeof parameters>): Record<V, Packet> {
      const before = recordOf(read, (vector) => Packet.of(vectors[vector].at(item), numbers));
      const { precision } = vectors[first];
      const after = { ...before, ...definition.update?.(before, loadScalars(scalars, numbers, precision)) };
      for (const vector of written) vectors[vector].set(item, after[vector].reals);
      return after;
    }

    const argumentsOf = ({ space, ...arrays }: Workspace<V>) => ({ numbers: space.numbers, ...arrays });
    const itemsOf = ({ vectors }: Workspace<V>) =>
      packetsIn(vectors[first], ...others.map((other) => vectors[other]));

    if (!then) {
      const updates = kernel({
        name,
        parameters,
        cost,
        body: (item, views) => when(isRunning(views.progress), () => update(item, views)),
      });
      return (workspace) =>
        workspace.space.device.launch(updates, itemsOf(workspace), argumentsOf(workspace));
    }

    const norms = (definition.norms ?? {}) as NonNullable<typeof definition.norms>;
    const dots = (definition.dots ?? {}) as NonNullable<typeof definition.dots>;
    const [normNames, dotNames] = [Object.keys(norms) as Norm[], Object.keys(dots) as Dot[]];
    const terms = 2 * dotNames.length + normNames.length;

    const sums = reduction({
      name,
      terms,
      parameters,
      cost,
      onlyIf: ({ progress }) => isRunning(progress),
      body(item, views) {
        const vectors = update(item, views);
        return [
          ...dotNames.flatMap((dot) => dots[dot](vectors).parts),
          ...normNames.map((norm) => norms[norm](vectors)),
        ];
      },
    });

    const nextScalars = conclusion({
      name: `${name}Scalars`,
      terms,
      parameters: { numbers: parameters.numbers, scalars: writes(reals(2)), progress: writes(reals()) },
      body(totals, { numbers, scalars, progress }) {
        when(isRunning(progress), () => {
          const named = {
            ...recordOf(dotNames, (_, index) => Complex.interleaved(totals, index)),
            ...recordOf(normNames, (_, index) => totals[2 * dotNames.length + index] as Real),
          };
          const outcome = then(named, loadScalars(scalars, numbers, 'double'));
          names.scalars.forEach((scalar, slot) => {
            const value = outcome.scalars[scalar];
            if (value) scalars.store(slot, value.parts);
          });
          noteBreakdowns(progress, outcome.breakdowns ?? {});
          if (outcome.residual2) noteIteration(progress, outcome.residual2);
        });
      },
    });

    return (workspace) => {
      const args = argumentsOf(workspace);
      sums.launch(workspace.space.device, itemsOf(workspace), args, nextScalars, args);
    };
  };
}

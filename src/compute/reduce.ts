/**
 * Sums over items, in double and in an order that depends only on the number of items and the back end.
 * Each workgroup sums one stretch of items; a second kernel, of one workgroup, adds up those partial sums.
 * With several ranks, their totals are then added in the order of the ranks.
 */
import type { DeviceArray } from './device-array.js';
import type { Device } from './device.js';
import {
  type Arguments,
  cooperativeKernel,
  type Definition,
  type Kernel,
  type Parameters,
} from './kernel.js';
import { integer, reads, reals, struct, type Views, writes } from './kernel.js';
import {
  type Bool,
  forRange,
  type Int,
  type Range,
  Real,
  select,
  uint,
  variable,
  withWorkgroupSums,
} from './language/index.js';
import { sumOverRanks } from './ranks/sum.js';
import { groupsFor, MOST_GROUPS, stretchOf } from './stretches.js';

const MOST_TERMS = 8;

const scratch = new WeakMap<Device, { partials: DeviceArray<'f64'>; totals: DeviceArray<'f64'> }>();

function scratchOf(device: Device) {
  const arrays = scratch.get(device) ?? {
    partials: device.array('f64', MOST_GROUPS * MOST_TERMS, 'device'),
    totals: device.array('f64', MOST_TERMS, 'device'),
  };
  scratch.set(device, arrays);
  return arrays;
}

/** Sums `termsOf` over a range of items, with the workgroup's threads taking turns. */
function workgroupSums(
  count: number,
  range: Range,
  termsOf: (item: Int) => readonly Real[],
  use: (sums: Real[]) => void,
): void {
  const sums = Array.from({ length: count }, () => variable(Real.of('double', 0)));
  forRange(range, (item) => {
    const terms = termsOf(item);
    if (terms.length !== count)
      throw new RangeError(`a reduction declared ${count} terms and gave ${terms.length}`);
    terms.forEach((term, k) => sums[k]?.update((sum) => sum.add(term.to('double'))));
  });
  withWorkgroupSums(
    sums.map((sum) => sum.get()),
    use,
  );
}

/** Uses the sums on the device, in one thread, so that the host need not wait for them. */
export type Conclusion<Args> = Kernel<{ partials: DeviceArray<'f64'>; stride: number; args: Args }>;

export function conclusion<P extends Parameters>(definition: {
  name: string;
  terms: number;
  parameters: P;
  body: (sums: Real[], views: Views<P>) => void;
}): Conclusion<Arguments<P>> {
  const { name, terms } = definition;
  return cooperativeKernel({
    name,
    parameters: { partials: reads(reals()), stride: integer(), args: struct(definition.parameters) },
    cost: () => ({ flops: 0, bytes: 0 }),
    groups: () => 1,
    body({ member, size, items }, { partials, stride, args }) {
      const termsOf = (group: Int) =>
        Array.from({ length: terms }, (_, k) => partials.at(group.add(stride.mul(k))));
      workgroupSums(terms, { from: member, below: items, step: size }, termsOf, (sums) =>
        definition.body(sums, args),
      );
    },
  });
}

/** Those that store the sums for the host, by their number of terms. */
const STORE_TOTALS = Array.from({ length: MOST_TERMS + 1 }, (_, terms) =>
  conclusion({
    name: 'storeTotals',
    terms,
    parameters: { totals: writes(reals()) },
    body: (sums, { totals }) => sums.forEach((sum, k) => totals.set(k, sum)),
  }),
);

export interface Reduction<Args> {
  /** Waits for the sums. */
  total(device: Device, items: number, args: Args): Promise<number[]>;
  /** Queues the sums and what follows from them. */
  launch<Then>(device: Device, items: number, args: Args, then: Conclusion<Then>, thenArgs: Then): void;
}

export function reduction<P extends Parameters>(
  definition: Definition<P> & {
    terms: number;
    /** The item's contribution to each sum. It may also write to arrays. */
    body: (item: Int, views: Views<P>) => readonly Real[];
    /** Where this is false, no item is visited and the sums are zero. */
    onlyIf?: (views: Views<P>) => Bool;
  },
): Reduction<Arguments<P>> {
  const { name, terms } = definition;
  const storeTotals = STORE_TOTALS[terms];
  if (!storeTotals) throw new RangeError(`a reduction has at most ${MOST_TERMS} terms`);

  const partialSums = cooperativeKernel({
    name,
    parameters: { partials: writes(reals()), args: struct(definition.parameters) },
    cost: ({ args }) => definition.cost(args),
    groups: groupsFor,
    body(thread, { partials, args }) {
      const { group, member, size } = thread;
      const { first, end } = stretchOf(thread);
      const below = definition.onlyIf ? select(definition.onlyIf(args), end, uint(0)) : end;
      workgroupSums(
        terms,
        { from: first.add(member), below, step: size },
        (item) => definition.body(item, args),
        (sums) => sums.forEach((sum, k) => partials.set(group.add(k * MOST_GROUPS), sum)),
      );
    },
  });

  const sumHere: Reduction<Arguments<P>>['launch'] = (device, items, args, then, thenArgs) => {
    const { partials } = scratchOf(device);
    device.launch(partialSums, items, { partials, args });
    device.launch(then, groupsFor(items, device.target), { partials, stride: MOST_GROUPS, args: thenArgs });
  };

  return {
    launch(device, items, args, then, thenArgs) {
      if (device.ranks.size === 1) {
        device.countSum();
        sumHere(device, items, args, then, thenArgs);
        return;
      }
      const { totals } = scratchOf(device);
      sumHere(device, items, args, storeTotals, { totals });
      sumOverRanks(totals, terms);
      device.launch(then, 1, { partials: totals, stride: 1, args: thenArgs });
    },
    async total(device, items, args) {
      const { totals } = scratchOf(device);
      device.countSum();
      sumHere(device, items, args, storeTotals, { totals });
      return [...device.ranks.sum(await totals.read(0, terms))];
    },
  };
}

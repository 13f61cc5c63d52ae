/**
 * A stable radix sort, from the lowest digit up. Each workgroup counts the digits in its stretch of the pairs; a scan
 * of all counts, by digit and then by stretch, says where its first pair with each digit goes; and then it moves them.
 */
import type { DeviceArray } from './device-array.js';
import type { Device } from './device.js';
import { scan } from './scan.js';
import { countDigits, movePairs } from './sort/passes.js';
import { MOST_RADIX, MOST_STRETCHES, sortingShape } from './sort/tile.js';

type Words = DeviceArray<'u32'>;

/** Holds the room for sorting `length` pairs, so that a sort only launches kernels. */
export class PairSorter {
  private readonly table: Words;
  private readonly spare: { keys: Words; values: Words };

  constructor(
    private readonly device: Device,
    private readonly length: number,
  ) {
    const { radix, groupsFor } = sortingShape(device.target);
    this.table = device.array('u32', radix * groupsFor(length));
    this.spare = { keys: device.array('u32', length), values: device.array('u32', length) };
  }

  /** The most that it holds on any device. The table has a counter for every four pairs, or those of one workgroup. */
  static bytes(length: number): number {
    return 4 * (2 * length + Math.min(length / 4, MOST_STRETCHES * MOST_RADIX) + MOST_RADIX);
  }

  /** The first `length` pairs, in place, by the lowest `bits` bits of the keys. What follows them may be lost. */
  sort(keys: Words, values: Words, bits: number, length = this.length): void {
    const { device, table, spare } = this;
    if (keys.length !== this.length || values.length !== this.length)
      throw new RangeError('a sort needs as many values as keys');
    if (length > this.length) throw new RangeError(`a sorter of ${this.length} pairs was given ${length}`);
    if (!(bits >= 0 && bits <= 32)) throw new RangeError(`a key has no ${bits} bits`);
    if (length < 2) return;

    const { radix, groupsFor } = sortingShape(device.target);
    const width = Math.log2(radix);
    let [from, to] = [{ keys, values }, spare];
    for (let shift = 0; shift < bits; shift += width) {
      const digit = { shift, mask: 2 ** Math.min(width, bits - shift) - 1 };
      device.launch(countDigits, length, { table, keys: from.keys, digit });
      scan(table, radix * groupsFor(length));
      device.launch(movePairs, length, { to, from, table, digit });
      [from, to] = [to, from];
    }
    if (from === spare) {
      keys.copyFrom(spare.keys);
      values.copyFrom(spare.values);
    }
  }

  free(): void {
    for (const array of [this.table, this.spare.keys, this.spare.values]) array.free();
  }
}

/** Sorts the pairs once. It needs as much memory again while it runs. */
export function sortByKey(keys: Words, values: Words, bits: number): void {
  const sorter = new PairSorter(keys.device, keys.length);
  try {
    sorter.sort(keys, values, bits);
  } finally {
    sorter.free();
  }
}

/** The number of bits that tell apart the keys below `count`. */
export function bitsFor(count: number): number {
  return 32 - Math.clz32(Math.max(1, count) - 1);
}

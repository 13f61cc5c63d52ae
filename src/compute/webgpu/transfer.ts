/** Between the host's doubles and the device's pairs of f32. Both take eight bytes, so offsets agree. */
import { bytesOf } from '../../io/typed-arrays.js';
import { type HostArray } from '../backend.js';
import { splitDouble } from './double-float.js';

export function encode(data: HostArray): Uint8Array {
  if (!(data instanceof Float64Array)) return bytesOf(data);
  const pairs = new Float32Array(2 * data.length);
  data.forEach((value, index) => {
    const [high, low] = splitDouble(value);
    pairs[2 * index] = high;
    pairs[2 * index + 1] = low;
  });
  return bytesOf(pairs);
}

export function decode(bytes: ArrayBuffer, into: HostArray): void {
  if (!(into instanceof Float64Array)) {
    bytesOf(into).set(new Uint8Array(bytes));
    return;
  }
  const pairs = new Float32Array(bytes);
  for (let index = 0; index < into.length; index++) {
    into[index] = (pairs[2 * index] ?? 0) + (pairs[2 * index + 1] ?? 0);
  }
}

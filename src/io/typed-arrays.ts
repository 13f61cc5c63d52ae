/** Typed arrays on the host: their bytes, and joining them. */

export type Numbers = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array | BigUint64Array;
export type ArrayType<T> = new (length: number) => T;

/** A view, not a copy. */
export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function viewOf({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

/** A Buffer is a Uint8Array whose own constructor is not for use. */
export function typeOf<T extends Numbers>(array: T): ArrayType<T> {
  return (array instanceof Uint8Array ? Uint8Array : array.constructor) as ArrayType<T>;
}

/** A new array, of the type of the first part. There must be one. */
export function joined<T extends Numbers>(parts: readonly T[]): T {
  const Type = typeOf(parts[0] as T);
  const whole = new Type(parts.reduce((length, part) => length + part.length, 0));
  const bytes = bytesOf(whole);
  let start = 0;
  for (const part of parts) {
    bytes.set(bytesOf(part), start);
    start += part.byteLength;
  }
  return whole;
}

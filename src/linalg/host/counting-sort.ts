export interface Buckets {
  /** The items with key k are from `start[k]` up to `start[k + 1]`. */
  start: Uint32Array;
  items: Uint32Array;
}

/** The indices of `keys`, sorted by their keys, which are below `bound`. Equal ones stay in `order`, or else ascend. */
export function sortedByKey(keys: Uint32Array, bound: number, order?: Uint32Array): Buckets {
  const start = new Uint32Array(bound + 1);
  for (let item = 0; item < keys.length; item++) (start[keys[item] as number] as number)++;
  for (let key = 1; key <= bound; key++) (start[key] as number) += start[key - 1] as number;

  // Each bucket fills from its end, which leaves `start` at its start.
  const items = new Uint32Array(keys.length);
  for (let position = keys.length - 1; position >= 0; position--) {
    const item = order?.[position] ?? position;
    items[--(start[keys[item] as number] as number)] = item;
  }
  return { start, items };
}

export interface Buckets {
  /** The items with key k are from `start[k]` up to `start[k + 1]`. */
  start: Uint32Array;
  items: Uint32Array;
}

/** The indices of `keys`, sorted by their keys, which are below `bound`. Equal ones stay in `order`, or else ascend. */
export function sortedByKey(keys: Uint32Array, bound: number, order?: Uint32Array): Buckets {
  const start = new Uint32Array(bound + 1);
  for (let item = 0; item < keys.length; item++) (start[(keys[item] as number) + 1] as number)++;
  for (let key = 0; key < bound; key++) (start[key + 1] as number) += start[key] as number;

  const next = start.slice(0, bound);
  const items = new Uint32Array(keys.length);
  for (let position = 0; position < keys.length; position++) {
    const item = order?.[position] ?? position;
    items[(next[keys[item] as number] as number)++] = item;
  }
  return { start, items };
}

/** Consecutive items, to be read by one statement. A group ends once it weighs `full`, or has `mostItems`. */
export async function* groupsOf<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  weightOf: (item: Item) => number,
  full: number,
  mostItems = Infinity,
): AsyncGenerator<Item[]> {
  let group: Item[] = [];
  let weight = 0;
  for await (const item of items) {
    group.push(item);
    weight += weightOf(item);
    if (weight < full && group.length < mostItems) continue;
    yield group;
    [group, weight] = [[], 0];
  }
  if (group.length > 0) yield group;
}

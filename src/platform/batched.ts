import type { Store } from './store/store.js';

/** A batch that takes longer, as it waits for a lock or on a dead connection, no longer holds up the next. */
const PATIENCE_MS = 100;

interface Call<Item, Answer> {
  item: Item;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
}

/**
 * Serves many calls with one piece of work, such as one statement. A lone call starts at once, and those that come
 * meanwhile form the next batch. So batches grow with the load, and a call's work always begins after the call.
 * `work` answers the items in their order.
 */
export function batched<Context extends Store, Item, Answer>(
  most: number,
  work: (context: Context, items: Item[]) => Promise<(Answer | Promise<Answer>)[]>,
): (context: Context, item: Item) => Promise<Answer> {
  /** A store has a line for as long as it is being served. */
  const lines = new Map<Store['pool'], Call<Item, Answer>[]>();

  async function answer(context: Context, calls: Call<Item, Answer>[]): Promise<void> {
    try {
      const items = calls.map(({ item }) => item);
      const answers = await work(context, items);
      calls.forEach(({ resolve }, index) => resolve(answers[index] as Answer));
    } catch (error) {
      for (const { reject } of calls) reject(error);
    }
  }

  async function serve(context: Context, line: Call<Item, Answer>[]): Promise<void> {
    while (line.length > 0) {
      let timer: NodeJS.Timeout | undefined;
      const patience = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)));
      await Promise.race([answer(context, line.splice(0, most)), patience]);
      clearTimeout(timer);
    }
    lines.delete(context.pool);
  }

  return (context, item) =>
    new Promise((resolve, reject) => {
      const line = lines.get(context.pool) ?? [];
      line.push({ item, resolve, reject });
      if (lines.has(context.pool)) return;
      lines.set(context.pool, line);
      setImmediate(() => void serve(context, line));
    });
}

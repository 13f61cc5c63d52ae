/** Cutting a stream into parts, and having several of them on their way at once. */

export interface Part {
  index: number;
  bytes: Buffer;
  isLast: boolean;
}

interface Parting {
  sizeOf(index: number): number;
  /** How many parts may be on their way while the next is filled. The last goes alone. */
  atOnce: number;
  /** The part's bytes are reused once it resolves. */
  send(part: Part): Promise<void>;
}

/** Work that runs a few at a time, and stops at the first failure. */
class InFlight {
  private readonly running = new Set<Promise<void>>();
  private failure: { error: unknown } | undefined;

  constructor(private readonly limit: number) {}

  /** Resolves once the work has begun. */
  async start(work: () => Promise<void>): Promise<void> {
    while (this.running.size >= this.limit) await Promise.race(this.running);
    if (this.failure) throw this.failure.error;
    const done: Promise<void> = work()
      .catch((error: unknown) => void (this.failure ??= { error }))
      .finally(() => this.running.delete(done));
    this.running.add(done);
  }

  async settled(): Promise<void> {
    await Promise.all(this.running);
  }

  async finish(): Promise<void> {
    await this.settled();
    if (this.failure) throw this.failure.error;
  }
}

export async function forEachAtOnce<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  limit: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const inFlight = new InFlight(limit);
  try {
    for await (const item of items) await inFlight.start(() => work(item));
  } finally {
    await inFlight.settled();
  }
  await inFlight.finish();
}

/** Nothing is still on its way when this ends, however it does. Only empty content has an empty part. */
export async function sendInParts(content: AsyncIterable<Uint8Array>, parting: Parting): Promise<void> {
  const inFlight = new InFlight(parting.atOnce);
  const spare: Buffer[] = [];
  let index = 0;
  let buffer: Buffer = Buffer.allocUnsafeSlow(parting.sizeOf(0));
  let filled = 0;

  async function sendFullPart(): Promise<void> {
    const part = { index, bytes: buffer, isLast: false };
    await inFlight.start(() => parting.send(part).then(() => void spare.push(part.bytes)));
    const size = parting.sizeOf(++index);
    const used = spare.pop();
    buffer = used?.length === size ? used : Buffer.allocUnsafeSlow(size);
    filled = 0;
  }

  try {
    for await (let piece of content) {
      while (piece.length > 0) {
        if (filled === buffer.length) await sendFullPart();
        const taken = Math.min(piece.length, buffer.length - filled);
        buffer.set(piece.subarray(0, taken), filled);
        piece = piece.subarray(taken);
        filled += taken;
      }
    }
  } finally {
    await inFlight.settled();
  }
  await inFlight.finish();
  await parting.send({ index, bytes: buffer.subarray(0, filled), isLast: true });
}

/** What the threads of one walk share: the stack of cells to look at, and the lists of sources to feel. */
import type { Counted } from '../../compute/language/counting.js';
import {
  type ArrayView,
  barrier,
  Bool,
  breakIf,
  forRange,
  type Int,
  loop,
  select,
  sharedArray,
  type Thread,
  uint,
  uniformly,
  variable,
  when,
  workgroupRunningSum,
} from '../../compute/language/index.js';

type Counter = ReturnType<typeof variable<Int>>;

/**
 * Each entry is the children of an opened cell, as in a `Span`. Entries stay in the order of their generations, so
 * those of one generation were all pushed in one turn, one by each thread at most. The stack cannot overflow.
 */
export class CellStack {
  private readonly entries: ArrayView<Int>;
  private readonly height: Counter;

  constructor(
    private readonly thread: Thread,
    levels: number,
  ) {
    this.entries = sharedArray('u32', thread.size * levels + 1);
    this.height = variable(uint(0));
  }

  get isEmpty(): Bool {
    return this.height.get().eq(0);
  }

  pushRoot(): void {
    when(this.thread.member.eq(0), () => this.entries.set(0, 0));
    this.height.set(uint(1));
  }

  /** A cell for each thread, as far as they go. The others get the root, and `present` is false. */
  pop(): { cell: Int; present: Bool } {
    const { member, size } = this.thread;
    const height = this.height.get();
    if (size === 1) {
      const top = height.max(1).sub(1);
      const entry = select(height.gt(0), this.entries.at(top), uint(0));
      // The entry counts its children down, and goes with the last.
      this.entries.set(top, entry.sub(1));
      this.height.set(select(entry.and(7).eq(0), top, height));
      return { cell: entry.shr(3).add(entry.and(7)), present: height.gt(0) };
    }

    const remaining = height.sub(height.min(size / 8));
    const [place, child] = [remaining.add(member.shr(3)), member.and(7)];
    barrier();
    const entry = this.entries.at(select(place.lt(height), place, uint(0)));
    const present = place.lt(height).and(child.le(entry.and(7)));
    this.height.set(remaining);
    return { cell: select(present, entry.shr(3).add(child), uint(0)), present };
  }

  /** `counted` is that of `isOpened` from `uniformCounts`, whose barrier keeps this from overtaking the last `pop`. */
  push(children: Int, isOpened: Bool, { before, total }: Counted): void {
    when(isOpened, () => this.entries.set(this.height.get().add(before), children));
    this.height.update((height) => height.add(total));
  }
}

/** Feels one source for each thread. The first `count` are `present`, and the rest repeat the last of those. */
export type FeelBatch = (batch: { source: Int; present: Bool; count: Int }) => void;

/** The numbers of sources, which wait until there are enough for some full batches. No list is ever kept whole. */
export class InteractionList {
  private readonly capacity: number;
  private readonly sources: ArrayView<Int>;
  private readonly length: Counter;
  /** All that have been felt. */
  readonly felt: Counter;

  constructor(
    private readonly thread: Thread,
    batches: number,
    private readonly feel: FeelBatch,
  ) {
    this.capacity = batches * thread.size;
    this.sources = sharedArray('u32', this.capacity);
    this.length = variable(uint(0));
    this.felt = variable(uint(0));
  }

  /** Each thread adds `count` sources from `first` on, however many. If `isLast`, the list is left empty. */
  add(first: Int, count: Int, isLast: Bool): void {
    const { before, total } = workgroupRunningSum(count);
    this.append(first, count, { before, total: uniformly(total) }, isLast);
  }

  /** The same for one source or none. `counted` is that of `isWanted` from `uniformCounts`. */
  addIf(isWanted: Bool, source: Int, counted: Counted, isLast: Bool): void {
    const count = select(isWanted, uint(1), uint(0));
    when(counted.total.gt(0).or(isLast), () => this.append(source, count, counted, isLast));
  }

  private append(first: Int, count: Int, { before, total }: Counted, isLast: Bool): void {
    const added = variable(uint(0));
    loop(() => {
      const [from, length] = [added.get(), this.length.get()];
      const below = total.min(from.add(this.capacity).sub(length));
      forRange({ from: from.max(before), below: below.min(before.add(count)) }, (number) =>
        this.sources.set(length.add(number).sub(from), first.add(number).sub(before)),
      );
      added.set(below);
      this.length.set(length.add(below).sub(from));
      when(this.length.get().eq(this.capacity).or(isLast), () => this.empty());
      breakIf(below.eq(total));
    });
  }

  private empty(): void {
    const { member, size } = this.thread;
    const length = this.length.get();
    barrier();
    forRange({ below: length, step: size }, (first) => {
      const source = this.sources.at(first.add(member).min(length.sub(1)));
      const present = size === 1 ? Bool.of(true) : first.add(member).lt(length);
      this.feel({ source, present, count: length.sub(first).min(size) });
    });
    this.felt.update((sum) => sum.add(length));
    this.length.set(uint(0));
  }
}

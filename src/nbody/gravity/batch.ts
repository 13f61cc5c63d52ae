/** A batch of sources in shared memory. Each thread of a workgroup fetches one, and then all targets feel them all. */
import {
  type ArrayView,
  barrier,
  type Bool,
  forRange,
  type Int,
  type Real,
  sharedArray,
  target,
  type Thread,
  when,
} from '../../compute/language/index.js';
import { type Precision, REAL_TYPE } from '../../compute/program.js';
import { loadFour, storeFour, Vector } from '../vector.js';
import { type Multipole, scaledMultipole, type Source, type Targets } from './targets.js';

/** Sources that a GPU takes in one turn of its loop, which gives it work to do while it waits for the next ones. */
const UNROLLED = 4;

export class Batch {
  /** Three times four reals for each source: one read of shared memory moves as many. */
  private readonly reals: ArrayView<Real>;
  private readonly indices: ArrayView<Int>;

  constructor(
    private readonly thread: Thread,
    private readonly precision: Precision,
    private readonly targets: Targets,
  ) {
    this.reals = sharedArray(REAL_TYPE[precision], 3 * thread.size, 4);
    this.indices = sharedArray('u32', thread.size);
  }

  private part(part: number, member: Int): Int {
    return member.add(part * this.thread.size);
  }

  /** It may run past `count`, so the threads beyond that must have fetched a source with no mass. */
  private forEachSource(count: Int, unrolls: boolean, body: (member: Int) => void): void {
    const pays = unrolls && this.thread.size > 1 && target().unrolls.includes(this.precision);
    const step = pays ? UNROLLED : 1;
    forRange({ below: this.thread.size === 1 ? 1 : count, step }, (first) => {
      for (let next = 0; next < step; next++) body(first.add(next));
    });
  }

  applySources(fetched: Source, count: Int, mayBeClose: Bool): void {
    const { reals, indices, thread } = this;
    barrier();
    storeFour(reals, this.part(0, thread.member), fetched.position, fetched.mass);
    storeFour(reals, this.part(1, thread.member), fetched.remainder, fetched.softening);
    indices.set(thread.member, fetched.index);
    barrier();

    const apply = (close: boolean) => () =>
      this.forEachSource(count, !close, (member) => {
        const [position, mass] = loadFour(reals, this.part(0, member));
        const [remainder, softening] = loadFour(reals, this.part(1, member));
        this.targets.feel({ position, mass, remainder, softening, index: indices.at(member) }, close);
      });
    when(mayBeClose, apply(true), apply(false));
  }

  applyMultipoles(fetched: Multipole, count: Int): void {
    const { reals, thread } = this;
    const [first, second, third] = scaledMultipole(fetched).scaled;
    barrier();
    storeFour(reals, this.part(0, thread.member), fetched.position, fetched.mass);
    storeFour(reals, this.part(1, thread.member), first, fetched.trace);
    reals.store(this.part(2, thread.member), [second.y, second.z, third.z, fetched.softening]);
    const remainders = fetched.remainder && sharedArray(REAL_TYPE[this.precision], thread.size, 4);
    if (remainders && fetched.remainder) storeFour(remainders, thread.member, fetched.remainder, 0);
    barrier();

    this.forEachSource(count, true, (member) => {
      const [position, mass] = loadFour(reals, this.part(0, member));
      const [row, trace] = loadFour(reals, this.part(1, member));
      const [rest, softening] = loadFour(reals, this.part(2, member));
      const exact = remainders && { remainder: loadFour(remainders, member)[0] };
      this.targets.feelMultipole({
        position,
        ...exact,
        mass,
        scaled: symmetricRows(row, rest),
        trace,
        softening,
      });
    });
  }
}

/** The rows of a symmetric matrix, from (xx, xy, xz) and (yy, yz, zz). */
export function symmetricRows(first: Vector, rest: Vector): Multipole['moments'] {
  return [first, new Vector(first.y, rest.x, rest.y), new Vector(first.z, rest.y, rest.z)];
}

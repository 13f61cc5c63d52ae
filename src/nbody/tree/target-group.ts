/** The targets of one walk, shared out among its threads, and what the walk must know of them as a whole. */
import {
  type ArrayView,
  type Int,
  type Real,
  type Thread,
  variable,
  when,
  workgroupReduce,
} from '../../compute/language/index.js';
import type { Law } from '../gravity/law.js';
import { roundedTo, type Source, Targets } from '../gravity/targets.js';
import { loadFour, type Vector } from '../vector.js';
import { BoundingBox, extentOf } from './bounding-box.js';
import type { Onlookers } from './verdict.js';

/** Within this share of a group's size, a distance in single precision has lost too many digits. */
const CLOSE = 2 ** -7;

/** Particles in the order of the curve. */
export interface SortedBodies {
  bodies: ArrayView<Real>;
  softenings: ArrayView<Real> | undefined;
  /** That of all, where they do not differ, in the working precision. */
  softening: Real;
}

/** The position is taken from `viewpoint` in double, and only then rounded. */
export function bodyAt(
  { bodies, softenings, softening }: SortedBodies,
  place: Int,
  viewpoint: Vector,
): Source {
  const { precision } = softening;
  const [position, mass] = loadFour(bodies, place);
  return {
    ...roundedTo(precision, position.sub(viewpoint)),
    mass: mass.to(precision),
    softening: softenings?.at(place) ?? softening,
    index: place,
  };
}

export interface Members {
  /** Their places on the curve, of which there are `size`. */
  places: ArrayView<Int>;
  size: Int;
  /** The most that a group has. */
  groupSize: number;
}

export class TargetGroup implements Onlookers {
  readonly targets: Targets;
  /** In double. The targets' positions and the box are taken from it. */
  readonly origin: Vector;
  readonly box: BoundingBox;
  readonly radius: Real;
  readonly blur: Real;
  readonly targetSoftening: Real;
  readonly leastSoftening: Real;

  constructor(
    private readonly thread: Thread,
    law: Law,
    sorted: SortedBodies,
    private readonly members: Members,
  ) {
    const { bodies, softenings, softening } = sorted;
    const perThread = members.groupSize / thread.size;
    const targets = new Targets({ law, perThread, commonSoftening: softenings ? undefined : softening });
    const placeOf = (slot: Int) => members.places.at(this.numberOf(slot).min(members.size.sub(1)));

    // No target is further from this origin than from the frame's, so none loses digits to an outlier in its group.
    const [low, high] = extentOf(
      (include) => targets.forEach((slot) => include(loadFour(bodies, placeOf(slot))[0].to('single'))),
      'single',
    );
    this.origin = low.zip(high, (from, to) => from.max(0).min(to)).to('double');

    const range = variable({ least: softening.like(1e30), most: softening.like(0) });
    this.box = BoundingBox.about((include) => {
      targets.forEach((slot) => {
        const body = bodyAt(sorted, placeOf(slot), this.origin);
        targets.set(slot, body);
        include(body.position);
        range.update(({ least, most }) => ({
          least: least.min(body.softening),
          most: most.max(body.softening),
        }));
      });
    }, law.precision);

    const { least, most } = range.get();
    this.leastSoftening = softenings ? workgroupReduce(least, (a, b) => a.min(b)) : softening;
    this.targetSoftening = softenings ? workgroupReduce(most, (a, b) => a.max(b)) : softening;
    this.radius = this.box.halfSides.length();
    this.blur = this.radius.add(this.box.middle.length()).mul(CLOSE);
    this.targets = targets;
  }

  private numberOf(slot: Int): Int {
    return slot.mul(this.thread.size).add(this.thread.member);
  }

  /** Leaves out the slots past the group's end, which repeat its last target. */
  forEachMember(visit: (slot: Int) => void): void {
    this.targets.forEach((slot) => when(this.numberOf(slot).lt(this.members.size), () => visit(slot)));
  }
}

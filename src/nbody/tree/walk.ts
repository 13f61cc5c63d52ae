/**
 * The multiple walk. Each workgroup walks the tree once for a group of neighbouring targets: its threads test one cell
 * each against the group's bounding box, and all targets share the lists of cells and particles that result.
 * Cells that are far beside the group's size go into one series for all of it instead.
 * In a periodic box the walk is repeated for each image of the box that the short-range force reaches.
 */
import {
  atomics,
  constant,
  cooperativeKernel,
  integer,
  integers,
  optional,
  reads,
  real,
  reals,
  struct,
  writes,
} from '../../compute/kernel.js';
import { uniformCounts, workgroupCount } from '../../compute/language/counting.js';
import {
  Bool,
  breakIf,
  type Int,
  loop,
  Real,
  select,
  uint,
  Uint64,
  variable,
  when,
} from '../../compute/language/index.js';
import type { Target } from '../../compute/program.js';
import { Batch } from '../gravity/batch.js';
import type { Law } from '../gravity/law.js';
import { outputParameter, storeForce } from '../gravity/solver.js';
import { type Multipole, roundedTo } from '../gravity/targets.js';
import { loadFour, storeFour, Vector } from '../vector.js';
import { momentsAt, reachAt, spanAt } from './cells.js';
import { FarField } from './far-field.js';
import { bodyAt, TargetGroup } from './target-group.js';
import { closeRange, scaleAt, verdictOn } from './verdict.js';
import { CellStack, InteractionList } from './walk-lists.js';

/** One subgroup, where that is wide enough, makes barriers all but free. */
export function walkersOn({ workgroupSize, subgroupSize }: Target): number {
  return workgroupSize === 1 ? 1 : Math.max(32, subgroupSize);
}

/**
 * A cell goes into the group's series where the group's radius is below this share of θ times the distance. The series
 * then errs as θ³, like the multipole, and by far less if the cell's mass is spread at least as widely as the group.
 */
const SERIES_ANGLE = 0.18;

/** The multipole of a more compact mass, such as a star's, is all but exact. It must be so many times further off. */
const FURTHER_IF_COMPACT = 8;

/** Sources that are no target have this index. */
const STRANGER = 2 ** 32 - 1;

/** A multipole costs about as much as so many particles. */
const PARTICLES_PER_CELL = 3;

const SORTED_BODIES = { bodies: reads(reals(4)), softenings: optional(reads(reals())) };

export const walkTree = cooperativeKernel({
  name: 'walkTree',
  parameters: {
    output: outputParameter(),
    /** Two sums of 64 bits: of interactions with particles, and with cells. */
    tally: atomics(),
    /** By particle: its share of its group's cost. */
    work: optional(writes(integers())),
    groups: reads(integers(2)),
    firstGroup: integer(),
    wanted: reads(integers()),
    order: reads(integers()),
    /** The targets, where the tree is one of other particles. Forces and work are then added to what is there. */
    guests: optional(struct(SORTED_BODIES)),
    ...SORTED_BODIES,
    softening: real(),
    spans: reads(integers(4)),
    centres: reads(reals(4)),
    shapes: reads(reals(4)),
    period: real(),
    theta: real(),
    law: constant<Law>(),
    levels: constant<number>(),
    groupSize: constant<number>(),
  },
  // An item is a group. The work is charged by the number of interactions.
  cost: () => ({ flops: 0, bytes: 0 }),
  unchargedWork: 1e6,
  workgroupSize: walkersOn,
  groups: (items) => items,
  body(thread, views) {
    const { output, tally, work, order, guests, bodies, softenings, spans, centres, shapes } = views;
    const { law, levels, groupSize } = views;
    const { precision } = law;
    const zero = Real.of(precision, 0);
    const [firstTarget, size] = views.groups.load(views.firstGroup.add(thread.group)) as [Int, Int];
    const sources = { bodies, softenings, softening: views.softening.to(precision) };
    const members = { places: views.wanted.from(firstTarget), size, groupSize };
    const group = new TargetGroup(thread, law, { ...sources, ...guests }, members);
    const { targets, origin, box } = group;

    const viewpoint = variable(origin);
    function multipoleAt(cell: Int): Multipole {
      const [centre, mass] = loadFour(centres, cell);
      const position = centre.sub(viewpoint.get()).to(precision);
      return { position, mass: mass.to(precision), ...momentsAt(shapes, cell) };
    }

    const batch = new Batch(thread, precision, targets);
    const particles = new InteractionList(thread, 2, ({ source, present, count }) => {
      const body = bodyAt(sources, source, viewpoint.get());
      const isClose = box.distanceTo(body.position).le(closeRange(law, body.softening, group));
      const fetched = {
        ...body,
        mass: select(present, body.mass, zero),
        index: guests ? uint(STRANGER) : source,
      };
      batch.applySources(fetched, count, workgroupCount(isClose).total.gt(0));
    });
    const multipoles = new InteractionList(thread, 1, ({ source, present, count }) => {
      // A pruned cell is accepted even within the blur.
      const exact = guests && roundedTo(precision, loadFour(centres, source)[0].sub(viewpoint.get()));
      const full = { ...multipoleAt(source), ...exact };
      const none = Vector.zero(precision);
      const empty = { ...full, mass: zero, moments: [none, none, none] as const, trace: zero };
      batch.applyMultipoles(select(present, full, empty), count);
    });

    const farField = new FarField(law, box.middle, group.radius);
    const seriesAngle = views.theta.to(precision).mul(SERIES_ANGLE);
    /** A pair takes the larger softening, and the series has one for all targets. */
    const isSoftenedAlike = (leastInCell: Real) =>
      softenings && law.kernel === 'plummer'
        ? group.targetSoftening.le(group.leastSoftening.max(leastInCell))
        : Bool.of(true);

    const stack = new CellStack(thread, levels);
    function walk(): void {
      stack.pushRoot();
      loop(() => {
        const isLast = stack.isEmpty;
        const { cell, present } = stack.pop();
        const { first, count, children } = spanAt(spans, cell);
        const reach = reachAt(shapes, cell);
        const multipole = multipoleAt(cell);
        const distance = box.distanceTo(multipole.position);
        const [{ targetSoftening, blur }, { mass }] = [group, multipole];
        const isPruned = guests && count.eq(0);
        const verdict = verdictOn(law, { distance, reach, mass, count, isPruned, targetSoftening, blur });
        const [isAccepted, isOpened] = [present.and(verdict.isAccepted), present.and(verdict.isOpened)];

        const isCompact = multipole.trace.mul(2).lt(group.radius.mul(group.radius).mul(mass));
        const widest = scaleAt(law, distance).mul(seriesAngle);
        const isFar = group.radius.lt(select(isCompact, widest.mul(1 / FURTHER_IF_COMPACT), widest));
        const joinsSeries = isAccepted.and(isFar).and(isSoftenedAlike(reach.leastSoftening));
        const softening = softenings ? multipole.softening.max(targetSoftening) : sources.softening;
        when(joinsSeries, () => farField.add({ ...multipole, softening }));

        const isListed = isAccepted.and(joinsSeries.not());
        const [isBranch, isLeaf] = [isOpened.and(children.ne(0)), isOpened.and(children.eq(0))];
        const [branches, listed, leaves] = uniformCounts(isBranch, isListed, isLeaf);
        stack.push(children, isBranch, branches);
        multipoles.addIf(isListed, cell, listed, isLast);
        when(leaves.total.gt(0).or(isLast), () =>
          particles.add(first, select(isLeaf, count, uint(0)), isLast),
        );
        breakIf(isLast);
      });
    }

    if (law.cloudOrder === undefined) walk();
    else {
      box.forEachImageNear(origin, views.period, (shift) => {
        viewpoint.set(origin.sub(shift));
        walk();
      });
    }

    const farFieldAt = farField.complete();
    const cost = multipoles.felt
      .get()
      .mul(PARTICLES_PER_CELL)
      .add(particles.felt.get())
      .mul(groupSize)
      .div(size);
    group.forEachMember((slot) => {
      const particle = order.at(targets.indexAt(slot));
      const [near, far] = [targets.sumsAt(slot), farFieldAt(targets.positionAt(slot))];
      const earlier = guests && loadFour(output.forces, particle);
      storeForce(output, particle, [near[0].add(far[0]), near[1].add(far[1])]);
      if (earlier) {
        const [acceleration, potential] = loadFour(output.forces, particle);
        storeFour(output.forces, particle, acceleration.add(earlier[0]), potential.add(earlier[1]));
      }
      work?.set(particle, guests ? work.at(particle).add(cost) : cost);
    });
    when(thread.member.eq(0), () =>
      [particles, multipoles].forEach(({ felt }, sum) =>
        new Uint64(felt.get().mul(size), felt.get().mulHigh(size)).addAtomicallyTo(tally, sum),
      ),
    );
  },
});

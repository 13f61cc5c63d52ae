/**
 * Kernels over the rows of a triangle, where a row needs those that its entries name (Anderson and Saad). A row's level
 * is one more than the highest of theirs, so the rows of a level can be worked on together. A wide level has a launch
 * of its own. A run of narrow ones shares a launch of one workgroup, with a barrier after each.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  type Arguments,
  constant,
  cooperativeKernel,
  type Cost,
  integer,
  integers,
  type Parameters,
  reads,
  struct,
  type Views,
} from '../../compute/kernel.js';
import { barrier, type Bool, forRange, type Int } from '../../compute/language/index.js';
import { sortedByKey } from '../host/counting-sort.js';
import type { HostMatrix } from '../sparse/host-matrix.js';

export type Triangle = 'lower' | 'upper';

/** A level is narrow if one workgroup gets through it in so many passes, which cost about as much as a launch. */
const MOST_PASSES = 2;
/** Turns of a thread's loops in one launch. Drivers end long launches, and Mesa's software one ends loops at 2¹⁶. */
const MOST_TURNS = 2 ** 14;
const ENTRIES_PER_THREAD = 2;

interface Level {
  rows: number;
  /** The most entries that one of its rows has in the triangle. */
  longest: number;
}

/** A device with one thread a workgroup takes the rows as they come, which its caches like best: as one level. */
function levelsOf({ rows, rowStart, column }: HostMatrix, triangle: Triangle, inSequence: boolean) {
  const sequence = new Uint32Array(rows).map((_, turn) => (triangle === 'lower' ? turn : rows - 1 - turn));
  const levelOf = new Uint32Array(rows);
  const levels: Level[] = [];
  for (const row of sequence) {
    let [level, length] = [0, 0];
    for (let entry = rowStart[row] as number; entry < (rowStart[row + 1] as number); entry++) {
      const other = column[entry] as number;
      if (triangle === 'lower' ? other >= row : other <= row) continue;
      if (!inSequence) level = Math.max(level, (levelOf[other] as number) + 1);
      length++;
    }
    levelOf[row] = level;
    const found = (levels[level] ??= { rows: 0, longest: 0 });
    found.rows++;
    found.longest = Math.max(found.longest, length);
  }
  return { levels, ...sortedByKey(levelOf, levels.length, sequence) };
}

export class Schedule {
  /** For each row. */
  readonly threads: number;
  readonly arrays: Record<'order' | 'levelStart' | 'longest', DeviceArray<'u32'>>;
  private readonly levels: Level[];

  constructor(
    readonly device: Device,
    matrix: HostMatrix,
    triangle: Triangle,
  ) {
    const { workgroupSize, subgroupSize } = device.target;
    const { levels, start, items } = levelsOf(matrix, triangle, workgroupSize === 1);
    const meanLength = (matrix.column.length / matrix.rows - 1) / 2;
    const wanted = Math.max(1, meanLength / ENTRIES_PER_THREAD);
    this.threads = Math.min(2 ** Math.floor(Math.log2(wanted)), subgroupSize);
    this.levels = levels;
    const upload = (values: ArrayLike<number>) => device.array('u32', values.length).write(values);
    const longest = levels.map((level) => level.longest);
    this.arrays = { order: upload(items), levelStart: upload(start), longest: upload(longest) };
  }

  /** Each takes the levels from `first` up to `end`. */
  launches(turnsFor: (longest: number, threads: number) => number) {
    const { workgroupSize } = this.device.target;
    const launches: { first: number; end: number; rows: number; groups: number; turns: number }[] = [];
    this.levels.forEach(({ rows, longest }, level) => {
      const passes = Math.ceil((rows * this.threads) / workgroupSize);
      const groups = passes > MOST_PASSES && workgroupSize > 1 ? passes : 1;
      const turns = (passes / groups) * (2 + turnsFor(longest, this.threads));
      const last = launches.at(-1);
      if (groups === 1 && last?.groups === 1 && last.turns + turns <= MOST_TURNS) {
        Object.assign(last, { end: level + 1, rows: last.rows + rows, turns: last.turns + turns });
      } else {
        launches.push({ first: level, end: level + 1, rows, groups, turns });
      }
    });
    return launches;
  }
}

/** The threads, side by side in a subgroup, that share a row. */
export interface Team {
  row: Int;
  /** A team that is not must write nothing, but must still reach every barrier and shuffle. */
  active: Bool;
  /** This thread's number, below `threads`. */
  place: Int;
  threads: number;
  /** The most entries that a row of this level has in the triangle. It may bound a loop with barriers. */
  longest: Int;
}

export function levelKernel<P extends Parameters>(definition: {
  name: string;
  parameters: P;
  /** For one row. */
  cost: (args: Arguments<P>) => Cost;
  /** About how often the loops of `body` turn. */
  turns: (longest: number, threads: number) => number;
  body: (team: Team, views: Views<P>) => void;
}): (schedule: Schedule, args: Arguments<P>) => void {
  const overLevels = cooperativeKernel({
    name: definition.name,
    parameters: {
      schedule: struct({
        order: reads(integers()),
        levelStart: reads(integers()),
        longest: reads(integers()),
      }),
      launch: struct({ first: integer(), end: integer(), rows: integer(), groups: integer() }),
      threads: constant<number>(),
      args: struct(definition.parameters),
    },
    groups: (items) => items,
    cost({ launch: { rows, groups }, args }) {
      const { flops, bytes } = definition.cost(args);
      return { flops: (flops * rows) / groups, bytes: (bytes * rows) / groups };
    },
    body({ group, groups, member, size }, { schedule, launch, threads, args }) {
      const teams = size / threads;
      forRange({ from: launch.first, below: launch.end }, (level) => {
        const [start, end] = [schedule.levelStart.at(level), schedule.levelStart.at(level.add(1))];
        const longest = schedule.longest.at(level);
        forRange({ from: start.add(group.mul(teams)), below: end, step: groups.mul(teams) }, (pass) => {
          const position = pass.add(member.div(threads));
          const row = schedule.order.at(position.min(end.sub(1)));
          definition.body(
            { row, active: position.lt(end), place: member.rem(threads), threads, longest },
            args,
          );
        });
        barrier();
      });
    },
  });

  return (schedule, args) => {
    const { device, arrays, threads } = schedule;
    for (const launch of schedule.launches(definition.turns)) {
      device.launch(overLevels, launch.groups, { schedule: arrays, launch, threads, args });
    }
  };
}

/**
 * A maximal independent set at distance two (Bell, Dalton and Olson): every row that has connections is a root, or
 * reaches one in at most two steps. In each round an undecided row looks two steps ahead. If it sees a root it is covered;
 * if it has the highest priority in sight it becomes one. The graph need not be symmetric.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import { integer, integers, kernel, reads, writes } from '../../compute/kernel.js';
import { type ArrayView, type Int, select, uint, variable, when } from '../../compute/language/index.js';
import { type Pattern, type PatternView, readsPattern } from '../sparse/pattern.js';

/** Between these two states lie the priorities of undecided rows. */
const COVERED = 0;
export const ROOT = 2 ** 32 - 1;

const LOW_31_BITS = 2 ** 31 - 1;

/** Each step of this hash can be undone in 31 bits, so no two rows tie. */
function priorityOf(row: Int): Int {
  const mix = (bits: Int, odd: number) => bits.xor(bits.shr(15)).mul(odd).and(LOW_31_BITS);
  return [0x2c1b3c6d, 0x297a2d39, 0x45d9f3b].reduce(mix, row).add(1);
}

function highestAround(graph: PatternView, row: Int, states: ArrayView<Int>): Int {
  const highest = variable(uint(COVERED));
  graph.forEachEntry(row, (_, column) => highest.update((most) => most.max(states.at(column))));
  return highest.get();
}

const cost = ({ graph }: { graph: Pattern }) => ({ flops: 0, bytes: 16 + 4 * graph.meanLength });

const drawPriorities = kernel({
  name: 'drawPriorities',
  parameters: { states: writes(integers()), graph: readsPattern() },
  cost: () => ({ flops: 0, bytes: 12 }),
  body: (row, { states, graph }) =>
    states.set(row, select(graph.length(row).gt(0), priorityOf(row), uint(COVERED))),
});

const lookOneStep = kernel({
  name: 'lookOneStep',
  parameters: { nearby: writes(integers()), states: reads(integers()), graph: readsPattern() },
  cost,
  body: (row, { nearby, states, graph }) =>
    when(nearby.at(row).ne(ROOT), () => nearby.set(row, highestAround(graph, row, states))),
});

const decide = kernel({
  name: 'decideRoots',
  parameters: {
    states: writes(integers()),
    /** The last round that left a row undecided. Every writer stores the same number. */
    unfinished: writes(integers()),
    nearby: reads(integers()),
    graph: readsPattern(),
    round: integer(),
  },
  cost,
  body(row, { states, unfinished, nearby, graph, round }) {
    const state = states.at(row);
    when(state.ne(COVERED).and(state.ne(ROOT)), () => {
      const highest = highestAround(graph, row, nearby);
      const next = select(highest.eq(ROOT), uint(COVERED), select(highest.eq(state), uint(ROOT), state));
      states.set(row, next);
      when(next.eq(state).and(unfinished.at(0).ne(round)), () => unfinished.set(0, round));
    });
  },
});

/** Holds `ROOT` for each root. Every row of the graph is empty or holds its diagonal. */
export async function independentSet(graph: Pattern): Promise<DeviceArray<'u32'>> {
  const { device, rows } = graph;
  const states = device.array('u32', rows);
  await device.scope(async () => {
    const [nearby, unfinished] = [device.array('u32', rows), device.array('u32', 1)];
    device.launch(drawPriorities, rows, { states, graph });
    for (let round = 1; ; round++) {
      device.launch(lookOneStep, rows, { nearby, states, graph });
      device.launch(decide, rows, { states, unfinished, nearby, graph, round });
      const [last] = await unfinished.read();
      if (last !== round) return;
    }
  });
  return states;
}

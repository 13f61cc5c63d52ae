/** How a chain's pairs of flavours are shared among groups of ranks. */
import Type from 'typebox';
import type { Problem } from '../../../io/input-error.js';
import { type CountedQuark, pairsOf } from '../../../lattice/hmc/shares.js';
import type { SolverChoice } from '../../../lattice/quarks/sea.js';
import { under } from './common.js';
import { checkSchwarz } from './schwarz.js';

export const flavourGroupsSchema = Type.Integer({
  minimum: 1,
  maximum: 512,
  description:
    'Divides the job’s ranks into this many groups, each of which holds the whole lattice and solves its share of the pairs of Wilson quarks. With fewer ranks, each is a group. By default 1.',
});

interface Grouped {
  flavourGroups?: number | undefined;
}

/** The ranks must be a multiple of it. */
export function groupsOn({ flavourGroups = 1 }: Grouped, ranks: number): number {
  return Math.min(flavourGroups, ranks);
}

/** Groups and the Schwarz solver both act on pairs of Wilson quarks, and on nothing else. */
export function checkSharing(
  spec: Grouped & { quarks: readonly CountedQuark[]; solver: SolverChoice },
): Problem[] {
  const { flavourGroups = 1, quarks, solver } = spec;
  const pairs = quarks.reduce((sum, quark) => sum + pairsOf(quark), 0);
  const problems = under('spec.solver', checkSchwarz(solver));
  if (flavourGroups > Math.max(1, pairs)) {
    const message = `must be at most ${Math.max(1, pairs)}, as each group solves a pair of Wilson quarks, and the sea has ${pairs}`;
    problems.push({ field: 'spec.flavourGroups', message });
  }
  if (solver.method === 'schwarz' && pairs === 0) {
    const message =
      'can be `schwarz` only with a pair of Wilson quarks in the sea, as staggered and odd flavours take a multi-shift CG';
    problems.push({ field: 'spec.solver.method', message });
  }
  return problems;
}

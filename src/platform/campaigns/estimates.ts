/**
 * A quantity at each of a campaign's points. It comes from the checkpointed steps of the point's own jobs, under
 * the names that they gave, so nothing else in their ensemble changes it.
 */
import { InputError } from '../../io/input-error.js';
import { canonicalHash } from '../../io/json.js';
import { quantityIn } from '../../kinds/series.js';
import { estimateQuantity, noEstimate, type Quantity } from '../../stats/derived.js';
import type { Summary } from '../../stats/replicas.js';
import { HistoryReader } from '../ensembles/histories.js';
import { extentOf, type Recipe, rosterOf } from '../ensembles/roster.js';
import { groupsOf } from '../groups.js';
import type { Store } from '../store/store.js';
import { chainOf } from './goal.js';
import type { Point } from './points.js';

/** Points are read together until they hold this many steps. */
const STEPS_AT_ONCE = 50_000;
const MOST_REMEMBERED = 20_000;

/** Oldest first. A table is polled, and most of its points have not moved since. */
const remembered = new Map<string, Summary>();

function remember(key: string, summary: Summary): void {
  remembered.set(key, summary);
  for (const oldest of remembered.keys()) {
    if (remembered.size <= MOST_REMEMBERED) return;
    remembered.delete(oldest);
  }
}

function stepsOf({ jobs }: Point): number {
  return jobs.reduce((sum, job) => sum + (job.checkpointStep ?? 0), 0);
}

/** A fit or a named formula may differ from point to point, as with the length of the lattice. A text is why it has none. */
function quantityOf({ kind, spec }: Recipe, text: string): Quantity | string {
  try {
    return quantityIn(chainOf(kind, 'observable'), spec, text);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Reads the chains of all the points, and gives the function that estimates one of them. */
async function estimatorOf(store: Store, points: readonly Point[], text: string) {
  const roster = await rosterOf(store, { jobIds: points.flatMap(({ jobIds }) => jobIds) });
  const members = roster.chains.flatMap((chain) => chain.jobs.map((job) => ({ ...job, chain })));
  const byJob = new Map(members.map((member) => [member.jobId, member]));
  const recipes = new Set(members.map(({ recipe }) => recipe));
  const quantities = new Map([...recipes].map((recipe) => [recipe, quantityOf(recipe, text)]));

  const reader = new HistoryReader(store, { ...roster, surveys: [] });
  const names = new Set(
    [...quantities.values()].flatMap((one) => (typeof one === 'string' ? [] : one.observables)),
  );
  const histories = await Promise.all(
    [...names].map(async (name) => ({ name, byChain: await reader.read(() => name) })),
  );

  return ({ jobIds }: Point): Summary => {
    const own = jobIds.flatMap((id) => byJob.get(id) ?? []);
    const recipe = own[0]?.recipe;
    if (!recipe) return noEstimate('there are no samples to average yet');
    const quantity = quantities.get(recipe) as Quantity | string;
    if (typeof quantity === 'string') return noEstimate(quantity);
    const chains = own.map(({ chain }) => {
      const series = histories.map(
        ({ name, byChain }) => [name, byChain.get(chain.id) ?? { steps: [], values: [] }] as const,
      );
      return { series: Object.fromEntries(series), thermalization: extentOf(chain).thermalization };
    });
    return estimateQuantity(quantity, chains, chainOf(recipe.kind, 'observable').constants(recipe.spec));
  };
}

/** In the order of the points. */
export async function estimatePoints(
  store: Store,
  points: readonly Point[],
  formula: string,
): Promise<Summary[]> {
  const keyOf = ({ jobs }: Point) =>
    canonicalHash([formula, jobs.map((job) => [job.id, job.state, job.attempts, job.checkpointStep])]);
  const summaries = new Map(points.map((point) => [point, remembered.get(keyOf(point))]));

  const unknown = points.filter((point) => !summaries.get(point));
  for await (const batch of groupsOf(unknown, stepsOf, STEPS_AT_ONCE)) {
    const estimate = await estimatorOf(store, batch, formula);
    for (const point of batch) {
      const summary = estimate(point);
      summaries.set(point, summary);
      remember(keyOf(point), summary);
    }
  }
  return [...summaries.values()] as Summary[];
}

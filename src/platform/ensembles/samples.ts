/** What statistics reads of an ensemble, or of chosen jobs: checkpointed steps only, and each chain once. */
import { kindNamed } from '../../kinds/registry.js';
import { estimateQuantity, parseQuantity, type Quantity } from '../../stats/derived.js';
import { type Summary, warned } from '../../stats/replicas.js';
import type { Store } from '../store/store.js';
import { type History, HistoryReader } from './histories.js';
import { Names } from './names.js';
import { allMembers, extentOf, type Roster, rosterOf, type Selection, sharedSeedWarning } from './roster.js';
import { chainTraits, findEnsemble, plainChain } from './rows.js';

export type { Selection };

export interface ChainSamples {
  chainId: string;
  /** Null for an imported chain. */
  jobId: string | null;
  series: Record<string, History>;
  thermalization: number | undefined;
}

export interface Samples {
  chains: ChainSamples[];
  constants: Record<string, number>;
}

/** One look at a selection, which any number of observables can share. */
export class Sampler {
  readonly names: Names;
  private readonly reader: HistoryReader;

  constructor(
    private readonly store: Store,
    private readonly roster: Roster,
  ) {
    this.names = new Names(roster);
    this.reader = new HistoryReader(store, roster);
  }

  /** Those that are stored, and those that its chains will measure. */
  async observables(): Promise<string[]> {
    const { rows } = await this.store.pool.query<{ name: string }>(
      'SELECT name FROM series WHERE job_id = ANY($1::uuid[]) GROUP BY name ORDER BY min(id)',
      [allMembers(this.roster).map(({ jobId }) => jobId)],
    );
    const planned = this.names.recipes.flatMap(
      ({ kind, spec }) => kindNamed(kind).chain?.observables(spec) ?? [],
    );
    const given = new Set([...planned, ...rows.map(({ name }) => name)]);
    return [...new Set([...given].flatMap((name) => this.names.inEnsemble(name)))];
  }

  async quantity(text: string): Promise<Quantity> {
    return parseQuantity(text, await this.observables(), this.names.derived);
  }

  /** A chain that has none of the observables is left out. */
  async chains(observables: readonly string[]): Promise<ChainSamples[]> {
    const histories: Awaited<ReturnType<HistoryReader['read']>>[] = [];
    for (const name of observables) histories.push(await this.reader.read(this.names.inJobs(name)));
    return this.roster.chains.flatMap((chain) => {
      const own = histories.map((byChain) => byChain.get(chain.id));
      if (!own.some(Boolean)) return [];
      const series = observables.map((name, index) => {
        const { steps = [], values = [] } = own[index] ?? {};
        return [name, { steps, values }] as const;
      });
      const { lead, thermalization } = extentOf(chain);
      const jobId = own.find((history) => history?.jobId)?.jobId ?? lead?.jobId ?? null;
      return { chainId: chain.id, jobId, series: Object.fromEntries(series), thermalization };
    });
  }

  async constants(): Promise<Record<string, number>> {
    const [ensembleId] = this.roster.ensembleIds;
    if (ensembleId === undefined) return {};
    const { kind, spec } =
      this.names.recipes.find((recipe) => kindNamed(recipe.kind).chain) ??
      plainChain(await findEnsemble(this.store, ensembleId));
    return chainTraits(kind).constants(spec);
  }

  /** The summary's `replicas` follow `chains`. */
  async estimate(text: string, known: string[]): Promise<{ summary: Summary; chains: ChainSamples[] }> {
    const quantity = parseQuantity(text, known, this.names.derived);
    const chains = await this.chains(quantity.observables);
    const clashes = new Set(this.names.clashes(text, quantity.observables));
    const used = new Set(chains.map(({ chainId }) => chainId));
    const sharedSeed = sharedSeedWarning(this.roster.chains.filter(({ id }) => used.has(id)));
    return {
      summary: warned(estimateQuantity(quantity, chains, await this.constants()), ...clashes, sharedSeed),
      chains,
    };
  }
}

export async function samplerOf(store: Store, selection: Selection): Promise<Sampler> {
  if ('ensembleId' in selection) await findEnsemble(store, selection.ensembleId);
  return new Sampler(store, await rosterOf(store, selection));
}

export async function readChains(
  store: Store,
  selection: Selection,
  names: readonly string[],
): Promise<Samples> {
  const sampler = await samplerOf(store, selection);
  return { chains: await sampler.chains(names), constants: await sampler.constants() };
}

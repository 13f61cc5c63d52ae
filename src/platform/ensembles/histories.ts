/** One observable along every chain of a roster: what was measured in the run, and what surveys added. */
import type { SurveyTarget } from '../../kinds/kind.js';
import { kindNamed } from '../../kinds/registry.js';
import { groupsOf } from '../groups.js';
import type { Store } from '../store/store.js';
import type { SeriesName } from './names.js';
import type { Member, Roster } from './roster.js';

/** A statement reads whole series, until they may hold this many values. Other requests are served in between. */
const VALUES_AT_ONCE = 50_000;
/** A step as a 32-bit integer, and its value as a double. */
const RECORD_BYTES = 12;

export interface History {
  steps: number[];
  values: number[];
}

/** With the job that has the most of it, where it was measured in the run. */
export type ChainHistory = History & { jobId?: string };

export function decodeHistory(records: Buffer): History {
  const history: History = { steps: [], values: [] };
  for (let at = 0; at < records.length; at += RECORD_BYTES) {
    history.steps.push(records.readInt32BE(at));
    history.values.push(records.readDoubleBE(at + 4));
  }
  return history;
}

/** By job, up to its checkpoint. */
async function readJobs(
  { pool }: Store,
  members: Member[],
  nameIn: SeriesName,
): Promise<Map<string, History>> {
  const histories = new Map<string, History>();
  const measured = members.filter(({ steps, recipe }) => steps > 0 && nameIn(recipe));
  for await (const batch of groupsOf(measured, ({ steps }) => steps, VALUES_AT_ONCE)) {
    const { rows } = await pool.query<{ jobId: string; records: Buffer | null }>(
      `SELECT wanted.job_id AS "jobId", (
         SELECT string_agg(int4send(step) || float8send(value), '') FROM (
           SELECT step, value FROM measurements
           WHERE series_id = (SELECT id FROM series WHERE job_id = wanted.job_id AND name = wanted.name)
             AND step <= wanted.last
           ORDER BY step
         ) AS ordered
       ) AS records
       FROM unnest($1::uuid[], $2::text[], $3::int[]) AS wanted (job_id, name, last)`,
      [
        batch.map(({ jobId }) => jobId),
        batch.map(({ recipe }) => nameIn(recipe)),
        batch.map(({ steps }) => steps),
      ],
    );
    for (const { jobId, records } of rows) if (records) histories.set(jobId, decodeHistory(records));
  }
  return histories;
}

/** `history` with the values of `more` at the steps that it lacks. */
function filledIn(history: ChainHistory | undefined, more: Map<number, number>): ChainHistory {
  const byStep = new Map(more);
  history?.steps.forEach((step, index) => byStep.set(step, history.values[index] as number));
  const steps = [...byStep.keys()].sort((a, b) => a - b);
  return { ...history, steps, values: steps.map((step) => byStep.get(step) as number) };
}

export class HistoryReader {
  private surveyed: Promise<Map<string, (SurveyTarget | undefined)[]>> | undefined;

  constructor(
    private readonly store: Store,
    private readonly roster: Roster,
  ) {}

  /** By chain. A chain that has no value of it is absent. */
  async read(nameIn: SeriesName): Promise<Map<string, ChainHistory>> {
    const { chains } = this.roster;
    const inRun = await readJobs(
      this.store,
      chains.flatMap(({ jobs }) => jobs),
      nameIn,
    );
    const afterwards = await this.readSurveys(nameIn);
    const histories = new Map<string, ChainHistory>();
    for (const { id, jobs } of chains) {
      let fullest: ChainHistory | undefined;
      for (const { jobId } of jobs) {
        const history = inRun.get(jobId);
        if (history && history.steps.length > (fullest?.steps.length ?? 0)) fullest = { ...history, jobId };
      }
      const more = afterwards.get(id);
      const history = more ? filledIn(fullest, more) : fullest;
      if (history) histories.set(id, history);
    }
    return histories;
  }

  /** By chain and step. Of two surveys that measured one configuration, the older counts. */
  private async readSurveys(nameIn: SeriesName): Promise<Map<string, Map<number, number>>> {
    const byChain = new Map<string, Map<number, number>>();
    const histories = await readJobs(this.store, this.roster.surveys, nameIn);
    if (histories.size === 0) return byChain;
    for (const [jobId, targets] of await (this.surveyed ??= this.readTargets())) {
      const history = histories.get(jobId);
      history?.steps.forEach((surveyStep, index) => {
        const target = targets[surveyStep - 1];
        if (!target) return;
        const values = byChain.get(target.chainId) ?? new Map<number, number>();
        if (!values.has(target.step)) values.set(target.step, history.values[index] as number);
        byChain.set(target.chainId, values);
      });
    }
    return byChain;
  }

  /** By survey. A configuration that has since been deleted, or made anew with other bits, is undefined. */
  private async readTargets(): Promise<Map<string, (SurveyTarget | undefined)[]>> {
    const { rows } = await this.store.pool.query<Omit<SurveyTarget, 'skip'>>(
      'SELECT chain_id AS "chainId", step, file_id AS file FROM configurations WHERE ensemble_id = ANY($1)',
      [this.roster.ensembleIds],
    );
    const keyOf = ({ chainId, step, file }: (typeof rows)[number]) => `${chainId} ${step} ${file}`;
    const stored = new Set(rows.map(keyOf));
    return new Map(
      this.roster.surveys.map(({ jobId, recipe }) => {
        const targets = kindNamed(recipe.kind).survey?.targets(recipe.spec) ?? [];
        return [jobId, targets.map((target) => (stored.has(keyOf(target)) ? target : undefined))];
      }),
    );
  }
}

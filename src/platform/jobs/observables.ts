/** A job's observables, and formulas over them, from every step that it has stored. */
import { blaming, InputError } from '../../io/input-error.js';
import type { Table } from '../../io/table.js';
import { kindNamed } from '../../kinds/registry.js';
import { derivedOf, quantityIn, summarizeQuantity, summarizeSeries } from '../../kinds/series.js';
import type { Quantity } from '../../stats/derived.js';
import { Refusal } from '../errors.js';
import { estimateTable } from '../exports/estimate-table.js';
import type { Series } from '../store/generated/client.js';
import { readSeries } from '../store/measurements.js';
import type { Store } from '../store/store.js';
import type { ObservableResource, SeriesResource } from './resources.js';
import { documentOf, findJob, type JobRow } from './rows.js';

const ROWS_AT_ONCE = 20_000;
/** Anything else is taken for a formula. */
const PLAIN_NAME = /^[\w.]*$/;

function seriesOf({ db }: Store, jobId: string): Promise<Series[]> {
  return db.series.findMany({ where: { jobId }, orderBy: { id: 'asc' } });
}

async function summarized(store: Store, row: JobRow, seriesId: number): Promise<SeriesResource> {
  const { steps, values } = await readSeries(store, seriesId);
  return summarizeSeries(documentOf(row), steps, values);
}

export async function listObservables(store: Store, jobId: string): Promise<ObservableResource[]> {
  const row = await findJob(store, jobId);
  const all = await seriesOf(store, jobId);
  const observables: ObservableResource[] = [];
  function list(
    name: string,
    { steps, mean, error, tauInt, samples, thermalization, warning, formula }: SeriesResource,
  ) {
    observables.push({
      name,
      count: steps.length,
      mean,
      error,
      tauInt,
      samples,
      thermalization,
      warning,
      formula,
    });
  }
  for (const { id, name } of all) list(name, await summarized(store, row, id));
  for (const name of Object.keys(derivedOf(documentOf(row))))
    list(name, await estimateFormula(store, row, all, name));
  return observables;
}

/** The estimate is of the whole series, while the values are those past `after`. A formula has only an estimate. */
export async function showObservable(
  store: Store,
  jobId: string,
  name: string,
  after = -1,
): Promise<SeriesResource> {
  const row = await findJob(store, jobId);
  const all = await seriesOf(store, jobId);
  const series = all.find((candidate) => candidate.name === name);
  if (!series) return estimateFormula(store, row, all, name);
  const summary = await summarized(store, row, series.id);
  const seen = summary.steps.findLastIndex((step) => step <= after) + 1;
  return { ...summary, steps: summary.steps.slice(seen), values: summary.values.slice(seen) };
}

/** An observable's steps and values, streamed; or a formula's estimate, as one row. */
export async function observableTable(store: Store, jobId: string, name: string, after = -1): Promise<Table> {
  const row = await findJob(store, jobId);
  const all = await seriesOf(store, jobId);
  const series = all.find((candidate) => candidate.name === name);
  const title = `${row.name ?? row.id} ${name}`;
  if (series) {
    const columns = [
      { name: 'step', type: 'integer' },
      { name: 'value', type: 'double' },
    ] as const;
    return { name: title, columns, rows: batchesOf(store, series.id, after) };
  }
  return estimateTable(title, await estimateFormula(store, row, all, name));
}

async function* batchesOf(store: Store, seriesId: number, from: number) {
  for (let after: number | undefined = from; after !== undefined;) {
    const { steps, values } = await readSeries(store, seriesId, { after, limit: ROWS_AT_ONCE });
    yield steps.map((step, index) => [step, values[index]]);
    after = steps[ROWS_AT_ONCE - 1];
  }
}

async function estimateFormula(
  store: Store,
  row: JobRow,
  all: readonly Series[],
  text: string,
): Promise<SeriesResource> {
  const derived = derivedOf(documentOf(row));
  const isNamed = Object.hasOwn(derived, text);
  if (PLAIN_NAME.test(text) && !isNamed) {
    const names = [...all.map(({ name }) => name), ...Object.keys(derived)];
    const message = `the job has no observable ${text}; it has ${names.join(', ') || 'none so far'}`;
    throw new Refusal('not-found', { field: 'name', message });
  }
  const { chain } = kindNamed(row.kind);
  if (!chain) {
    const message = `a formula is over the means of a Monte Carlo series, and a ${row.kind} job has none`;
    throw new InputError([{ field: 'name', message }]);
  }
  const quantity = await blaming('name', () => Promise.resolve(quantityIn(chain, row.spec, text)));
  const summary = summarizeQuantity(chain, row.spec, quantity, await historiesFor(store, quantity, all));
  return isNamed ? { ...summary, formula: derived[text] } : summary;
}

async function historiesFor(store: Store, { observables }: Quantity, all: readonly Series[]) {
  const wanted = all.filter(({ name }) => observables.includes(name));
  const histories = wanted.map(async ({ id, name }) => [name, await readSeries(store, id)] as const);
  return Object.fromEntries(await Promise.all(histories));
}

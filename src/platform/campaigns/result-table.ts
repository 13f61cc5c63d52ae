/** The results as one flat table, for CSV and the like: a column for each swept path, and for each value. */
import { type Column, type FilledColumn, filledColumn, filledTable, type Table } from '../../io/table.js';
import type { Store } from '../store/store.js';
import type { ResultResource } from './resources.js';
import { campaignResults } from './results.js';
import { findCampaign } from './rows.js';

const POINTS_AT_ONCE = 1000;

function resultColumns(
  items: readonly ResultResource[],
  paths: readonly string[],
  hasMean: boolean,
): FilledColumn[] {
  type Fixed = Exclude<keyof ResultResource, 'parameters' | 'values' | 'jobIds'>;
  const fixed = (type: Column['type'], ...names: Fixed[]) =>
    names.map((name) => ({ name, type, cells: items.map((item) => item[name]) }));
  const swept = paths.map((path) => filledColumn(path, items, ({ parameters }) => parameters[path]));
  const resultPaths = new Set(items.flatMap(({ values = {} }) => Object.keys(values)));
  const ofResult = [...resultPaths].map((path) =>
    filledColumn(`result.${path}`, items, ({ values }) => values?.[path]),
  );
  return [
    ...fixed('integer', 'point'),
    ...swept,
    ...(hasMean ? fixed('double', 'mean', 'error', 'tauInt') : []),
    ...ofResult,
    ...fixed('integer', 'samples'),
    ...fixed('text', 'ensembleId', 'state', 'outcome', 'reason', 'warning', 'failure'),
  ];
}

/** Of every point. The columns depend on all of them, and their number is bounded, so they are read first. */
export async function resultTable(store: Store, id: string, observable: string | undefined): Promise<Table> {
  const { name, paths } = await findCampaign(store, id);
  let page = await campaignResults(store, id, { observable, limit: POINTS_AT_ONCE });
  const items = [...page.items];
  while (page.next !== null) {
    page = await campaignResults(store, id, { observable, limit: POINTS_AT_ONCE, cursor: page.next });
    items.push(...page.items);
  }
  const columns = resultColumns(items, paths, page.observable !== null);
  return filledTable(`${name ?? 'campaign'} ${page.observable ?? 'results'}`, columns);
}

import { type Column, columnsOf, type Table } from '../../io/table.js';
import { kindNamed } from '../../kinds/registry.js';
import { type Point, pointsOf } from '../campaigns/points.js';
import { findCampaign } from '../campaigns/rows.js';
import type { Store } from '../store/store.js';
import { chooseObservables } from './observables.js';
import { parameterCells, parameterColumns } from './parameters.js';
import { checkpointedSeries, seriesNames, trackOf } from './series.js';
import { rowsOf, TRACK_COLUMNS } from './tracks.js';

async function* tracksOf(store: Store, points: Point[], swept: Column[], names: readonly string[]) {
  for (const { index, parameters, jobIds } of points) {
    const cells = parameterCells(swept, parameters);
    for (const series of await checkpointedSeries(store, 'own', jobIds, names)) {
      const chain = series.chain_id === null ? [] : [series.ensemble_id, series.chain_id];
      yield trackOf(series, [index, series.replica, ...cells, ...chain, series.job_id]);
    }
  }
}

/** What its results are made of: the checkpointed steps of its own jobs, without those that failed. */
export async function exportCampaign(store: Store, id: string, asked: readonly string[]): Promise<Table> {
  const { name, kind, paths } = await findCampaign(store, id);
  const points = await pointsOf(store, id);
  const parameters = points.map((point) => point.parameters);
  const swept = parameterColumns(paths, parameters);
  const jobIds = points.flatMap((point) => point.jobIds);
  const names = chooseObservables(await seriesNames(store, jobIds), asked);

  const ids = kindNamed(kind).chain ? ['ensembleId', 'chainId', 'jobId'] : ['jobId'];
  return {
    name: name || `campaign-${id}`,
    columns: [
      ...columnsOf('integer', 'point', 'replica'),
      ...swept,
      ...columnsOf('text', ...ids),
      ...TRACK_COLUMNS,
    ],
    rows: rowsOf(store, tracksOf(store, points, swept, names)),
  };
}

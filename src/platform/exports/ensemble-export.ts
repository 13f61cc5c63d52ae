import { leavesOf } from '../../io/leaves.js';
import { columnsOf, type Table } from '../../io/table.js';
import { rosterOf } from '../ensembles/roster.js';
import { findEnsemble } from '../ensembles/rows.js';
import { Sampler } from '../ensembles/samples.js';
import type { Store } from '../store/store.js';
import { chainTracks } from './chain-tracks.js';
import { chooseObservables } from './observables.js';
import { parameterCells, parameterColumns } from './parameters.js';
import { rowsOf, TRACK_COLUMNS } from './tracks.js';

/** Each chain once, up to its checkpoint. Every row carries the physics, so that exports can be joined. */
export async function exportEnsemble(
  store: Store,
  ensembleId: string,
  asked: readonly string[],
): Promise<Table> {
  const { key } = await findEnsemble(store, ensembleId);
  const roster = await rosterOf(store, { ensembleId });
  const observables = chooseObservables(await new Sampler(store, roster).observables(), asked);

  const physics = leavesOf({ ...(key as object), version: undefined });
  const columns = parameterColumns(Object.keys(physics), [physics]);
  const cells = parameterCells(columns, physics);

  const tracks = chainTracks(store, roster, observables, (chainId, jobId) => [...cells, chainId, jobId]);
  return {
    name: `ensemble-${ensembleId.slice(0, 8)}`,
    columns: [...columns, ...columnsOf('text', 'chainId', 'jobId'), ...TRACK_COLUMNS],
    rows: rowsOf(store, tracks),
  };
}

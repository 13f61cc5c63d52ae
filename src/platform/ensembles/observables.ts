/** One observable or formula of an ensemble, chain by chain. It is always current. */
import { InputError } from '../../io/input-error.js';
import type { Table } from '../../io/table.js';
import type { ReplicaSummary } from '../../stats/replicas.js';
import { Refusal } from '../errors.js';
import { estimateTable } from '../exports/estimate-table.js';
import type { Store } from '../store/store.js';
import type { EnsembleObservable } from './resources.js';
import { samplerOf } from './samples.js';

export async function showEnsembleObservable(
  store: Store,
  ensembleId: string,
  name: string,
): Promise<EnsembleObservable> {
  const sampler = await samplerOf(store, { ensembleId });
  const { summary, chains } = await sampler
    .estimate(name, await sampler.observables())
    .catch((error: unknown) => {
      if (!(error instanceof InputError && /^[\w.]+$/.test(name))) throw error;
      throw new Refusal('not-found', { field: 'name', message: error.message });
    });
  const { mean, error, tauInt, samples, warning, agreement, replicas } = summary;
  const described = chains.map(({ chainId, jobId, series }, index) => ({
    chainId,
    jobId,
    ...(replicas[index] as ReplicaSummary),
    ...series[name],
  }));
  return { name, mean, error, tauInt, samples, warning, agreement, chains: described };
}

/** Every value of an observable, or the estimate of a formula. */
export function tableOf(observable: EnsembleObservable): Table {
  const { name, chains } = observable;
  if (chains.some(({ steps }) => !steps)) return estimateTable(name, observable);
  function* rows() {
    for (const { chainId, jobId, thermalization, steps = [], values = [] } of chains)
      yield steps.map((step, index) => [chainId, jobId, step, step > thermalization, values[index] ?? null]);
  }
  const columns: Table['columns'] = [
    { name: 'chainId', type: 'text' },
    { name: 'jobId', type: 'text' },
    { name: 'step', type: 'integer' },
    { name: 'thermalized', type: 'boolean' },
    { name: 'value', type: 'double' },
  ];
  return { name, columns, rows: rows() };
}

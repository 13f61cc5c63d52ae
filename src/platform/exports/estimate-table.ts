import { columnsOf, type Table } from '../../io/table.js';
import type { SeriesResource } from '../jobs/resources.js';

type Estimate = Pick<SeriesResource, 'mean' | 'error' | 'tauInt' | 'samples' | 'warning'>;

const COLUMNS = [
  ...columnsOf('double', 'mean', 'error', 'tauInt'),
  ...columnsOf('integer', 'samples'),
  ...columnsOf('text', 'warning'),
];

/** A formula has no values, so its table is its estimate. */
export function estimateTable(name: string, { mean, error, tauInt, samples, warning }: Estimate): Table {
  return { name, columns: COLUMNS, rows: [[[mean, error, tauInt, samples, warning]]] };
}

/** An analysis as one flat table, for CSV and the like. */
import { filledColumn, filledTable, type Table } from '../../io/table.js';
import type { AnalysisItem, AnalysisResource } from './resources.js';

type Measure = Exclude<keyof AnalysisItem, 'parameters' | 'warning'>;

const MEASURES: Record<AnalysisResource['type'], Measure[]> = {
  formula: ['mean', 'error'],
  integral: ['x', 'mean', 'error', 'integral', 'integralError'],
  fit: ['x', 'mean', 'error', 'fit', 'fitError'],
  reweight: ['mean', 'error', 'effectiveSamples'],
};

/** A fit's values at the x that were asked for follow the points, as rows that have only the polynomial. */
export function analysisTable({ type, items, fit }: AnalysisResource): Table {
  const asked = (fit?.values ?? []).map(({ x, mean, error }): AnalysisItem => ({
    parameters: {},
    x,
    mean: null,
    error: null,
    fit: mean,
    fitError: error,
  }));
  const all = [...items, ...asked];
  const paths = [...new Set(items.flatMap(({ parameters }) => Object.keys(parameters)))];
  const columns = [
    ...paths.map((path) => filledColumn(path, all, ({ parameters }) => parameters[path])),
    ...MEASURES[type].map((name) => ({
      name,
      type: 'double' as const,
      cells: all.map((item) => item[name]),
    })),
    { name: 'warning', type: 'text' as const, cells: all.map(({ warning }) => warning) },
  ];
  return filledTable(type, columns);
}

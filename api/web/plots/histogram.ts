import uPlot from 'uplot';
import { count, counted, figure } from '../core/format.js';
import { axis, type Design, Plot, seriesColour, verticalAxis } from './plot.js';

const MOST_BINS = 60;

/** Rice's rule gives the number of equal bins, 2 n^(1/3). An empty one on each side leaves room for the bars. */
function binned(values: number[]): [centres: number[], counts: number[]] {
  if (values.length === 0) return [[], []];
  const min = values.reduce((least, value) => Math.min(least, value));
  const max = values.reduce((most, value) => Math.max(most, value));
  const bins = min === max ? 1 : Math.min(MOST_BINS, Math.ceil(2 * Math.cbrt(values.length)));
  const width = (max - min) / bins || Math.abs(min) || 1;
  const start = min === max ? min - width / 2 : min;
  const counts = new Array<number>(bins + 2).fill(0);
  for (const value of values) {
    const bin = 1 + Math.min(bins - 1, Math.floor((value - start) / width));
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
  return [counts.map((_, bin) => start + (bin - 0.5) * width), counts];
}

function design(): Design {
  const bars = {
    label: 'count',
    fill: `${seriesColour(0)}b0`,
    stroke: seriesColour(0),
    width: 0,
    points: { show: false },
    paths: uPlot.paths.bars?.({ size: [0.92, Infinity] }),
    value: (_: uPlot, value: number | null) => count(value),
  };
  return {
    series: [{ label: 'near', value: (_, value: number | null) => figure(value) }, bars],
    scales: { x: { time: false }, y: { range: (_, _min, max) => [0, 1.06 * max || 1] } },
    axes: [axis(undefined, { size: 30, space: 64 }), verticalAxis()],
  };
}

export class HistogramPlot extends Plot {
  draw(name: string, values: number[]): void {
    this.show(name, `Histogram of ${name}, ${counted(values.length, 'value')}`, design, binned(values));
  }
}

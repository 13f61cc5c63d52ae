/** A chart that follows its box and the colour scheme, and keeps its zoom when its data change. */
import uPlot from 'uplot';
import { h } from '../core/dom.js';
import { figure } from '../core/format.js';

const SERIES_COLOURS = 6;
const KEYS = 'The arrow keys move the cursor, + zooms in, and − shows everything.';
/** An arrow key moves the cursor by at least this share of the points in view. */
const STRIDE = 1 / 200;

export type Design = Pick<uPlot.Options, 'series' | 'scales' | 'axes' | 'hooks'>;

export function colour(name: string): string {
  return getComputedStyle(document.documentElement)
    .getPropertyValue(`--${name}`)
    .replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3');
}

export function seriesColour(index: number): string {
  return colour(`series-${index % SERIES_COLOURS}`);
}

const font = (pixels = 12) => `${pixels}px ${getComputedStyle(document.body).fontFamily}`;

export function axis(label: string | undefined, settings: uPlot.Axis = {}): uPlot.Axis {
  const line = { stroke: colour('line'), width: 1 };
  const values = (_: uPlot, splits: (number | null)[]) =>
    splits.map((at) => (at === null ? '' : figure(at, 12)));
  return {
    label,
    font: font(),
    labelFont: font(13),
    stroke: colour('muted'),
    grid: line,
    ticks: line,
    values,
    ...settings,
  };
}

/** As wide as its longest label. */
export function verticalAxis(label?: string): uPlot.Axis {
  const size = (_: uPlot, values: string[] | null) =>
    22 + 7 * Math.max(3, ...(values ?? []).map(({ length }) => length));
  return axis(label, { size });
}

/** Draws within the axes, in the canvas's own pixels. */
export function paint({ ctx, bbox }: uPlot, draw: (context: CanvasRenderingContext2D) => void): void {
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.beginPath();
  draw(ctx);
  ctx.restore();
}

export class Plot {
  readonly element = h('div', { class: 'plot', role: 'figure', tabindex: 0, 'aria-description': KEYS });
  private chart: uPlot | undefined;
  private shown: { key: string; design: () => Design; data: uPlot.AlignedData } | undefined;
  private isZoomed = false;

  constructor(
    page: AbortSignal,
    private readonly height: number,
  ) {
    // Resizing within the observer's own call would make it report a loop.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    observer.observe(this.element);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.build(), {
      signal: page,
    });
    this.element.addEventListener('keydown', (event) => this.press(event));
    this.element.addEventListener('dblclick', () => (this.isZoomed = false));
    page.addEventListener('abort', () => {
      observer.disconnect();
      this.chart?.destroy();
    });
  }

  /** The chart is built anew only when `key`, which stands for the design, changes. */
  show(key: string, description: string, design: () => Design, data: uPlot.AlignedData): void {
    const isSameDesign = key === this.shown?.key;
    this.shown = { key, design, data };
    this.element.ariaLabel = description;
    if (!this.chart || !isSameDesign) {
      this.build();
      return;
    }
    this.chart.setData(data, !this.isZoomed);
    if (this.isZoomed) this.chart.redraw();
  }

  private size() {
    return { width: Math.max(this.element.clientWidth, 200), height: this.height };
  }

  private fit(): void {
    if (this.chart?.width !== this.size().width) this.chart?.setSize(this.size());
  }

  private build(): void {
    if (!this.shown) return;
    this.chart?.destroy();
    this.isZoomed = false;
    const design = this.shown.design();
    const hooks = { ...design.hooks, setSelect: [() => void (this.isZoomed = true)] };
    const options = { ...design, ...this.size(), hooks, cursor: { y: false } };
    this.chart = new uPlot(options, this.shown.data, this.element);
  }

  private press(event: KeyboardEvent): void {
    const { chart } = this;
    if (!chart || event.ctrlKey || event.metaKey || event.altKey) return;
    const xs = chart.data[0];
    const [first = 0, last = xs.length - 1] = chart.series[0]?.idxs ?? [];
    const index = chart.cursor.idx ?? first - 1;
    const stride = Math.ceil((last - first + 1) * STRIDE);
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: index - stride,
      ArrowRight: index + stride,
      Home: first,
      End: last,
    };
    const move = moves[event.key];
    if (move === undefined && event.key !== '+' && event.key !== '-') return;
    event.preventDefault();
    const x = xs[Math.min(last, Math.max(first, move ?? index))] ?? 0;
    if (move === undefined) this.zoom(chart, event.key === '+' ? x : undefined);
    chart.setCursor({ left: chart.valToPos(x, 'x'), top: 0 });
  }

  private zoom(chart: uPlot, centre: number | undefined): void {
    this.isZoomed = centre !== undefined;
    const { min = 0, max = 1 } = chart.scales.x ?? {};
    chart.batch(() => {
      if (centre === undefined) chart.setData(chart.data);
      else chart.setScale('x', { min: (min + centre) / 2, max: (max + centre) / 2 });
    });
  }
}

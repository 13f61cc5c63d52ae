/** The observables of a job or of an ensemble: the history and histogram of one, and the averages of all. */
import type { ObservableResource } from '../../../src/platform/jobs/resources.js';
import { type Child, h } from '../core/dom.js';
import type { Feed } from '../core/feed.js';
import { count, estimate, figure, sentence } from '../core/format.js';
import type { Visit } from '../core/visit.js';
import { HistogramPlot } from '../plots/histogram.js';
import { type History, HistoryPlot, valuesAfterThermalization } from '../plots/history.js';
import { facts, remark } from './blocks.js';
import { button } from './fields.js';
import { notice } from './notices.js';
import type { QuantityPicker } from './quantity.js';
import { table } from './table.js';

const PLOT_HEIGHT = 260;

type Average = Pick<ObservableResource, 'mean' | 'error' | 'tauInt' | 'samples' | 'warning'>;

/** Empty for a series that is not a Monte Carlo one. */
export function averageFacts(average: Average, more: Record<string, Child>): Child {
  const { samples, warning } = average;
  const known = {
    'Mean ± error': estimate(average),
    'Autocorrelation time': figure(average.tauInt, 3),
    Samples: count(samples),
  };
  return [
    facts({ ...(samples === undefined ? {} : known), ...more }, 'large'),
    warning && notice('warning', 'Take care:', sentence(warning)),
  ];
}

function checkbox(label: string, changed: () => void) {
  const input = h('input', { type: 'checkbox', onchange: changed });
  return { input, element: h('label', { class: 'row' }, input, label) };
}

export function seriesPlots<Loaded extends History>(visit: Visit, feed: Feed<Loaded | null>): HTMLElement {
  const history = new HistoryPlot(visit.signal, PLOT_HEIGHT);
  const histogram = new HistogramPlot(visit.signal, PLOT_HEIGHT);
  const logarithmic = checkbox('Logarithmic', draw);
  const caption = remark('');
  const hasValues = (value: Loaded | null | undefined): value is Loaded =>
    Boolean(value?.traces.some(({ steps }) => steps.length > 0));

  function draw(): void {
    const { value } = feed;
    if (!hasValues(value)) return;
    history.draw(value, logarithmic.input.checked);
    histogram.draw(value.name, value.traces.flatMap(valuesAfterThermalization));
    const marks =
      'The dashed line is the mean. It leaves out the shaded thermalisation, as does the histogram. ';
    caption.textContent = `${value.mean === undefined ? '' : marks}Drag to zoom, and double-click to see everything.`;
  }

  const plots = h('div', { class: 'columns lopsided' }, history.element, histogram.element);
  const element = h(
    'div',
    { class: 'stack' },
    plots,
    h('div', { class: 'row apart' }, caption, logarithmic.element),
  );
  feed.reveal(element, hasValues);
  feed.listen(draw);
  return element;
}

export function observableTable(
  observables: (Average & { name: string; count?: number })[],
  picker: QuantityPicker,
) {
  const hasAverages = observables.some(({ samples }) => samples !== undefined);
  function nameCell({ name, warning }: (typeof observables)[number]): Child {
    function show(): void {
      picker.choose(name);
      picker.element.scrollIntoView({ block: 'nearest' });
    }
    const pressed = String(name === picker.name);
    return [
      button(name, show, true, { class: 'link', 'aria-pressed': pressed }),
      warning && h('span', { class: 'tag warning', title: warning }, 'doubtful'),
    ];
  }
  return table('Observables', observables, ({ name }) => name, [
    { title: 'Observable', cell: nameCell },
    hasAverages && { title: 'Mean ± error', style: 'number', cell: estimate },
    hasAverages && {
      title: 'Autocorrelation',
      style: 'number minor',
      cell: ({ tauInt }) => figure(tauInt, 3),
    },
    {
      title: hasAverages ? 'Samples' : 'Values',
      style: 'number minor',
      cell: (item) => count(item.samples ?? item.count),
    },
  ]);
}

import type { ObservableResource, SeriesResource } from '../../../../src/platform/jobs/resources.js';
import type { Child } from '../../core/dom.js';
import { Feed } from '../../core/feed.js';
import { counted, figure } from '../../core/format.js';
import { get, getAll, path, withQuery } from '../../core/service.js';
import { Actions } from '../../parts/actions.js';
import { card, shortCard } from '../../parts/blocks.js';
import { empty } from '../../parts/notices.js';
import { averageFacts, observableTable, seriesPlots } from '../../parts/observables.js';
import { QuantityPicker } from '../../parts/quantity.js';
import type { History } from '../../plots/history.js';
import { records, type WatchedJob } from './watched.js';

interface Loaded extends History {
  series: SeriesResource;
  attempts: number | undefined;
}

/** Asks only for the new steps, unless another attempt may have computed the old ones again. */
async function loadSeries(
  job: WatchedJob,
  name: string,
  signal: AbortSignal,
  before?: Loaded | null,
): Promise<Loaded> {
  const attempts = job.feed.value?.attempts;
  const kept = before?.name === name && before.attempts === attempts ? before.series : undefined;
  const address = withQuery(job.address + path`/observables/${name}`, { after: kept?.steps.at(-1) });
  const latest = await get<SeriesResource>(address, signal);
  const steps = kept?.steps.concat(latest.steps) ?? latest.steps;
  const values = kept?.values.concat(latest.values) ?? latest.values;
  const trace = { label: name, steps, values, thermalization: latest.thermalization?.steps };
  return { name, attempts, mean: latest.mean, traces: [trace], series: { ...latest, steps, values } };
}

function summary({ series }: Loaded): Child {
  const { thermalization, values } = series;
  return averageFacts(series, {
    Thermalisation:
      thermalization &&
      `${counted(thermalization.steps, 'step')}, ${thermalization.detected ? 'detected' : 'as given'}`,
    Latest: !thermalization && values.length > 0 && figure(values.at(-1), 8),
  });
}

export function observableCards(job: WatchedJob) {
  const { visit, address } = job;
  const actions = new Actions();
  const all = records(job, (signal) => getAll<ObservableResource>(`${address}/observables`, signal));
  const picker = new QuantityPicker(visit, () => {
    series.restart();
    all.reload();
  });
  const series = new Feed<Loaded | null>(visit.signal, async (signal, before) =>
    picker.name === undefined ? null : loadSeries(job, picker.name, signal, before),
  ).follow(job.feed, ({ state, attempts, progress }) => [state, attempts, progress.step]);

  all.listen((observables) => {
    const isChain = observables.some(({ samples }) => samples !== undefined);
    picker.offer(
      observables.map(({ name }) => name),
      isChain,
    );
    if (picker.name !== undefined && series.value === null) series.restart();
  });

  const downloads = (loaded: Loaded | null) =>
    loaded &&
    actions.tableDownloads('This series as', address + path`/observables/${loaded.name}`, loaded.name);
  const plots = card(
    'History and histogram',
    picker.element,
    series.view((loaded) => loaded && summary(loaded)),
    seriesPlots(visit, series),
    series.aside(downloads),
    actions.outcome,
  );
  const exports = new Actions();
  const averages = all.view((observables) =>
    observables.length > 0
      ? [
          observableTable(observables, picker),
          exports.tableDownloads('Every value as', `${address}/export`, 'measurements'),
        ]
      : empty('Nothing has been measured', 'Observables appear as the job takes its steps.'),
  );
  return {
    // A job of one step has no history.
    plots: all.reveal(plots, ({ length }) => length > 0 && job.feed.value?.progress.total !== 1),
    averages: shortCard('Observables', averages, exports.outcome),
  };
}

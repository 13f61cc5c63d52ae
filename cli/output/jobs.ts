/** Jobs and runners, for people. */
import type { JobResource, LogResource, ObservableResource, RunnerResource } from '../../src/client/index.js';
import { formatBytes } from '../../src/compute/description.js';
import { type Columns, estimate, facts, listing, moment, paragraphs, shortId } from './format.js';
import { type Series, warningLines } from './report.js';
import { separateSeries, sideBySide } from './series.js';

type Average = Pick<ObservableResource, 'mean' | 'error' | 'tauInt' | 'samples' | 'warning'>;

const AVERAGE_COLUMNS: Columns<Average> = {
  'mean(error)': (average) => (average.mean === undefined ? '' : estimate(average)),
  'tauInt>': ({ tauInt }) => tauInt?.toFixed(2),
  'samples>': ({ samples }) => samples,
};

export function stateOf({ state, requestedState }: Pick<JobResource, 'state' | 'requestedState'>): string {
  return requestedState && requestedState !== state ? `${state}, to be ${requestedState}` : state;
}

export function jobTable(jobs: JobResource[]): string[] {
  return listing(jobs, {
    job: ({ id }) => shortId(id),
    kind: ({ kind }) => kind,
    state: stateOf,
    'step>': ({ progress }) => `${progress.step}/${progress.total}`,
    owner: ({ owner }) => owner,
    submitted: ({ createdAt }) => moment(createdAt),
    campaign: ({ campaign }) => campaign && shortId(campaign.id),
    name: ({ name }) => name,
    tags: ({ tags }) => tags.join(', '),
  });
}

export function jobFacts(job: JobResource): string[] {
  const { campaign, progress } = job;
  return [
    `Job ${job.id}`,
    ...facts({
      state: stateOf(job),
      waiting: job.waiting,
      error: job.error?.message,
      step: `${progress.step}/${progress.total}`,
      tags: job.tags.join(', '),
      campaign: campaign && `${campaign.id}, point ${campaign.point}, replica ${campaign.replica}`,
      ensemble: job.ensembleId,
      after: job.after.join(', '),
      priority: job.priority,
      ranks: job.ranks,
      attempts: job.attempts,
      owner: job.owner,
      submitted: moment(job.createdAt),
      started: moment(job.startedAt),
      finished: moment(job.finishedAt),
    }),
  ];
}

export function logLines(log: LogResource[]): string[] {
  return log.map(({ time, level, message }) => `${time}  ${level === 'info' ? '' : `${level}: `}${message}`);
}

export function averageTable(averages: (Average & { name: string; count?: number })[]): string[] {
  if (averages.length === 0) return ['Nothing has been measured so far.'];
  const { single, series } = separateSeries(averages, estimate);
  const rows = listing(single, {
    observable: ({ name }) => name,
    ...AVERAGE_COLUMNS,
    'values>': ({ count }) => count,
  });
  return paragraphs(
    [...rows, ...warningLines(averages.map((average) => [average.name, average]))],
    sideBySide(series),
  );
}

/** The values come first, so that the average is what stays on the screen. */
export function seriesLines(name: string, series: Series): string[] {
  const { steps, values, thermalization } = series;
  const rows = listing([...steps.keys()], { 'step>': (at) => steps[at], value: (at) => values[at] ?? 'NaN' });
  const how = thermalization?.detected ? 'detected' : 'as given';
  return paragraphs(
    rows,
    series.mean === undefined ? [] : averageTable([{ ...series, name }]),
    thermalization ? [`Thermalisation: ${thermalization.steps} steps (${how})`] : [],
  );
}

export function runnerTable(runners: RunnerResource[]): string[] {
  return listing(runners, {
    runner: ({ id }) => shortId(id),
    host: ({ host }) => host,
    'pid>': ({ pid }) => pid,
    started: ({ startedAt }) => moment(startedAt),
    jobs: ({ jobs }) => jobs.map(shortId).join(' ') || 'idle',
    devices: ({ devices }) =>
      devices
        .map(({ name, backend, memoryBytes }) => `${name} (${backend}, ${formatBytes(memoryBytes)})`)
        .join(', '),
    'ranks>': ({ devices }) => Math.max(...devices.map(({ ranks }) => ranks?.most ?? 0)) || undefined,
    trouble: ({ devices }) => [...new Set(devices.flatMap(({ trouble }) => trouble ?? []))].join('; '),
  });
}

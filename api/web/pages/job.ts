/** One job. Its other parts are loaded again whenever the job itself shows that they may have changed. */
import type { AttemptResource, JobResource } from '../../../src/platform/jobs/resources.js';
import { type Child, h } from '../core/dom.js';
import { Feed } from '../core/feed.js';
import { count, duration, secondsBetween, sentence, shortId } from '../core/format.js';
import { get, path } from '../core/service.js';
import { setTitle, type Visit } from '../core/visit.js';
import { Actions } from '../parts/actions.js';
import {
  ago,
  apart,
  columns,
  facts,
  heading,
  linkTo,
  listing,
  row,
  shortCard,
  whenLoaded,
} from '../parts/blocks.js';
import { askForTrajectories, controls, progressOf, ranksColumn, runTime, stateOf } from '../parts/jobs.js';
import { empty, notice } from '../parts/notices.js';
import { table } from '../parts/table.js';
import { fileCards } from './job/files.js';
import { logCard } from './job/log.js';
import { observableCards } from './job/observables.js';
import { timingCard } from './job/timings.js';
import type { WatchedJob } from './job/watched.js';

const REFRESH_MS = 700;

/** At the pace of the current attempt. */
function timeLeft({ state, progress, provenance }: JobResource): string | undefined {
  const attempt = provenance.attempts.at(-1);
  if (state !== 'running' || !attempt || progress.step <= attempt.resumedFromStep) return undefined;
  const secondsPerStep = secondsBetween(attempt.startedAt, null) / (progress.step - attempt.resumedFromStep);
  return `about ${duration(secondsPerStep * Math.max(0, progress.total - progress.step))}`;
}

function overview(job: JobResource): Child {
  const { campaign, ensembleId, device, waiting, error, after } = job;
  const known = facts({
    Steps: progressOf(job),
    Kind: job.kind,
    Device: device && `${device.name} (${device.backend})`,
    Ranks: job.ranks,
    'Run time': runTime(job),
    'Time left': timeLeft(job),
    Owner: job.owner,
    Submitted: ago(job.createdAt),
    Priority: job.priority,
    Seed: job.seed,
    Campaign:
      campaign && linkTo('campaigns', campaign.id, `point ${campaign.point}, replica ${campaign.replica}`),
    Ensemble: ensembleId && linkTo('ensembles', ensembleId),
    After: after.length > 0 && after.map((id) => [linkTo('jobs', id), ' ']),
  });
  return [
    waiting && notice('info', 'Queued:', sentence(waiting)),
    error &&
      notice('error', error.badInput ? 'Its input was refused:' : 'It failed:', sentence(error.message)),
    h('div', { class: 'card' }, known),
  ];
}

function attemptTable(attempts: AttemptResource[]): Child {
  if (attempts.length === 0) return empty('No runner has taken it yet');
  return table('Attempts', attempts, ({ number }) => number, [
    { title: 'Host', cell: ({ host }) => host },
    { title: 'Device', style: 'minor', cell: ({ device }) => device.backend },
    ranksColumn(attempts),
    { title: 'From step', style: 'number', cell: ({ resumedFromStep }) => count(resumedFromStep) },
    { title: 'Began', style: 'number', cell: ({ startedAt }) => ago(startedAt) },
    { title: 'Outcome', cell: ({ outcome }) => outcome ?? 'running' },
  ]);
}

function details(job: WatchedJob): Child {
  const { feed } = job;
  const { plots, averages } = observableCards(job);
  const { shapes, pictures, files } = fileCards(job);
  const result = feed.view(({ result }) =>
    result ? listing('Result', result) : empty('No result', 'It appears when the job completes.'),
  );
  return [
    shapes,
    pictures,
    plots,
    timingCard(job),
    columns(
      averages,
      shortCard('Result', result),
      shortCard(
        'Spec',
        feed.view(({ spec }) => listing('Spec', spec)),
      ),
      files,
      logCard(job),
      shortCard(
        'Attempts',
        feed.view(({ provenance }) => attemptTable(provenance.attempts)),
      ),
    ),
  ];
}

export function jobPage(visit: Visit, id: string): Child {
  const address = path`v1/jobs/${id}`;
  const feed = new Feed(visit.signal, (signal) => get<JobResource>(address, signal), REFRESH_MS);
  const actions = new Actions();

  function top(job: JobResource): Child {
    const { state } = job;
    const name = job.name ?? `Job ${shortId(job.id)}`;
    setTitle(name);
    const canRetry = state === 'failed' || state === 'cancelled';
    const canExtend = job.chainId !== undefined && !canRetry;
    const buttons = controls(actions, {
      noun: 'job',
      address,
      owner: job.owner,
      state,
      canRetry,
      canDelete: !job.campaign,
      ranks: job.ranks,
      askForExtension: canExtend ? askForTrajectories : undefined,
      changed: () => feed.reload(),
    });
    return [apart(heading(name, job, stateOf(job)), row(buttons)), overview(job)];
  }

  return [feed.view(top), actions.outcome, whenLoaded(feed, () => details({ visit, address, feed }))];
}

/** The list of jobs, and what jobs and campaigns have in common: state, progress and controls. */
import type { JobResource } from '../../../src/platform/jobs/resources.js';
import type { JobState } from '../../../src/platform/resources.js';
import { type Child, h } from '../core/dom.js';
import { count, duration, NOTHING, secondsBetween } from '../core/format.js';
import { post, remove } from '../core/service.js';
import type { Actions } from './actions.js';
import { ago, gauge, linkTo, remark, stateBadge, tagList } from './blocks.js';
import { confirmed } from './dialog.js';
import { field } from './fields.js';
import { whyReadOnly } from './identity.js';
import { type Column, table } from './table.js';

export const STATES: JobState[] = ['queued', 'running', 'paused', 'completed', 'failed', 'cancelled'];

type Work = Pick<JobResource, 'state' | 'requestedState' | 'progress'>;

export function stateOf({ state, requestedState }: Work): HTMLElement {
  return stateBadge(state, requestedState && { paused: 'pausing', cancelled: 'cancelling' }[requestedState]);
}

export function progressOf({ state, progress: { step, total } }: Work): Child {
  if (total === 0) return NOTHING;
  return gauge('Progress', state === 'completed' ? 1 : step / total, `${count(step)} of ${count(total)}`);
}

export function runTime({ provenance }: JobResource): string | undefined {
  const spans = provenance.attempts.map(({ startedAt, endedAt }) => secondsBetween(startedAt, endedAt));
  return spans.length > 0 ? duration(spans.reduce((sum, span) => sum + span)) : undefined;
}

function nameCell({ id, name, tags, waiting, error }: JobResource): Child {
  return [
    linkTo('jobs', id, name),
    ' ',
    tagList(tags),
    waiting && remark(waiting),
    error && remark(error.message, 'error'),
  ];
}

/** A table has this column only where some row has more than one rank. */
export function ranksColumn<Item extends { ranks?: number }>(items: readonly Item[]): Column<Item> | false {
  const isShown = items.some(({ ranks = 1 }) => ranks > 1);
  return isShown && { title: 'Ranks', style: 'number', cell: ({ ranks = 1 }) => count(ranks) };
}

export function jobTable(jobs: JobResource[]): HTMLElement {
  return table('Jobs', jobs, ({ id }) => id, [
    { title: 'Job', style: 'name', cell: nameCell },
    { title: 'Kind', style: 'minor', cell: ({ kind }) => kind },
    { title: 'Owner', style: 'minor', cell: ({ owner }) => owner },
    { title: 'State', cell: stateOf },
    { title: 'Steps', cell: progressOf },
    ranksColumn(jobs),
    { title: 'Priority', style: 'number minor', cell: ({ priority }) => priority },
    { title: 'Run time', style: 'number minor', cell: (job) => runTime(job) ?? NOTHING },
    { title: 'Submitted', style: 'number minor', cell: ({ createdAt }) => ago(createdAt) },
  ]);
}

export async function askForTrajectories(): Promise<{ trajectories: number } | undefined> {
  const more = h('input', { type: 'number', min: 1, value: 100, required: true });
  const isConfirmed = await confirmed(
    'Run for longer',
    'Extend',
    field('More trajectories for each chain', more),
  );
  return isConfirmed ? { trajectories: more.valueAsNumber } : undefined;
}

async function askForRanks(verb: string, present: number): Promise<{ ranks: number } | undefined> {
  const ranks = h('input', { type: 'number', min: 1, value: present, required: true });
  const isConfirmed = await confirmed('Go on from the last checkpoint', verb, field('Ranks', ranks));
  return isConfirmed ? { ranks: ranks.valueAsNumber } : undefined;
}

export interface Controlled {
  noun: 'job' | 'campaign';
  address: string;
  owner: string;
  state: JobState;
  canRetry: boolean;
  canDelete: boolean;
  /** Of a job that has several, which may go on with another number. */
  ranks?: number | undefined;
  /** Absent where it cannot be extended. */
  askForExtension: (() => Promise<object | undefined>) | undefined;
  changed: () => void;
}

export function controls(actions: Actions, subject: Controlled): Child {
  const { noun, address, state, canRetry, canDelete, ranks, askForExtension, changed } = subject;
  const objection = whyReadOnly(subject.owner);
  if (objection) return h('span', { class: 'muted' }, objection);
  const send = (verb: string, body?: object) => post(`${address}/${verb}`, body).finally(changed);

  async function cancel(): Promise<void> {
    const effect = h('p', {}, 'What it has stored stays, and Retry goes on from the last checkpoint.');
    if (await confirmed(`Cancel this ${noun}?`, `Cancel the ${noun}`, effect)) await send('cancel');
  }

  async function requeue(label: 'Resume' | 'Retry'): Promise<void> {
    const change = ranks === undefined ? {} : await askForRanks(label, ranks);
    if (change) await send(label.toLowerCase(), change);
  }

  async function extend(): Promise<void> {
    const extension = await askForExtension?.();
    if (extension) await send('extend', extension);
  }

  async function erase(): Promise<void> {
    const effect = h('p', {}, 'Its measurements and files go with it. This cannot be undone.');
    if (!(await confirmed(`Delete this ${noun}?`, `Delete the ${noun}`, effect))) return;
    await remove(address);
    location.hash = `#/${noun}s`;
  }

  const isActive = state === 'queued' || state === 'running';
  const dots = ranks === undefined ? '' : '…';
  // One key, so that the button keeps the focus as it turns from the one into the other.
  const toggle = { 'data-key': 'pause or resume' };
  return [
    isActive && actions.button('Pause', () => send('pause'), toggle),
    state === 'paused' && actions.button(`Resume${dots}`, () => requeue('Resume'), toggle),
    canRetry && actions.button(`Retry${dots}`, () => requeue('Retry')),
    askForExtension && actions.button('Extend…', extend),
    isActive || state === 'paused'
      ? actions.button('Cancel…', cancel)
      : canDelete && actions.button('Delete…', erase),
  ];
}

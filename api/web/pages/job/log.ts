import type { LogResource } from '../../../../src/platform/jobs/resources.js';
import type { Page } from '../../../../src/platform/resources.js';
import { type Child, h } from '../../core/dom.js';
import { count } from '../../core/format.js';
import { get, withQuery } from '../../core/service.js';
import { remark, scrolling, shortCard } from '../../parts/blocks.js';
import { empty } from '../../parts/notices.js';
import { records, type WatchedJob } from './watched.js';

const MOST_LINES = 2000;

/** A log only grows, so full pages are kept, and only the last is read again. */
interface Log {
  settled: LogResource[];
  cursor: string | undefined;
  tail: LogResource[];
}

async function loadLog(address: string, signal: AbortSignal, before: Log | undefined): Promise<Log> {
  let settled = before?.settled ?? [];
  let cursor = before?.cursor;
  for (;;) {
    const { items, next } = await get<Page<LogResource>>(withQuery(address, { cursor }), signal);
    if (next === null) return { settled, cursor, tail: items };
    settled = settled.concat(items);
    cursor = next;
  }
}

function line({ time, level, message }: LogResource): HTMLElement {
  const clock = new Date(time).toLocaleTimeString('en-GB');
  const when = h('time', { class: 'muted', datetime: time, title: time }, clock);
  return h('p', { class: level }, when, ' ', level !== 'info' && `${level}: `, message);
}

function lines({ settled, tail }: Log): Child {
  const all = settled.concat(tail);
  if (all.length === 0) return empty('The log is empty');
  return [
    all.length > MOST_LINES && remark(`The last ${count(MOST_LINES)} of ${count(all.length)} lines.`),
    scrolling('Log lines', h('div', { class: 'log' }, all.slice(-MOST_LINES).map(line))),
  ];
}

export function logCard(job: WatchedJob): HTMLElement {
  const log = records<Log>(job, (signal, before) => loadLog(`${job.address}/logs`, signal, before));
  return shortCard('Log', log.view(lines));
}

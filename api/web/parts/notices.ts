/** What stands in for content that is missing: not loaded yet, not there, or refused. */
import { type Child, h } from '../core/dom.js';
import { sentence } from '../core/format.js';
import { ServiceError } from '../core/service.js';

export function loading(): HTMLElement {
  return h('p', { class: 'loading', 'aria-busy': 'true' }, 'Loading…');
}

export function empty(title: string, ...advice: Child[]): HTMLElement {
  return h('p', { class: 'empty' }, h('strong', {}, title), advice);
}

export function notice(tone: 'info' | 'good' | 'warning' | 'error', title: string, ...text: Child[]) {
  return h('div', { class: `notice ${tone}` }, h('strong', {}, title), ' ', text);
}

function titleOf(error: Error): string {
  if (!(error instanceof ServiceError)) return 'That did not work.';
  if (error.isOutage) return 'No answer.';
  if (error.status >= 500) return 'The service failed.';
  if (error.status === 403) return 'Not allowed:';
  return error.status === 404 ? 'Not found:' : 'Refused:';
}

export function failure(error: Error): HTMLElement {
  return h(
    'div',
    { class: 'failure', role: 'alert' },
    notice('error', titleOf(error), sentence(error.message)),
  );
}

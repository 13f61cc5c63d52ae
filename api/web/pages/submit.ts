/** The form that submits a job or a campaign, starting from an example. */
import type { DryRunResource } from '../../../src/platform/campaigns/resources.js';
import type { FileResource } from '../../../src/platform/blobs/resources.js';
import { type Child, h, update } from '../core/dom.js';
import { Feed } from '../core/feed.js';
import { bytes, counted, sentence } from '../core/format.js';
import { path, post, type Problem, ServiceError } from '../core/service.js';
import type { Visit } from '../core/visit.js';
import { Actions } from '../parts/actions.js';
import { card, remark, row, stack } from '../parts/blocks.js';
import { button, field, form, newId } from '../parts/fields.js';
import { notice } from '../parts/notices.js';
import { rangeOfField, rangeOfMissingFile, readDraft } from './submit/draft.js';
import { loadStarters, type Starter } from './submit/examples.js';

/** What was typed outlasts a look at another page. */
let kept: { example: string; text: string } | undefined;

function problemItem(editor: HTMLTextAreaElement, { field: name, message }: Problem): HTMLElement {
  if (name === undefined) return h('li', {}, sentence(message));
  const show = () => {
    const [start = 0, end = 0] = rangeOfField(editor.value, name) ?? [];
    editor.focus();
    editor.setSelectionRange(start, end);
  };
  return h(
    'li',
    {},
    button(name, show, true, { class: 'link', title: 'Show it in the text' }),
    ': ',
    sentence(message),
  );
}

function dryRunNotice({ jobs, points, replicas, memoryBytes }: DryRunResource): HTMLElement {
  const steps = jobs.reduce((sum, job) => sum + job.steps, 0);
  const size = `${counted(jobs.length, 'job')}: ${counted(points, 'point')} × ${counted(replicas, 'replica')}`;
  return notice(
    'good',
    'It would be accepted.',
    `${size}, ${counted(steps, 'step')} to begin with. The largest needs ${bytes(memoryBytes)}.`,
  );
}

function exampleOptions(starters: Starter[]): Child {
  return [...new Set(starters.map(({ group }) => group))].map((label) => {
    const members = starters.filter(({ group }) => group === label);
    return h(
      'optgroup',
      { label },
      members.map(({ id, title }) => h('option', { value: id }, title)),
    );
  });
}

function uploader(editor: HTMLTextAreaElement, edited: () => void): HTMLElement {
  const actions = new Actions();
  const outcome = h('div', { class: 'stack', role: 'status' });
  const input = h('input', { type: 'file', onchange: () => void actions.run('Uploading', upload) });

  async function upload(): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    update(outcome);
    const stored = await post<FileResource>('v1/files', file).finally(() => (input.value = ''));
    const range = rangeOfMissingFile(editor.value);
    if (range) editor.setRangeText(JSON.stringify(stored.id), range[0], range[1]);
    edited();
    const use = range
      ? 'Its id is now in the document.'
      : ['Name it as ', h('code', {}, `{ file: "${stored.id}" }`)];
    update(outcome, notice('good', `${file.name} (${bytes(stored.bytes)}) is stored.`, use));
  }

  const advice = remark([
    'Its id replaces the first ',
    h('code', {}, 'file'),
    ' in the document that is still a name.',
  ]);
  return card(
    'Input file',
    field('Upload a mesh, matrix, snapshot or configuration', input),
    advice,
    actions.outcome,
    outcome,
  );
}

export function submitPage(visit: Visit): Child {
  const actions = new Actions();
  const starters = new Feed(visit.signal, loadStarters);
  const verdict = h('div', { class: 'stack', role: 'alert', id: newId() });
  const select = h('select', { onchange: startFromExample });
  const editor = h('textarea', {
    rows: 20,
    spellcheck: 'false',
    'aria-describedby': verdict.id,
    oninput: edited,
  });
  const check = actions.button('Dry run', () => judged(dryRun));

  function edited(): void {
    kept = { example: select.value, text: editor.value };
    check.hidden = !/(^|[{,])\s*"?job"?\s*:/m.test(editor.value);
  }

  function tell(content: Child, isInvalid = false): void {
    update(verdict, content);
    editor.ariaInvalid = String(isInvalid);
  }

  function startFromExample(): void {
    editor.value = starters.value?.find(({ id }) => id === select.value)?.text ?? '';
    tell(null);
    edited();
  }

  async function judged(send: () => Promise<void>): Promise<void> {
    tell(null);
    await send().catch((error: unknown) => {
      if (!(error instanceof ServiceError) || error.problems.length === 0) throw error;
      const items = error.problems.map((problem) => problemItem(editor, problem));
      tell(notice('error', 'Nothing was submitted.', h('ul', {}, items)), true);
    });
  }

  async function dryRun(): Promise<void> {
    tell(dryRunNotice(await post('v1/campaigns?dryRun=true', readDraft(editor.value).content)));
  }

  async function submit(): Promise<void> {
    const { content, isCampaign } = readDraft(editor.value);
    const section = isCampaign ? 'campaigns' : 'jobs';
    const { id } = await post<{ id: string }>(`v1/${section}`, content);
    if (!visit.signal.aborted) location.hash = path`#/${section}/${id}`;
  }

  starters.listen((all) => {
    update(select, exampleOptions(all));
    if (kept) [select.value, editor.value] = [kept.example, kept.text];
    else startFromExample();
    edited();
  });

  const editing = form(
    { class: 'card' },
    () => void actions.run('Submitting', () => judged(submit)),
    row(field('Start from an example', select)),
    field('The job or campaign, in YAML or JSON', editor),
    verdict,
    actions.outcome,
    row(h('button', { class: 'primary' }, 'Submit'), check),
  );
  const help = card(
    'Fields',
    h(
      'p',
      {},
      'The ',
      h('a', { href: 'docs' }, 'API reference'),
      ' describes every field of every kind, with its default.',
    ),
  );
  const layout = h('div', { class: 'columns lopsided' }, editing, stack(uploader(editor, edited), help));
  return [h('h1', {}, 'Submit'), starters.view(() => null), starters.reveal(layout)];
}

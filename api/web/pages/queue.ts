/** The runners and the jobs. */
import type { JobResource } from '../../../src/platform/jobs/resources.js';
import type { KindResource } from '../../../src/platform/resources.js';
import type { RunnerResource } from '../../../src/platform/runner-resources.js';
import { type Child, h } from '../core/dom.js';
import { Feed } from '../core/feed.js';
import { bytes, NOTHING, rate } from '../core/format.js';
import { getAll } from '../core/service.js';
import type { Visit } from '../core/visit.js';
import { card, linkTo, remark, shortCard } from '../parts/blocks.js';
import { jobTable, STATES } from '../parts/jobs.js';
import { empty } from '../parts/notices.js';
import { pagedList } from '../parts/paged-list.js';
import { table } from '../parts/table.js';

const REFRESH_MS = 2000;

type Device = RunnerResource['devices'][number];

function describeDevice({ name, backend, memoryBytes, limits }: Device): string {
  const speeds = limits ? [rate(limits.bytesPerSecond, 'B'), rate(limits.flopsPerSecond, 'flop')] : [];
  return [`${name} (${backend})`, bytes(memoryBytes), ...speeds].join(' · ');
}

function devicesCell({ devices }: RunnerResource): Child {
  const all = devices.map(describeDevice);
  const lines = [...new Set(all)].map((device) => {
    const slots = all.filter((other) => other === device).length;
    return h('p', {}, slots > 1 && `${slots} × `, device);
  });
  const troubles = new Set(devices.flatMap(({ trouble }) => trouble ?? []));
  const ranks = Math.max(...devices.map((device) => device.ranks?.most ?? 1));
  return [
    lines,
    ranks > 1 && h('p', {}, `Up to ${ranks} ranks for a job`),
    [...troubles].map((trouble) => remark(trouble, 'warning')),
  ];
}

async function loadRunners(signal: AbortSignal) {
  const [runners, running] = await Promise.all([
    getAll<RunnerResource>('v1/runners', signal),
    getAll<JobResource>('v1/jobs', signal, { state: 'running' }),
  ]);
  return { runners, names: new Map(running.map(({ id, name }) => [id, name])) };
}

function runnerTable({ runners, names }: Awaited<ReturnType<typeof loadRunners>>): Child {
  if (runners.length === 0) {
    return empty(
      'No runner is connected',
      'Jobs wait until ',
      h('code', {}, 'ergodic runner'),
      ' is started.',
    );
  }
  const jobsCell = ({ jobs }: RunnerResource) =>
    jobs.map((id) => h('p', { 'data-key': id }, linkTo('jobs', id, names.get(id))));
  return table('Runners', runners, ({ id }) => id, [
    { title: 'Host', cell: ({ host, pid, version }) => [host, remark(`process ${pid}, version ${version}`)] },
    { title: 'Devices', cell: devicesCell },
    {
      title: 'Busy slots',
      style: 'number',
      cell: ({ busySlots, devices }) => `${busySlots} of ${devices.length}`,
    },
    {
      title: 'Running',
      style: 'name minor',
      cell: (runner) => (runner.jobs.length > 0 ? jobsCell(runner) : NOTHING),
    },
  ]);
}

export function queuePage(visit: Visit): Child {
  const runners = new Feed(visit.signal, loadRunners, REFRESH_MS);
  const kinds = new Feed(visit.signal, async (signal) =>
    (await getAll<KindResource>('v1/kinds', signal)).map(({ name }) => name),
  );
  const jobs = pagedList<JobResource>(visit, {
    address: 'v1/jobs',
    noun: 'jobs',
    filters: [
      { name: 'state', label: 'State', choices: STATES },
      { name: 'kind', label: 'Kind', choices: kinds },
      { name: 'name', label: 'Name' },
      { name: 'tag', label: 'Tag' },
      { name: 'owner', label: 'Owner' },
    ],
    render: jobTable,
    whenEmpty: () => empty('No jobs yet', h('a', { href: '#/submit' }, 'Submit one from an example'), '.'),
  });
  return [h('h1', {}, 'Queue'), shortCard('Runners', runners.view(runnerTable)), card('Jobs', jobs)];
}

/** Where a job's time went, and how near each phase came to what the device can do. */
import type { Static } from 'typebox';
import type { JobResource, timingSchema } from '../../../../src/platform/jobs/resources.js';
import type { Child } from '../../core/dom.js';
import { count, duration, NOTHING, percent, rate } from '../../core/format.js';
import { getAll } from '../../core/service.js';
import { card, gauge, remark } from '../../parts/blocks.js';
import { empty } from '../../parts/notices.js';
import { table } from '../../parts/table.js';
import { records, type WatchedJob } from './watched.js';

type Timing = Static<typeof timingSchema>;

function speed(amount: number, seconds: number, unit: string, limit: number | undefined): Child {
  if (amount === 0 || seconds === 0) return NOTHING;
  const achieved = rate(amount / seconds, unit);
  if (!limit) return achieved;
  const share = amount / seconds / limit;
  return gauge('Share of the limit', share, `${achieved}, ${percent(share)} of the limit`);
}

function timingTable(timings: Timing[], job: JobResource | undefined): Child {
  const limits = job?.limits;
  if (timings.length === 0) return empty('No timings yet', 'They are stored with each checkpoint.');
  const total = timings.reduce((sum, { seconds }) => sum + seconds, 0);
  const time = ({ seconds }: Timing) =>
    gauge('Share of the time', seconds / total, `${duration(seconds)}, ${percent(seconds / total || 0)}`);
  const longestFirst = timings.toSorted((a, b) => b.seconds - a.seconds);
  const note = limits
    ? `The device's measured limits are ${rate(limits.bytesPerSecond, 'B')} and ${rate(limits.flopsPerSecond, 'flop')}. Arithmetic is measured in single precision. A problem that fits in a cache can exceed the memory's limit.`
    : "The device's limits have not been measured.";
  return [
    table('Phases', longestFirst, ({ phase }) => phase, [
      { title: 'Phase', cell: ({ phase }) => phase },
      { title: 'Time', cell: time },
      {
        title: 'Memory traffic',
        cell: ({ bytes, seconds }) => speed(bytes, seconds, 'B', limits?.bytesPerSecond),
      },
      {
        title: 'Arithmetic',
        cell: ({ flops, seconds }) => speed(flops, seconds, 'flop', limits?.flopsPerSecond),
      },
      { title: 'Calls', style: 'number minor', cell: ({ calls }) => count(calls) },
    ]),
    job?.ranks !== undefined && remark(`These figures are those of the first of ${count(job.ranks)} ranks.`),
    remark(note),
  ];
}

export function timingCard(job: WatchedJob): HTMLElement {
  const timings = records(job, (signal) => getAll<Timing>(`${job.address}/timings`, signal));
  return card(
    'Timing',
    timings.view((items) => timingTable(items, job.feed.value)),
  );
}

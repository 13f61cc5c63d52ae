/**
 * What jobs cost the database, and what a scrape costs: `node dist/bench/capacity.js [--only growth|scrape] [--jobs N]`.
 * It starts its own PostgreSQL, API and runner. `--jobs` is how many are stored for the scrape.
 */
import { parseArgs } from 'node:util';
import { growthFigures } from './capacity/growth.js';
import { scrapeFigures } from './capacity/scrape.js';
import type { Figure } from './platform/figures.js';
import { startService } from './platform/service.js';

const { values } = parseArgs({
  options: { jobs: { type: 'string', default: '1000000' }, only: { type: 'string' } },
});
const jobs = Number(values.jobs);
if (!Number.isInteger(jobs) || jobs < 1) throw new Error('--jobs must be a whole number above 0');
if (![undefined, 'growth', 'scrape'].includes(values.only))
  throw new Error('--only must be growth or scrape');

async function show(figures: AsyncIterable<Figure>): Promise<void> {
  for await (const [name, figure] of figures) console.log(`${name}: ${figure}`);
}

const service = await startService();
try {
  if (values.only !== 'scrape') await show(growthFigures(service));
  if (values.only !== 'growth') await show(scrapeFigures(service, jobs));
} finally {
  await service.stop();
}

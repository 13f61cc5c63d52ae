/** What Prometheus gets. A scrape is answered soon, whatever the size and the state of the database. */
import type { FastifyInstance } from 'fastify';
import { Gauge, Registry } from 'prom-client';
import { isReachable } from '../../src/platform/store/store.js';
import { within } from '../../src/platform/timing.js';
import { paced } from './pacing.js';
import { measureProcess, measureRequests } from './process.js';
import { readingsInto } from './readings.js';

/** After this a scrape takes the earlier values of the readings that are not done yet. */
const PATIENCE_MS = 3000;

/** Starts to count the requests to `app`, and returns the function that answers a scrape. */
export function startMetrics(app: FastifyInstance): () => Promise<string> {
  const { platform } = app;
  const own = new Registry();
  measureRequests(app, own);
  measureProcess(app, own);
  const up = new Gauge({ name: 'ergodic_database_up', help: '1 if the database answers.', registers: [own] });

  const stored = new Registry();
  const readings = readingsInto(stored).map((reading) => paced(() => reading(platform)));
  let underWay: Promise<void> | undefined;

  /** One after another, so that scrapes take one connection at most. */
  async function read(): Promise<void> {
    for (const reading of readings) await reading().catch(platform.trouble);
    underWay = undefined;
  }

  return async () => {
    const reachable = await isReachable(platform);
    up.set(Number(reachable));
    // Old counts would pass for present ones.
    if (!reachable) return own.metrics();
    await within(PATIENCE_MS, 'the database', (underWay ??= read())).catch(() => undefined);
    return Registry.merge([own, stored]).metrics();
  };
}

import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { countJobs } from '../src/platform/jobs/queries.js';
import { jobStateSchema } from '../src/platform/resources.js';
import { listRunners } from '../src/platform/runners.js';
import type { Store } from '../src/platform/store/store.js';

/** Those of the process, and counts that are read from the database at each scrape. */
export function metricsOf(store: Store): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  new Gauge({
    name: 'ergodic_jobs',
    help: 'Jobs, by state.',
    labelNames: ['state'],
    registers: [registry],
    async collect() {
      const counts = await countJobs(store);
      for (const state of jobStateSchema.enum) this.set({ state }, counts.get(state) ?? 0);
    },
  });

  new Gauge({
    name: 'ergodic_slots',
    help: 'Device slots of the connected runners, by back end.',
    labelNames: ['backend'],
    registers: [registry],
    async collect() {
      const runners = await listRunners(store);
      this.reset();
      for (const { backend } of runners.flatMap(({ devices }) => devices)) this.inc({ backend });
    },
  });

  return registry;
}

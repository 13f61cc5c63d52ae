/** The metrics that this process counts itself. */
import type { FastifyInstance } from 'fastify';
import { collectDefaultMetrics, Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { onAnswered } from '../request-log.js';

const LATENCY_BUCKETS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

/** Gauges that are named like counters, which promtool refuses. Each is the sum of one that stays. */
const MISNAMED = ['handles', 'requests', 'resources'].map((what) => `nodejs_active_${what}_total`);

export function measureRequests(app: FastifyInstance, registry: Registry): void {
  const requests = new Counter({
    name: 'ergodic_http_requests_total',
    help: 'Requests, by method, route and status.',
    labelNames: ['method', 'route', 'status'],
    registers: [registry],
  });
  const latency = new Histogram({
    name: 'ergodic_http_request_duration_seconds',
    help: 'The time from a request to the end of its answer.',
    labelNames: ['method', 'route'],
    buckets: LATENCY_BUCKETS,
    registers: [registry],
  });
  onAnswered(app, ({ method, route, status, seconds }) => {
    requests.inc({ method, route, status });
    latency.observe({ method, route }, seconds);
  });
}

export function measureProcess({ platform: { pool } }: FastifyInstance, registry: Registry): void {
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED) registry.removeSingleMetric(name);
  new Gauge({
    name: 'ergodic_pool_waiting_queries',
    help: "Queries that wait for one of this process's connections to the database.",
    registers: [registry],
    collect() {
      this.set(pool.waitingCount);
    },
  });
}

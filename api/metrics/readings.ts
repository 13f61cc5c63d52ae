/** The metrics that are read from the database. A reading is one query, and the gauges that it sets. */
import { Gauge, type Registry } from 'prom-client';
import { BACKEND_NAMES } from '../../src/compute/description.js';
import { KINDS } from '../../src/kinds/registry.js';
import * as census from '../../src/platform/census.js';
import { type JobState, jobStateSchema } from '../../src/platform/resources.js';
import { listRunners } from '../../src/platform/runners.js';
import type { Store } from '../../src/platform/store/store.js';

export type Reading = (store: Store) => Promise<void>;

type GaugeMaker = (name: string, help: string, ...labelNames: string[]) => Gauge;

/** One reading for the open jobs and one for the ended, which are far more and so are counted more rarely. */
function jobReadings(gauge: GaugeMaker): { open: Reading; ended: Reading } {
  const jobs = gauge('jobs', 'Jobs, by state.', 'state');
  const byKind = gauge('jobs_by_kind', 'Jobs, by kind and state.', 'kind', 'state');
  const readingOf = (states: readonly JobState[]) => async (store: Store) => {
    const counts = await census.countJobsIn(store, states);
    for (const state of states) {
      jobs.set({ state }, 0);
      for (const { name: kind } of KINDS) byKind.set({ kind, state }, 0);
    }
    for (const { kind, state, count } of counts) {
      jobs.inc({ state }, count);
      byKind.set({ kind, state }, count);
    }
  };
  return { open: readingOf(census.OPEN_STATES), ended: readingOf(census.ENDED_STATES) };
}

function queueReading(gauge: GaugeMaker): Reading {
  const jobs = gauge('ready_jobs', 'Queued jobs that wait only for a slot.');
  const oldest = gauge(
    'oldest_ready_job_seconds',
    'How long the oldest of them has been queued; 0 for none.',
  );
  return async (store) => {
    for (const { ready, oldestSeconds } of await census.measureQueue(store)) {
      jobs.set(ready);
      oldest.set(oldestSeconds);
    }
  };
}

function campaignReading(gauge: GaugeMaker): Reading {
  const campaigns = gauge('campaigns', 'Campaigns, by state.', 'state');
  return async (store) => {
    const counts = await census.countCampaigns(store);
    for (const state of jobStateSchema.enum) campaigns.set({ state }, 0);
    for (const { state, count } of counts) campaigns.set({ state }, count);
  };
}

/** Gauges and not counters, since a deleted job takes its attempts along. */
function attemptReading(gauge: GaugeMaker): Reading {
  const stored = gauge('attempts', 'Ended attempts of the stored jobs, by outcome.', 'outcome');
  const recent = gauge('recent_attempts', 'Those of them that ended in the last hour.', 'outcome');
  return async (store) => {
    for (const { outcome, count, lastHour } of await census.countEndedAttempts(store)) {
      stored.set({ outcome }, count);
      recent.set({ outcome }, lastHour);
    }
  };
}

function runnerReading(gauge: GaugeMaker): Reading {
  const runners = gauge('runners', 'Connected runners, by version.', 'version');
  const slots = gauge('slots', 'Device slots of the connected runners, by back end.', 'backend');
  const busySlots = gauge('busy_slots', 'Slots that run a job, by back end.', 'backend');
  const troubled = gauge('troubled_slots', 'Slots that rest after failures, or lack memory.', 'backend');
  return async (store) => {
    const connected = await listRunners(store);
    const busy = await census.countBusySlots(store);
    runners.reset();
    for (const { version } of connected) runners.inc({ version });
    const devices = connected.flatMap((runner) => runner.devices);
    for (const backend of BACKEND_NAMES) {
      const offered = devices.filter((device) => device.backend === backend);
      slots.set({ backend }, offered.length);
      troubled.set({ backend }, offered.filter(({ trouble }) => trouble !== undefined).length);
      busySlots.set({ backend }, busy.find((row) => row.backend === backend)?.count ?? 0);
    }
  };
}

function connectionReading(gauge: GaugeMaker): Reading {
  const open = gauge('database_connections', 'Connections to the PostgreSQL server, from anyone.');
  const most = gauge('database_connections_limit', 'How many it allows to ordinary users.');
  return async (store) => {
    for (const { all, limit } of await census.countConnections(store)) {
      open.set(all);
      most.set(limit);
    }
  };
}

function tableReading(gauge: GaugeMaker): Reading {
  const sizes = gauge('table_bytes', 'Disk space of each table, with its indexes.', 'table');
  return async (store) => {
    for (const { table, bytes } of await census.measureTables(store)) sizes.set({ table }, bytes);
  };
}

function fileReading(gauge: GaugeMaker): Reading {
  const counts = gauge('stored_objects', 'Files and checkpoints, in all file stores.', 'use');
  const sizes = gauge('stored_bytes', 'Their size.', 'use');
  return async (store) => {
    for (const { use, count, bytes } of await census.measureFiles(store)) {
      counts.set({ use }, count);
      sizes.set({ use }, bytes);
    }
  };
}

/** Those that stay quick in a large store come first. */
export function readingsInto(registry: Registry): Reading[] {
  const gauge: GaugeMaker = (name, help, ...labelNames) =>
    new Gauge({ name: `ergodic_${name}`, help, labelNames, registers: [registry] });
  const jobs = jobReadings(gauge);
  return [
    runnerReading(gauge),
    connectionReading(gauge),
    tableReading(gauge),
    campaignReading(gauge),
    queueReading(gauge),
    jobs.open,
    jobs.ended,
    attemptReading(gauge),
    fileReading(gauge),
  ];
}

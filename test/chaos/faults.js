/** The faults. Each is given a runner that is in the middle of a job, and resolves once its cause is gone. */
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../dist/src/platform/timing.js';
import { childrenOf } from './children.js';
import { until } from './waiting.js';

const LONGEST_STOP_MS = 180_000;

/** From a blink to well past a lease. */
function downTime({ site, random }) {
  return sleep(1000 * site.leaseSeconds * random.between(0, 1.5));
}

async function restart(daemon, signal, options) {
  const status = await daemon.end(signal, options);
  daemon.start();
  return status;
}

async function terminate(daemon, { complain }) {
  const status = await within(LONGEST_STOP_MS, daemon.name, restart(daemon, 'SIGTERM', { group: true }));
  if (status !== 0) complain(`${daemon.name} ended with status ${status} on SIGTERM`);
}

/** It wakes when its jobs have been taken from it, and other attempts at them may be under way. */
async function freeze(scene, group) {
  const { site, runner, attempts } = scene;
  runner.signal('SIGSTOP', { group });
  await until('the frozen runner has lost its jobs', async () => {
    const open = await site.query('SELECT FROM attempts WHERE runner_id = $1 AND outcome IS NULL', [
      attempts[0].runnerId,
    ]);
    return open.length === 0;
  });
  await downTime(scene);
  runner.signal('SIGCONT', { group });
}

async function restartPostgres(scene, signal) {
  await scene.site.postgres.stop(signal);
  await downTime(scene);
  await scene.site.postgres.start();
}

const OTHER_CONNECTIONS = `FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`;

/** The server then drops every connection and recovers from its log, though its start time stays. */
async function killBackEnd({ site }) {
  const [{ pid }] = await site.query('SELECT pg_backend_pid() AS pid');
  process.kill(pid, 'SIGKILL');
  await until('the server has noticed', async () => {
    return (await site.query('SELECT FROM pg_stat_activity WHERE pid = $1', [pid])).length === 0;
  });
}

async function restartRedis(scene) {
  const { redis } = scene.site;
  await scene.site.tellRedis('SAVE');
  await downTime(scene);
  await redis.end('SIGKILL');
  await downTime(scene);
  redis.start();
  await until('Redis is ready', () => redis.isReady);
}

/** Two faults with different `part`s can come at once. */
export const FAULTS = [
  { name: 'kill a runner', part: 'runner', strike: ({ runner }) => restart(runner, 'SIGKILL') },
  {
    name: "kill a runner's children",
    part: 'runner',
    strike: ({ runner }) => childrenOf(runner.pid).forEach((pid) => process.kill(pid, 'SIGKILL')),
  },
  { name: 'SIGTERM a runner', part: 'runner', strike: (scene) => terminate(scene.runner, scene) },
  { name: 'freeze a runner and its children', part: 'runner', strike: (scene) => freeze(scene, true) },
  { name: 'freeze a runner, not its children', part: 'runner', strike: (scene) => freeze(scene, false) },
  { name: 'kill the API', part: 'api', strike: ({ site }) => restart(site.api, 'SIGKILL') },
  { name: 'SIGTERM the API', part: 'api', strike: (scene) => terminate(scene.site.api, scene) },
  { name: 'restart PostgreSQL', part: 'postgres', strike: (scene) => restartPostgres(scene, 'SIGINT') },
  { name: 'crash PostgreSQL', part: 'postgres', strike: (scene) => restartPostgres(scene, 'SIGQUIT') },
  { name: 'kill a PostgreSQL back end', part: 'postgres', strike: killBackEnd },
  {
    name: 'cut all connections',
    part: 'postgres',
    strike: ({ site }) => site.query(`SELECT pg_terminate_backend(pid) ${OTHER_CONNECTIONS}`),
  },
  { name: 'restart Redis from a stale save', part: 'redis', strike: restartRedis },
  { name: 'empty Redis', part: 'redis', strike: ({ site }) => site.tellRedis('FLUSHALL') },
];

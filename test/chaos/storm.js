/** Deals out the faults, each at a moment when it meets running jobs, and works out afterwards which did. */
import { setTimeout as sleep } from 'node:timers/promises';
import { CRASH_LIMIT } from '../../dist/src/platform/jobs/endings.js';
import { FAULTS } from './faults.js';
import { until } from './waiting.js';

const CHANCE_OF_TWO_AT_ONCE = 0.25;
const LONGEST_CALM_MS = 600;
/** About as long as a submission takes. */
const LONGEST_HEAD_START_MS = 30;

const OPEN_ATTEMPTS = `
  SELECT job_id AS "jobId", number, runner_id AS "runnerId", pid, crashes,
    step > resumed_from_step AND step < total_steps AS "isMidway"
  FROM attempts JOIN jobs ON jobs.id = job_id JOIN runners ON runners.id = runner_id WHERE outcome IS NULL`;

const keyOf = ({ jobId, number }) => `${jobId} ${number}`;

/** Every sort comes once before any comes again. */
export function dealFaults(count, sorts, random) {
  const faults = [];
  while (faults.length < count) faults.push(...random.shuffled(sorts));
  return faults.slice(0, count);
}

export function faultsOn(queue) {
  return FAULTS.filter(({ part }) => part !== 'redis' || queue === 'redis');
}

/** A job close to the crash limit is left in peace, as the service would be right to fail it. */
async function findVictims(site, blows) {
  // An attempt that is dead already, and only not yet recorded as such, cannot be hit again.
  const dead = new Set(blows.flatMap(({ part, attempts }) => (part === 'runner' ? attempts.map(keyOf) : [])));
  const open = (await site.query(OPEN_ATTEMPTS)).filter((attempt) => !dead.has(keyOf(attempt)));
  const victims = site.runners
    .filter(({ isReady }) => isReady)
    .map((runner) => ({ runner, attempts: open.filter(({ pid }) => pid === runner.pid) }))
    .filter(({ attempts }) => attempts.some(({ isMidway }) => isMidway))
    .filter(({ attempts }) => attempts.every(({ crashes }) => crashes < CRASH_LIMIT - 2));
  return victims.length > 0 && victims;
}

/** Gives a record of each fault. */
export async function storm({ site, workload, faults, random, say }) {
  const blows = [];
  const complain = (problem) => workload.problems.push(problem);
  for (const remaining = [...faults]; remaining.length > 0;) {
    const isPair = random.uniform() < CHANCE_OF_TWO_AT_ONCE && remaining[1]?.part !== remaining[0].part;
    const together = remaining.splice(0, isPair ? 2 : 1);
    await sleep(random.between(0, LONGEST_CALM_MS));
    if (together.some(({ part }) => part === 'api')) await until('the API is ready', () => site.api.isReady);
    const victims = await until('a job is in mid-run', () => findVictims(site, blows));
    const victim = random.pick(victims);
    if (together.some(({ part }) => part !== 'runner')) {
      workload.hurry();
      await sleep(random.between(0, LONGEST_HEAD_START_MS));
    }
    const striking = together.map(async ({ name, part, strike }) => {
      const attempts = part === 'runner' ? victim.attempts : victims.flatMap((one) => one.attempts);
      const blow = { name, part, attempts, at: new Date() };
      blows.push(blow);
      say(`${blows.length}/${faults.length} ${name}${part === 'runner' ? ` (${victim.runner.name})` : ''}`);
      await strike({ site, random, complain, ...victim });
      blow.over = new Date();
    });
    await Promise.all(striking);
  }
  return blows;
}

/** A fault has hit if an attempt that was under way before it ended after it, and for a runner's fault unfinished. */
export async function assess(site, blows) {
  const rows = await site.query('SELECT job_id AS "jobId", number, outcome, ended_at FROM attempts');
  const fates = new Map(rows.map((row) => [keyOf(row), row]));
  const bySort = {};
  for (const { name, part, attempts, at } of blows) {
    const met = attempts
      .map((attempt) => fates.get(keyOf(attempt)))
      .filter((fate) => fate?.ended_at > at && (part !== 'runner' || fate.outcome !== 'completed'));
    bySort[name] ??= { faults: 0, hits: 0, attempts: 0 };
    bySort[name].faults++;
    bySort[name].hits += met.length > 0 ? 1 : 0;
    bySort[name].attempts += met.length;
  }
  const outcomes = {};
  for (const { outcome } of rows) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  return { bySort, outcomes, bystanders: await bystanders(site, blows) };
}

/** Not a loss, but wasted work: a claim whose answer was lost, or a lease too short for a loaded machine. */
function bystanders(site, blows) {
  const struck = blows
    .filter(({ part }) => part === 'runner')
    .map(({ attempts, at, over }) => ({ runner_id: attempts[0].runnerId, at, over }));
  return site.query(
    `SELECT count(*), split_part(message, 'crashed: ', 2) AS cause FROM attempts JOIN logs USING (job_id)
     WHERE starts_with(message, 'attempt ' || number || ' crashed') AND NOT EXISTS (
       SELECT FROM json_to_recordset($1) AS blow (runner_id uuid, at timestamptz, over timestamptz)
       WHERE blow.runner_id = attempts.runner_id AND ended_at > at AND started_at < over)
     GROUP BY cause`,
    [JSON.stringify(struck)],
  );
}

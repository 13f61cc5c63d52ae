/** `npm run chaos`: runs jobs through a storm of faults, then again in peace, and compares the two bit for bit. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { wholeNumber } from '../../dist/cli/options.js';
import { brokenInvariants, describeEvidence, firstDifference, gatherEvidence } from './evidence.js';
import { seededRandom } from './random.js';
import { Site } from './site.js';
import { assess, dealFaults, faultsOn, storm } from './storm.js';
import { until } from './waiting.js';
import { Workload } from './workload.js';

/** Below this share of faults that met a running job, the run has proved too little. */
const LEAST_HITS = 0.6;
/** Long enough that no load on the machine disturbs the undisturbed run. */
const CALM_LEASE_SECONDS = 600;
const PROBLEMS_SHOWN = 30;
/** Two jobs in two processes, two in the threads of one, and one alone. */
const RUNNER_FLAGS = [['--slots', '2'], ['--jobs-per-slot', '2'], []];

const choice = (flag, help, choices) => new Option(flag, help).choices(choices).default(choices[0]);
const options = new Command('npm run chaos --')
  .option('--faults <n>', 'how many, shared between the queues', wholeNumber(1, 100_000), 200)
  .option('--seed <n>', 'fixes the jobs and the faults', wholeNumber(0, 1e9), 1)
  .addOption(choice('--queue <back end>', 'where the queue is', ['both', 'postgres', 'redis']))
  .addOption(choice('--files <store>', 'where files and checkpoints are', ['postgres', 'folder']))
  .option('--lease <seconds>', 'ERGODIC_LEASE_SECONDS', wholeNumber(1, 600), 4)
  .addOption(new Option('--short', 'each sort of fault once').conflicts('faults').implies({ lease: 2 }))
  .parse()
  .opts();

const folder = mkdtempSync(join(tmpdir(), 'ergodic-chaos-'));
const random = seededRandom(options.seed);
const say = (text) => console.log(`${process.uptime().toFixed(1).padStart(7)} s  ${text}`);

async function withSite(name, settings, work) {
  const site = new Site({ folder: join(folder, name), files: options.files, ...settings });
  try {
    await site.start();
    return await work(site, new Workload(site, options.seed));
  } finally {
    await site.stop();
  }
}

/** The faults of each queue. */
function plan() {
  const queues = options.queue === 'both' ? ['postgres', 'redis'] : [options.queue];
  const share = (total, index) => Math.floor((total + queues.length - 1 - index) / queues.length);
  const deck = random
    .shuffled(faultsOn(queues.at(-1)))
    .sort((a, b) => (a.part === 'redis') - (b.part === 'redis'));
  return queues.map((queue, index) => {
    if (options.short)
      return { queue, faults: random.shuffled(deck.splice(0, index === queues.length - 1 ? Infinity : 6)) };
    return { queue, faults: dealFaults(share(options.faults, index), faultsOn(queue), random) };
  });
}

function runDisturbed({ queue, faults }) {
  return withSite(
    queue,
    { queue, runnerFlags: RUNNER_FLAGS, leaseSeconds: options.lease },
    async (site, workload) => {
      say(`The ${queue} queue, with its logs in ${site.folder}`);
      const calm = new AbortController();
      const storming = storm({ site, workload, faults, random, say }).finally(() => calm.abort());
      const [blows] = await Promise.all([storming, workload.feed(calm.signal)]);
      await workload.drain();
      await until('the API is ready', () => site.api.isReady);
      // One that has hung would otherwise go unnoticed, while the others do its work.
      await until('every runner is alive', async () => {
        const alive = await site.query('SELECT pid FROM runners WHERE lease_expires_at > now()');
        return site.runners.every((runner) => alive.some(({ pid }) => pid === runner.pid));
      });
      // Every key must still give what it gave.
      for (const name of workload.ids.keys()) await workload.submit(name);

      const deaths = site.daemons.flatMap(({ name, unprovokedEnds }) =>
        unprovokedEnds.map((how) => `${name} ended by itself, with ${how}`),
      );
      return {
        queue,
        ...(await assess(site, blows)),
        resent: workload.resent,
        problems: [...workload.problems, ...deaths, ...(await brokenInvariants(site, workload.ids))],
        evidence: await gatherEvidence(site, workload.ids),
      };
    },
  );
}

function runUndisturbed(names) {
  const settings = { queue: 'postgres', runnerFlags: [['--slots', '2']], leaseSeconds: CALM_LEASE_SECONDS };
  return withSite('undisturbed', settings, async (site, workload) => {
    say(`The same ${names.size} submissions, undisturbed`);
    for (const name of names) await workload.submit(name);
    await workload.drain();
    return gatherEvidence(site, workload.ids);
  });
}

/** Prints how one queue fared, and gives its problems. */
function judge({ queue, bySort, outcomes, bystanders, resent, problems, evidence }, undisturbed) {
  const sum = (column) => Object.values(bySort).reduce((total, row) => total + row[column], 0);
  const attempts = Object.entries(outcomes).map(([outcome, count]) => `${count} ${outcome}`);
  console.log(`\nOn the ${queue} queue, ${sum('hits')} of ${sum('faults')} faults hit running jobs.`);
  console.table(bySort);
  console.log(`Attempts: ${attempts.join(', ')}. Requests sent again: ${resent}.`);
  for (const { count, cause } of bystanders)
    console.log(`${count} crashed with no fault on their runner: ${cause}.`);
  console.log(`Compared: ${describeEvidence(evidence)}.`);

  const found = Object.keys(evidence).map((name) => firstDifference(name, evidence[name], undisturbed[name]));
  if (sum('hits') < LEAST_HITS * sum('faults')) found.push('too few faults hit running jobs');
  return [...problems, ...found.filter(Boolean)].map((problem) => `${queue}: ${problem}`);
}

async function findProblems() {
  const runs = [];
  for (const part of plan()) runs.push(await runDisturbed(part));
  const undisturbed = await runUndisturbed(new Set(runs.flatMap(({ evidence }) => Object.keys(evidence))));
  return runs.flatMap((run) => judge(run, undisturbed));
}

// Exiting is what stops the servers.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const problems = await findProblems().catch((error) => [error.stack]);
if (problems.length === 0) {
  rmSync(folder, { recursive: true });
  say('Nothing was lost or doubled, and every bit equals the undisturbed run.');
} else {
  console.error(`\n${problems.slice(0, PROBLEMS_SHOWN).join('\n')}`);
  console.error(
    `${problems.length} problems with --seed ${options.seed}. The logs and databases are in ${folder}`,
  );
}
process.exit(problems.length === 0 ? 0 : 1);

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { isRunningHere } from '../../src/io/process-identity.js';
import { quenchedJob, until, workspace } from '../support/command.js';
import { descendantsOf, ranksOf } from '../support/processes.js';
import { SLOW } from '../support/slow.js';

const LATTICE = [4, 4, 4, 8];
const RUN = ['run', 'job.json', '--device', 'cpu', '--json'];

function withJob(spec = {}, fields = {}) {
  const space = workspace();
  space.write('job.json', quenchedJob({ lattice: LATTICE, ...spec }, fields));
  return space;
}

/** A run on two ranks that has stored a checkpoint, and goes on. */
async function endlessRun(env = {}) {
  const space = withJob({ trajectories: 1_000_000 }, { ranks: 2, checkpointEvery: 2 });
  const run = space.start([...RUN, '--out', 'out'], env);
  const journal = space.at('out', 'steps.jsonl');
  await run.reaches(() => existsSync(journal) && readFileSync(journal, 'utf8').includes('"step":4'));
  const everyone = descendantsOf(run.child.pid!);
  const untilNoneIsLeft = () => until(() => !everyone.some(isRunningHere));
  return { space, run, untilNoneIsLeft, ...ranksOf(run.child.pid!) };
}

it('says what to install where MPI is missing, and leaves no folder', async () => {
  const { ergodic, at } = withJob();
  const { status, stderr } = await ergodic([...RUN, '--ranks', '2'], { PATH: at('empty') });
  expect(status).toBe(2);
  expect(stderr).toMatch(/mpirun was not found: install Open MPI or MPICH/);
  expect(existsSync(at('out'))).toBe(false);
});

describe('a run on ranks', SLOW, () => {
  it('stops at a Ctrl-C, and goes on with another number of ranks to the same chain', async () => {
    const { space, run, untilNoneIsLeft } = await endlessRun();
    run.pressCtrlC();
    const stopped = await run.ended;
    expect(stopped.json().state).toBe('paused');
    expect(stopped.json().error.message).toMatch(/^stopped by SIGINT/);
    expect(stopped.stderr).not.toMatch(/mpirun|-----/);
    await untilNoneIsLeft();
    const last = stopped.json().observables.plaquette.steps.at(-1);

    const resumed = space.start([...RUN, '--out', 'out', '--ranks', '1']);
    await resumed.reaches(() =>
      readFileSync(space.at('out', 'steps.jsonl'), 'utf8').includes(`:${last + 2},`),
    );
    resumed.child.kill('SIGTERM');
    expect((await resumed.ended).stderr).toContain(`Resuming after step ${last}.`);
    const { attempts } = JSON.parse(readFileSync(space.at('out', 'provenance.json'), 'utf8'));
    expect(attempts.map(({ ranks }) => ranks)).toEqual([2, 1]);

    const whole = await withJob().ergodic(RUN);
    const plaquettes = (report) => report.json().observables.plaquette.values.slice(0, 4);
    expect(plaquettes(stopped)).toEqual(plaquettes(whole).map((value) => expect.closeTo(value, 12)));
  });

  it.each([
    ['SIGKILL', /a rank was lost: mpirun exited/],
    ['SIGSTOP', /ERGODIC_RANK_TIMEOUT sets this limit/],
  ])('ends when a rank gets %s, and names the checkpoint', async (signal, cause) => {
    const { run, ranks, untilNoneIsLeft } = await endlessRun({ ERGODIC_RANK_TIMEOUT: '8' });
    process.kill(ranks[1].pid, signal);
    const { status, json } = await run.ended;
    expect(status).toBe(1);
    expect(json().error.message).toMatch(cause);
    expect(json().error.message).toMatch(/run the same job with --out out$/);
    expect(json().observables.plaquette.steps.length).toBeGreaterThanOrEqual(2);
    await untilNoneIsLeft();
  });

  it.each(['command', 'launcher'])('leaves no process behind after kill -9 of the %s', async (victim) => {
    const { run, launcher, ranks, untilNoneIsLeft } = await endlessRun();
    expect(ranks).toHaveLength(2);
    process.kill(victim === 'command' ? run.child.pid! : launcher.pid, 'SIGKILL');
    await untilNoneIsLeft();
  });

  it("gives a launcher its arguments as they are, and neither it nor the ranks the service's secrets", async () => {
    const { ergodic, at } = withJob({ saveEvery: 6 });
    const script = '#!/bin/sh\nprintf "%s\\n" "$@" > arguments\nenv > environment\nshift\nexec mpirun "$@"\n';
    writeFileSync(at('site launcher'), script, { mode: 0o755 });
    const launcher = JSON.stringify([at('site launcher'), '$(a word); *', '-np', '{ranks}']);
    const secrets = { DATABASE_URL: 'postgres://u:hush@nowhere/db', ERGODIC_TOKEN: 'hush' };
    const { json } = await ergodic([...RUN, '--ranks', '4', '--launcher', launcher], secrets);
    expect(json().error).toBeUndefined();
    expect(json()).toMatchObject({ state: 'completed', files: [{ name: 'configuration-000008.ildg' }] });
    expect(readFileSync(at('arguments'), 'utf8')).toMatch(/^\$\(a word\); \*\n-np\n4\n/);
    expect(readFileSync(at('environment'), 'utf8')).not.toContain('hush');
  });

  it('can be stopped while its launcher waits for nodes', async () => {
    const { start, at } = withJob();
    writeFileSync(at('waiting'), '#!/bin/sh\n: > began\nexec sleep 600\n', { mode: 0o755 });
    const run = start([...RUN, '--ranks', '2', '--launcher', './waiting']);
    await run.reaches(() => existsSync(at('began')));
    const everyone = descendantsOf(run.child.pid!);
    run.pressCtrlC();
    expect((await run.ended).json().state).toBe('paused');
    expect(everyone.some(isRunningHere)).toBe(false);
  });

  it('refuses a launcher whose processes do not find each other', async () => {
    const { ergodic, at } = withJob();
    writeFileSync(at('alone'), '#!/bin/sh\nshift 2\nexec "$@"\n', { mode: 0o755 });
    const { status, stderr } = await ergodic([...RUN, '--ranks', '2'], { ERGODIC_LAUNCHER: './alone' });
    expect(status).toBe(2);
    expect(stderr).toMatch(/2 ranks were asked for, but MPI has joined 1/);
  });
});

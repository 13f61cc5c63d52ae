import { once } from 'node:events';
import type { Command } from 'commander';
import { describeMemory } from '../src/compute/description.js';
import { connectionsFromEnvironment } from './daemon.js';
import { type RunnerFlags, runnerOptions, timeSpan } from './options.js';
import { print } from './output/terminal.js';
import { stopSignal } from './signals.js';

interface Flags extends RunnerFlags {
  walltime?: number;
  idleExit?: number;
}

async function run({ walltime = Infinity, idleExit, ...slotting }: Flags): Promise<void> {
  const signal = stopSignal();
  const connections = connectionsFromEnvironment();
  const { startRunner } = await import('../runners/runner.js');
  const limits = { walltimeSeconds: walltime - process.uptime(), idleExitSeconds: idleExit };
  const runner = await startRunner({ ...connections, ...slotting, ...limits, signal }).catch(
    (error: unknown) => {
      // Ctrl-C also reaches a child that is still starting, and ends it.
      if (!signal.aborted) throw error;
    },
  );
  if (!runner) return;
  const devices = runner.devices.map((one) => `  ${one.name} (${one.backend}), ${describeMemory(one)}`);
  const ranks = runner.ranks > 1 ? [`  with up to ${runner.ranks} ranks for a job`] : [];
  print(['The runner is taking jobs on', ...devices, ...ranks].join('\n'));
  const reasons = [signal, runner.ending];
  if (!reasons.some(({ aborted }) => aborted)) await Promise.race(reasons.map((one) => once(one, 'abort')));
  await runner.close();
}

export function registerRunner(program: Command): void {
  const command = program
    .command('runner')
    .description('run a runner alone, with DATABASE_URL and optionally REDIS_URL');
  for (const option of runnerOptions()) command.addOption(option);
  command
    .option(
      '--walltime <time>',
      'hand the jobs back and be gone within this time, such as 3600 (seconds), 90m or 1-12:00:00',
      timeSpan,
    )
    .option('--idle-exit <time>', 'exit after this long without a job, such as 300 (seconds) or 5m', timeSpan)
    .action(run);
}

import type { Command } from 'commander';
import { describeMemory } from '../src/compute/description.js';
import { connectionsFromEnvironment, runUntilStopped } from './daemon.js';
import { type DeviceChoice, deviceOption, wholeNumber } from './options.js';
import { print, say } from './output/terminal.js';

interface RunnerFlags {
  device: DeviceChoice;
  slots?: number;
}

function sayWithTime(message: string): void {
  say(`${new Date().toISOString()} ${message}`);
}

async function run({ device, slots }: RunnerFlags) {
  const connections = connectionsFromEnvironment();
  const { startRunner } = await import('../runners/runner.js');
  const runner = await startRunner({ ...connections, device, slots, say: sayWithTime });
  const devices = runner.devices.map((one) => `  ${one.name} (${one.backend}), ${describeMemory(one)}`);
  print(['The runner is taking jobs on', ...devices].join('\n'));
  return runner;
}

export function registerRunner(program: Command): void {
  program
    .command('runner')
    .description('run a runner alone, with DATABASE_URL and optionally REDIS_URL')
    .addOption(deviceOption())
    .option('--slots <n>', 'how many jobs run at once (default: one for each GPU)', wholeNumber(1, 1024))
    .action((flags: RunnerFlags) => runUntilStopped(() => run(flags)));
}

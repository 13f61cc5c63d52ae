import type { Command } from 'commander';
import { stopSignal } from './signals.js';

export function registerDemo(program: Command): void {
  program
    .command('demo')
    .description('run one small job through a service of its own, which it then removes')
    .action(async () => {
      const signal = stopSignal();
      const { runDemo } = await import('./service/demo.js');
      process.exitCode = await runDemo(signal);
    });
}

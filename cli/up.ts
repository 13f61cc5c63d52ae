import type { Command } from 'commander';
import { folderName, runnerOptions, wholeNumber } from './options.js';
import type { UpOptions } from './service/all-in-one.js';
import { DEFAULT_PORT, defaultDataFolder } from './service/local.js';
import { stopSignal } from './signals.js';

export function registerUp(program: Command): void {
  const command = program
    .command('up')
    .description('run the database, the API and a runner, until Ctrl-C')
    .option('--data <dir>', 'where the database and the token are kept', folderName, defaultDataFolder())
    .option('--port <n>', 'the port of the API; 0 takes a free one', wholeNumber(0, 65535), DEFAULT_PORT)
    .option('--host <address>', 'the address that the API listens on', '127.0.0.1');
  for (const option of runnerOptions()) command.addOption(option);
  command.action(async (options: UpOptions) => {
    const signal = stopSignal();
    const { runService } = await import('./service/all-in-one.js');
    await runService(options, signal);
  });
}

import type { Command } from 'commander';
import type { RunOptions } from './folder/run-here.js';
import { deviceOption, folderName, jobArgument, jsonOption, launcherOption, ranksOption } from './options.js';
import { conclude } from './output/report.js';

export function registerRun(program: Command): void {
  program
    .command('run')
    .description('run a job here, with no service')
    .addArgument(jobArgument())
    .addOption(deviceOption())
    .addOption(ranksOption("split the job over so many MPI processes (default: the job's own ranks, or 1)"))
    .addOption(launcherOption())
    .option(
      '--out <dir>',
      'where results go; the same job there resumes (default: new, under out/)',
      folderName,
    )
    .addOption(jsonOption())
    .action(async (jobFile: string, options: RunOptions & { json?: boolean }) => {
      const { runHere } = await import('./folder/run-here.js');
      conclude(await runHere(jobFile, options), options.json);
    });
}

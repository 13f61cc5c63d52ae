import { resolve } from 'node:path';
import type { Command } from 'commander';
import { formatBytes } from '../src/compute/description.js';
import { count, folderName, jsonOption } from './options.js';
import { answer } from './output/terminal.js';
import { byteProgress, counted, dataOption, type DirectOptions, failWith } from './storage-options.js';

async function backup(folder: string, options: DirectOptions & { keep?: number }): Promise<void> {
  const { withInstallation } = await import('./service/direct.js');
  const { backUp } = await import('../src/platform/backup/back-up.js');
  const tell = byteProgress('copied');
  const report = await withInstallation(options.data, (store) =>
    backUp(store, resolve(folder), { keep: options.keep, progress: ({ copiedBytes }) => tell(copiedBytes) }),
  );
  const { snapshot, rows, objects, copied, copiedBytes, removedSnapshots } = report;
  answer(options.json, report, () => [
    `Snapshot ${snapshot} is in ${folder}: ${counted(rows, 'row')}, and ${objects} files and checkpoints, ` +
      `of which ${copied} were new (${formatBytes(copiedBytes)}).`,
    ...(removedSnapshots.length > 0
      ? [`Removed ${counted(removedSnapshots.length, 'older snapshot')}.`]
      : []),
  ]);
  failWith(report.failures);
}

export function registerBackup(program: Command): void {
  program
    .command('backup')
    .description('add a snapshot of the database and all files to a backup folder, while the service runs')
    .argument('<folder>', 'empty, new, or with earlier backups of this installation', folderName)
    .option('--keep <n>', 'afterwards, remove all but the newest n snapshots', count)
    .addOption(dataOption())
    .addOption(jsonOption())
    .action(backup);
}

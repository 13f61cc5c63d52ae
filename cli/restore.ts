import { resolve } from 'node:path';
import type { Command } from 'commander';
import { formatBytes } from '../src/compute/description.js';
import { folderName, jsonOption } from './options.js';
import { answer, say } from './output/terminal.js';
import { byteProgress, counted, dataOption, type DirectOptions, snapshotOption } from './storage-options.js';

interface RestoreOptions extends DirectOptions {
  snapshot?: string;
  skipDamaged?: boolean;
}

async function restoreFrom(folder: string, options: RestoreOptions): Promise<void> {
  const { withDatabase } = await import('./service/direct.js');
  const { openSnapshot } = await import('../src/platform/backup/archive.js');
  const { restore } = await import('../src/platform/backup/restore.js');
  const snapshot = await openSnapshot(resolve(folder), options.snapshot);
  const tell = byteProgress('restored');
  const report = await withDatabase(options.data, (store) =>
    restore(store, snapshot, { skipDamaged: options.skipDamaged, progress: ({ bytes }) => tell(bytes) }),
  );
  for (const warning of report.warnings) say(`warning: ${warning}`);
  answer(options.json, report, () => [
    `Restored snapshot ${report.snapshot}: ${counted(report.rows, 'row')}, and ${report.objects} files and ` +
      `checkpoints (${formatBytes(report.bytes)}). Its jobs go on once the service is started.`,
  ]);
}

export function registerRestore(program: Command): void {
  program
    .command('restore')
    .description('fill an empty database, and the store of ERGODIC_FILES, from a backup')
    .argument('<folder>', 'the backup', folderName)
    .addOption(snapshotOption())
    .option('--skip-damaged', 'go on without the files that are damaged in the backup')
    .addOption(dataOption())
    .addOption(jsonOption())
    .action(restoreFrom);
}

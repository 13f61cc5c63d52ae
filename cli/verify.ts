import { resolve } from 'node:path';
import type { Command } from 'commander';
import { formatBytes } from '../src/compute/description.js';
import { InputError } from '../src/io/input-error.js';
import type { Finding, Verdict } from '../src/platform/blobs/verify.js';
import { folderName, jsonOption } from './options.js';
import { answer } from './output/terminal.js';
import { byteProgress, counted, dataOption, type DirectOptions, snapshotOption } from './storage-options.js';

const IDS_SHOWN = 10;

interface VerifyOptions extends DirectOptions {
  quick?: boolean;
  backup?: string;
  snapshot?: string;
}

async function verdictOf({ data, quick, backup, snapshot }: VerifyOptions): Promise<Verdict> {
  if (backup !== undefined) {
    const { openSnapshot } = await import('../src/platform/backup/archive.js');
    const { checkSnapshot } = await import('../src/platform/backup/check.js');
    return checkSnapshot(await openSnapshot(resolve(backup), snapshot), quick);
  }
  if (snapshot !== undefined) throw new InputError('--snapshot goes with --backup');
  const { withInstallation } = await import('./service/direct.js');
  const { verifyStore } = await import('../src/platform/blobs/verify.js');
  const tell = byteProgress('checked');
  return withInstallation(data, (store) =>
    verifyStore(store, { quick, progress: ({ bytes }) => tell(bytes) }),
  );
}

function touching(noun: string, ids: string[]): string[] {
  const rest = ids.length > IDS_SHOWN ? [`  and ${ids.length - IDS_SHOWN} more, which --json lists`] : [];
  return [...ids.slice(0, IDS_SHOWN).map((id) => `  touches ${noun} ${id}`), ...rest];
}

function linesOf({ message, jobs, ensembles }: Finding): string[] {
  return [message, ...touching('job', jobs), ...touching('ensemble', ensembles)];
}

async function verify(options: VerifyOptions): Promise<void> {
  const verdict = await verdictOf(options);
  const { files, checkpoints, bytes, findings } = verdict;
  const sound = findings.length === 0;
  answer(options.json, { sound, ...verdict }, () => [
    ...findings.flatMap(linesOf),
    `Checked ${counted(files, 'file')} and ${counted(checkpoints, 'checkpoint')} (${formatBytes(bytes)})` +
      `${options.quick ? ', by their lengths alone' : ''}: ${sound ? 'all is sound' : counted(findings.length, 'problem')}.`,
  ]);
  if (!sound) process.exitCode = 1;
}

export function registerVerify(program: Command): void {
  program
    .command('verify')
    .description('check every stored file and checkpoint against its hash, and say what any damage touches')
    .option('--quick', 'check only that each is there and has its length')
    .addOption(dataOption().conflicts('backup'))
    .option('--backup <dir>', 'check a backup instead', folderName)
    .addOption(snapshotOption())
    .addOption(jsonOption())
    .action(verify);
}

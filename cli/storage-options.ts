/** What `verify`, `backup`, `restore` and `storage` share. */
import { Option } from 'commander';
import { formatBytes } from '../src/compute/description.js';
import { folderName } from './options.js';
import { say } from './output/terminal.js';

const PROGRESS_MS = 10_000;

export interface DirectOptions {
  data?: string;
  json?: boolean;
}

export function dataOption(): Option {
  return new Option(
    '--data <dir>',
    'the data folder of `ergodic up`; without it DATABASE_URL, or else the default folder',
  ).argParser(folderName);
}

export function snapshotOption(): Option {
  return new Option('--snapshot <name>', "a name in the backup's snapshots/; the newest by default");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Says now and then how far a long command has got. */
export function byteProgress(participle: string): (bytes: number) => void {
  let saidAt = performance.now();
  return (bytes) => {
    if (performance.now() - saidAt < PROGRESS_MS) return;
    saidAt = performance.now();
    say(`${formatBytes(bytes)} ${participle} so far`);
  };
}

/** For what a command left undone while it did the rest. */
export function failWith(failures: string[]): void {
  for (const failure of failures) say(`error: ${failure}`);
  if (failures.length > 0) process.exitCode = 1;
}

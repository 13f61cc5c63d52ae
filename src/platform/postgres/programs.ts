/** Finding and running the machine's programs. */
import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

export function foldersOnPath(): string[] {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder));
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(name: string, folders = foldersOnPath()): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

export function lastLines(text: string): string {
  return text.trim().split('\n').slice(-8).join('\n');
}

/** Runs a program to its end and returns what it printed, or throws with the last of that. */
export async function runProgram(
  program: string,
  args: string[],
  options: SpawnOptions = {},
): Promise<string> {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  await once(child, 'close');
  if (child.exitCode !== 0) throw new Error(`${program} failed: ${lastLines(output)}`);
  return output;
}

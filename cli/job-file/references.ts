/** From the `file` of a job or a campaign to the files on this machine. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isFileId } from '../../src/platform/blobs/resources.js';
import { suffixesOfParts } from './parts.js';

export function locate(file: string, base: string): string {
  const beside = resolve(base, file);
  return file.startsWith('~/') && !existsSync(beside) ? join(homedir(), file.slice(2)) : beside;
}

/** A stored file's id, or another job's output as `job:ID/NAME`. A file here of that very name comes first. */
export function isStored(file: string, base: string): boolean {
  return (isFileId(file) || file.startsWith('job:')) && !existsSync(locate(file, base));
}

/** The file itself, or the parts that it is the base name of. */
export async function partsOf(file: string, base: string): Promise<string | string[]> {
  const parts = (await suffixesOfParts(locate(file, base))).map((suffix) => file + suffix);
  return parts.length > 1 ? parts : (parts[0] ?? file);
}

/** A job, a campaign or an analysis, as its file has it. */
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '../../src/io/input-error.js';
import { decodeText } from './decode.js';
import { parseJobText } from './parse.js';

const LARGEST_JOB_BYTES = 4 * 2 ** 20;

const READ_PROBLEMS: Partial<Record<string, string>> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder, not a job file',
  EACCES: 'may not be read',
};

export interface DocumentFile {
  document: object;
  /** The folder that its paths are relative to. */
  base: string;
}

async function readBytes(stream: AsyncIterable<Buffer>, name: string): Promise<Buffer> {
  const chunks = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LARGEST_JOB_BYTES) break;
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new InputError(`${name} ${READ_PROBLEMS[code] ?? `cannot be read: ${message}`}`);
  }
  if (size > LARGEST_JOB_BYTES)
    throw new InputError(`${name} is too large to be a job file: the most is 4 MiB`);
  return Buffer.concat(chunks);
}

/** Beside the job file; for a job that comes through a pipe, the current folder. */
async function baseFolderOf(path: string): Promise<string> {
  return path !== '-' && !path.startsWith('/dev/') && (await stat(path)).isFile() ? dirname(path) : '.';
}

/** `path` may be - for standard input. */
export async function readDocument(path: string): Promise<DocumentFile> {
  const name = path === '-' ? 'standard input' : path;
  const bytes = await readBytes(path === '-' ? process.stdin : createReadStream(path), name);
  return { document: parseJobText(decodeText(bytes), name), base: await baseFolderOf(path) };
}

export function isCampaign({ document }: DocumentFile): boolean {
  return 'job' in document;
}

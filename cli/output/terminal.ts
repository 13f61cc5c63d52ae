/** Results go to standard output, and everything else to standard error. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { exactJson } from '../../src/io/json.js';

/** Names and messages may hold a user's text, which must not drive the terminal. */
export function escapeControls(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]/gu,
    (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

export function print(text: string): void {
  process.stdout.write(`${escapeControls(text)}\n`);
}

export function printJson(document: unknown): void {
  process.stdout.write(`${exactJson(document)}\n`);
}

export function say(message: string): void {
  process.stderr.write(`${escapeControls(message)}\n`);
}

/** Resolves once all that was written has left, and any error in writing it has been emitted. */
export async function flushed(stream: NodeJS.WriteStream): Promise<void> {
  await new Promise((resolve) => stream.write('', resolve));
  await nextTurn();
}

import { InputError, type Problem } from '../../src/io/input-error.js';
import { messageOf } from '../../src/io/message-of.js';
import { say } from './terminal.js';

/** The `error` of a JSON document. */
export interface Failure {
  message: string;
  badInput: boolean;
  problems?: readonly Problem[];
}

export function failureOf(error: unknown): Failure {
  if (error instanceof InputError)
    return { message: error.message, badInput: true, problems: error.problems };
  return { message: messageOf(error), badInput: false };
}

export function exitStatusOf(failure: Failure): number {
  return failure.badInput ? 2 : 1;
}

export function printFailure(failure: Failure): void {
  const problems: readonly Problem[] = failure.problems ?? [failure];
  for (const { field, message } of problems) say(`error: ${field ? `${field}: ` : ''}${message}`);
}

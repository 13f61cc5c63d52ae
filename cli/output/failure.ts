import { ServiceError } from '../../src/client/connection.js';
import { InputError, type Problem } from '../../src/io/input-error.js';
import { messageOf } from '../../src/io/message-of.js';
import { withoutSecrets } from '../../src/platform/secrets.js';
import { say } from './terminal.js';

/** The request named what is not there, or asked what its token, its size or the state does not allow. */
const USERS_FAULTS = [403, 404, 409, 413];

/** The `error` of a JSON document. */
export interface Failure {
  message: string;
  badInput: boolean;
  problems?: readonly Problem[];
}

export function failureOf(error: unknown): Failure {
  if (error instanceof InputError)
    return { message: error.message, badInput: true, problems: error.problems };
  const badInput = error instanceof ServiceError && USERS_FAULTS.includes(error.status ?? 0);
  return { message: withoutSecrets(messageOf(error)), badInput };
}

function exitStatusOf(failure: Failure): number {
  return failure.badInput ? 2 : 1;
}

function printFailure(failure: Failure): void {
  const problems: readonly Problem[] = failure.problems ?? [failure];
  for (const { field, message } of problems) say(`error: ${field ? `${field}: ` : ''}${message}`);
}

/** Prints the failure, if there is one, and sets the exit status by it. */
export function endWith(failure: Failure | undefined): void {
  if (!failure) return;
  printFailure(failure);
  process.exitCode = exitStatusOf(failure);
}

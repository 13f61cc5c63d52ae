/** An error as it travels from one rank to the others. Its kind decides what becomes of the job, so that is kept. */
import { InputError, type Problem } from '../../io/input-error.js';
import { messageOf } from '../../io/message-of.js';
import { OutOfMemoryError } from '../backend.js';

export interface SentFailure {
  message: string;
  problems: readonly Problem[] | undefined;
  isOutOfMemory: boolean;
}

export function packFailure(error: unknown): SentFailure {
  return {
    message: messageOf(error),
    problems: error instanceof InputError ? error.problems : undefined,
    isOutOfMemory: error instanceof OutOfMemoryError,
  };
}

export function unpackFailure({ message, problems, isOutOfMemory }: SentFailure, rank: number): Error {
  if (problems) return new InputError(problems);
  return new (isOutOfMemory ? OutOfMemoryError : Error)(`rank ${rank}: ${message}`);
}

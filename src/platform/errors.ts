/** The ways a request can be refused, besides an InputError. */
import type { Problem } from '../io/input-error.js';

export type RefusalReason = 'unauthorised' | 'not-found' | 'wrong-state' | 'key-reused' | 'out-of-range';

export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly reason: RefusalReason,
    readonly problem: Problem,
  ) {
    super(problem.message);
  }
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A refused connection to a name with several addresses has no message of its own.
  if (error instanceof AggregateError && error.message === '') return messageOf(error.errors[0]);
  return error.message.trim();
}

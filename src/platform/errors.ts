/** The ways a request can be refused, besides an InputError. */
import type { Problem } from '../io/input-error.js';

export type RefusalReason =
  | 'unauthorised'
  | 'forbidden'
  | 'not-found'
  | 'wrong-state'
  | 'key-reused'
  | 'out-of-range'
  | 'too-large'
  | 'too-many'
  | 'too-slow'
  | 'unavailable';

export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly reason: RefusalReason,
    readonly problem: Problem,
    /** When the same request may succeed. */
    readonly retryAfterSeconds?: number,
  ) {
    super(problem.message);
  }
}

export function wrongState(message: string): Refusal {
  return new Refusal('wrong-state', { field: 'state', message });
}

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

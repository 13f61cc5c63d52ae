import type { Momenta } from './momenta.js';

/** Which trajectory of which chain: with a purpose, it fixes a stream of random numbers. */
export interface Draw {
  seed: number;
  step: number;
}

/** One term of the action, bound to the gauge field that the molecular dynamics moves. */
export interface Term {
  /** Draws the term's own fields for a new trajectory, and gives its action with them. */
  refresh(draw: Draw): Promise<number>;
  action(): Promise<number>;
  /** P ← P − duration · ∂S/∂U */
  kick(momenta: Momenta, duration: number): Promise<void>;
}

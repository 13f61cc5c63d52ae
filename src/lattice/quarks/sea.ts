/** What all the quark terms of one action share. */
import type { Precision } from '../../compute/program.js';
import type { Vector } from '../../linalg/operator.js';
import type { Goal } from '../../linalg/solver.js';
import type { SchwarzSettings } from '../schwarz/settings.js';
import type { QuarkLinks } from './links.js';

export interface SolverChoice {
  method: 'cg' | 'bicgstab' | 'schwarz';
  schwarz?: SchwarzSettings | undefined;
  /** Of the inner iterations. `mixed` is `half` where that is faster, and else `single`, as is `half` for a solver without it. */
  precision: 'mixed' | 'half' | 'single' | 'double';
}

export interface Sea {
  /** Of the field that the quarks feel, which may be a smeared one. */
  links: QuarkLinks;
  magneticFlux: number;
  solver: SolverChoice;
  actionGoal: Goal;
  /** It may be looser: the accept step corrects for errors in the force. */
  forceGoal: Goal;
  /** Of the forces and of the solves in them. Actions are always in double. */
  forcePrecision: Precision;
  /** Each call gives the stream of random numbers for one more pseudofermion. */
  nextPurpose(): number;
  onSolved(iterations: number): void;
}

/** A quark field on the whole lattice. */
export interface EvenOddField {
  even: Vector;
  odd: Vector;
}

/**
 * The steps of a run in time, by the backward difference formula of second order. With ω the ratio of a step to the one
 * before,
 *
 *   ∂ₜu = ((1 + 2ω)/(1 + ω) uⁿ⁺¹ − (1 + ω) uⁿ + ω²/(1 + ω) uⁿ⁻¹) / Δt,    and the guess is (1 + ω) uⁿ − ω uⁿ⁻¹.
 *
 * The first step has ω = 0, which is Euler's formula. Its one error is of second order too.
 */
import type { Instant } from './term.js';

/** A step: the time at its end, its length, and ω. */
export type Tick = { time: number; length: number; ratio: number };

/** Steps are counted from 1. */
export type Clock = (step: number) => Tick;

export function instantOf({ time, length, ratio }: Tick): Omit<Instant, 'drivingSpeed' | 'goal'> {
  return {
    time,
    inertia: (1 + 2 * ratio) / (1 + ratio) / length,
    past: [(1 + ratio) / length, -(ratio ** 2) / (1 + ratio) / length],
    guess: [1 + ratio, -ratio],
    damping: 0,
  };
}

/** How many steps of at most this length cover a span. A quotient that misses a whole number only by rounding counts as that number. */
export const stepsWithin = (span: number, length: number) => Math.ceil((span / length) * (1 - 1e-12));

export function evenClock(end: number, steps: number): Clock {
  return (step) => ({ time: end * (step / steps), length: end * (1 / steps), ratio: Number(step > 1) });
}

/** The formula is stable up to 1 + √2, but its error grows with the ratio. */
const MOST_GROWTH = 1.2;

/** Where nothing moves yet, the first step is this share of the longest. */
const FIRST_SHARE = 0.01;

export interface Adaptation {
  cfl: number;
  end: number;
  maxStep: number;
  /** The longest that the first may be. */
  step?: number | undefined;
}

/** `rate` is the CFL number of a step of unit length. The steps that are left are equal, so the last is no sliver. */
export function adaptedTick(
  { cfl, end, maxStep, step }: Adaptation,
  last: Tick | undefined,
  rate: number,
): Tick {
  const first = step ?? (rate > 0 ? maxStep : FIRST_SHARE * maxStep);
  const longest = Math.min(cfl / rate, maxStep, last ? MOST_GROWTH * last.length : first);
  const now = last?.time ?? 0;
  const steps = stepsWithin(end - now, longest);
  const length = (end - now) / steps;
  return { time: steps === 1 ? end : now + length, length, ratio: last ? length / last.length : 0 };
}

/** If the rate stayed as it is after `last`. The few steps in which they grow to their length are not counted. */
export function stepsLeft({ cfl, end, maxStep }: Adaptation, last: Tick, rate: number): number {
  return stepsWithin(end - last.time, Math.min(cfl / rate, maxStep));
}

/** An observable's history, with its average where the job is a Markov chain. */
import { type Estimate, gammaMethod } from '../stats/gamma-method.js';
import type { Job } from './job.js';
import { kindNamed } from './registry.js';

export interface Series extends Partial<Estimate> {
  steps: number[];
  /** Of every step, thermalisation included. */
  values: number[];
}

/** `steps` must be in order. The average leaves out thermalisation. */
export function summarizeSeries(job: Job, steps: number[], values: number[]): Series {
  const thermalization = kindNamed(job.kind).chain?.thermalization(job.spec);
  if (thermalization === undefined) return { steps, values };
  const samples = values.filter((_, index) => (steps[index] ?? 0) > thermalization);
  return { steps, values, ...gammaMethod(samples) };
}

/** Puts an `nbody.evolve` job on a device. */
import { largestOf, type MemoryNeed, together } from '../compute/description.js';
import type { Device } from '../compute/device.js';
import { InputError } from '../io/input-error.js';
import { type Download, downloader } from '../nbody/download.js';
import { ForceCheck } from '../nbody/gravity/force-error.js';
import { Gravity } from '../nbody/gravity/gravity.js';
import { Leapfrog } from '../nbody/motion/leapfrog.js';
import { capacityFor, particleMemory } from '../nbody/particles.js';
import type { Population } from '../nbody/transfer.js';
import type { EvolveSpec } from './nbody-evolve-spec.js';
import { checkMasses, surveyNeeds } from './nbody-measure.js';
import { gridOf, notesOnGrid } from './nbody-grid.js';
import { type Plan, planOf } from './nbody-plan.js';
import { SOFTENING_FIELD, softeningOf } from './nbody-softening.js';
import type { Source } from './nbody-source.js';
import { type Constants, cosmologicalConstants, newtonianConstants } from './nbody-units.js';

export interface System {
  device: Device;
  spec: EvolveSpec;
  source: Source;
  plan: Plan;
  constants: Constants;
  population: Population;
  gravity: Gravity;
  leapfrog: Leapfrog;
  forceCheck: ForceCheck;
  download: Download;
  /** What a user should know of how the job was understood. */
  notes: string[];
}

function checkBlockSteps({ blockSteps, steps }: Plan, leastSoftening: number): void {
  if (!blockSteps || steps === 0 || leastSoftening > 0) return;
  const message =
    'must be above zero for block steps, which are measured by it: give one, or set blockSteps to false';
  throw new InputError([{ field: SOFTENING_FIELD, message }]);
}

/** Samples, counters and tables, whose size does not depend on the job. */
const SMALL_ARRAYS = 2 ** 16;

/** For one of the ranks. */
export function systemMemory(spec: EvolveSpec, source: Source, ranks: number): MemoryNeed {
  const plan = planOf(spec, source);
  const { count: total, method, softening, blockSteps } = plan;
  const count = capacityFor(total, ranks);
  checkBlockSteps(plan, softening.least);
  const grid = gridOf(spec, plan, softening.largest);
  const softeningsDiffer = softening.mayDiffer;
  const motion = Leapfrog.bytes(count, !!blockSteps) + ForceCheck.bytes(count, grid !== undefined);
  const running = together(
    Gravity.memory(total, { method, precision: spec.gravity.precision, grid, softeningsDiffer }, ranks),
    { totalBytes: SMALL_ARRAYS + motion + (softeningsDiffer ? 8 * count : 0), largestBufferBytes: 0 },
    largestOf(...surveyNeeds(plan.survey, ranks)),
  );
  return together(particleMemory(total, ranks), largestOf(running, source.scratch?.(ranks) ?? running));
}

function notesOn(spec: EvolveSpec, { header, format }: Source, { softening, expansion }: Plan): string[] {
  const [gas = 0] = header.counts;
  const { G = 1 } = spec.gravity;
  const notes = [
    gas > 0 && `the ${gas} gas particles are evolved as collisionless: they feel gravity, but no pressure`,
    spec.gravity.softening.length === undefined &&
      softening.length === 0 &&
      'gravity is not softened, so close encounters need short steps: gravity.softening.length softens it',
    format === 'plummer' && G !== 1 && `Plummer’s sphere is in equilibrium for G = 1, and not for ${G}`,
    expansion?.schedule.steps === 0 &&
      spec.steps !== 0 &&
      'the run starts at its finalRedshift, so it has no steps',
  ];
  return notes.filter((note) => note !== false);
}

export async function setUpSystem(device: Device, spec: EvolveSpec, source: Source): Promise<System> {
  const plan = planOf(spec, source);
  const { box, expansion, method } = plan;
  const population = await source.load(device, { box, redshift: expansion?.schedule.redshiftAfter(0) });
  checkMasses(plan.survey, population);
  const { particles, totalMass } = population;
  const { G: givenG, precision, theta } = spec.gravity;
  const constants =
    expansion && box
      ? cosmologicalConstants(source, givenG, expansion, totalMass / box ** 3)
      : newtonianConstants(source, givenG);

  const softening = softeningOf(device, plan.softening, source, population);
  checkBlockSteps(plan, softening.least);
  const grid = gridOf(spec, plan, softening.length);
  const periodic = box && grid ? { box, grid, totalMass: totalMass / particles.massUnit } : undefined;
  const gravity = new Gravity(device, particles, {
    G: constants.G,
    method,
    precision,
    theta,
    softening,
    periodic,
  });
  return {
    ...{ device, spec, source, plan, constants, population, gravity },
    leapfrog: new Leapfrog(device, particles, gravity, plan.blockSteps),
    forceCheck: new ForceCheck(device, particles, gravity),
    download: downloader(device, population, [
      gravity.shortRange,
      ...(gravity.longRange ? [gravity.longRange] : []),
    ]),
    notes: [
      ...source.warnings,
      ...(population.warnings ?? []),
      ...constants.notes,
      ...notesOn(spec, source, plan),
      ...notesOnGrid(plan, grid, softening),
    ],
  };
}

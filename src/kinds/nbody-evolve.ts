/** `nbody.evolve`. Step 0 only measures. */
import type { Cuts } from '../nbody/domains/balance.js';
import { invariantsOf } from '../nbody/motion/invariants.js';
import type { StepReport } from '../nbody/motion/leapfrog.js';
import { InputError } from '../io/input-error.js';
import type { Kind, Simulation, SimulationContext, StepOutput } from './kind.js';
import { restoreParticles, savedParticles } from './nbody-checkpoint.js';
import { intervalOf, isSaved, suffixOf } from './nbody-clock.js';
import { completeEvolve, evolveSchema, type EvolveSpec, isFromFiles } from './nbody-evolve-spec.js';
import { takeSurvey } from './nbody-measure.js';
import { scheduleOf } from './nbody-plan.js';
import { observablesOf, resultOf, type Standing, standingAfter } from './nbody-report.js';
import { checkMeasurements, PARTICLES_FIELD } from './nbody-schema.js';
import { snapshotFiles } from './nbody-snapshot.js';
import { checkFourierSize, checkSource, openSource, sourceFiles } from './nbody-source.js';
import { setUpSystem, type System, systemMemory } from './nbody-system.js';
import { warningsAfter } from './nbody-warnings.js';

const NOT_FINITE =
  'a force or an energy is not finite, as particles came too close or lie too far apart for the precision: ' +
  'soften gravity, shorten the step, or set gravity.precision to "double"';

/** Measures the particles as they stand after a step, and changes nothing. */
async function conclude(system: System, before: Standing | undefined, own: StepReport) {
  const { device, plan, population, gravity, forceCheck } = system;
  const [particles = 0, cells = 0] = device.ranks.sum([own.interactions.particles, own.interactions.cells]);
  const report = { ...own, interactions: { particles, cells } };
  const sums = await device.phase('energies', () => invariantsOf(device, population.particles, gravity));
  if (!sums) throw before ? new Error(NOT_FINITE) : new InputError(NOT_FINITE);

  const standing = standingAfter(system, before, sums, report);
  const { step, latest } = standing;
  const files = [];
  const forceError = step === 0 || isSaved(system, step) ? await forceCheck.measure() : undefined;
  standing.forceError = forceError ?? standing.forceError;
  if (isSaved(system, step)) {
    const survey = await takeSurvey(
      plan.survey,
      { device, population, scaleFactor: latest.a },
      suffixOf(system, step),
    );
    standing.measurements = survey.measurements;
    files.push(...snapshotFiles(system, step), ...survey.files);
  }
  return {
    standing,
    forceError,
    files,
    observables: observablesOf(system, standing, { sums, report, forceError }),
  };
}

async function startEvolution(spec: EvolveSpec, context: SimulationContext): Promise<Simulation> {
  const { device, inputs, seed, saved, log } = context;
  const system = await setUpSystem(device, spec, await openSource(spec, inputs, seed, device.ranks));
  const { leapfrog, plan, gravity } = system;
  for (const note of system.notes) log('warning', note);
  if (saved) await restoreParticles(system, saved.bytes);
  if (saved?.values.cuts) gravity.domains?.resume(saved.values.cuts as Cuts);
  let standing = saved?.values as Standing | undefined;

  function accept(outcome: Awaited<ReturnType<typeof conclude>>): StepOutput {
    for (const warning of warningsAfter(system, standing, outcome.standing, outcome.forceError))
      log('warning', `step ${outcome.standing.step}: ${warning}`);
    standing = outcome.standing;
    return outcome;
  }

  return {
    steps: plan.steps,
    async begin() {
      const interactions = await leapfrog.updateForces();
      return accept(await conclude(system, undefined, { interactions, substeps: 0, wantedShorter: false }));
    },
    async advance(step) {
      return accept(
        await leapfrog.step(intervalOf(system, step), (report) => conclude(system, standing, report)),
      );
    },
    save: () => ({ values: { ...standing, cuts: gravity.domains?.cuts }, bytes: savedParticles(system) }),
    result: () => (standing ? resultOf(system, standing) : {}),
  };
}

/** Only a file's header knows how long a cosmological run from it is. */
function stepsAsFarAsKnown(spec: EvolveSpec): number {
  const { particles, steps } = spec;
  const start =
    !isFromFiles(particles) && 'cosmological' in particles
      ? particles.cosmological.redshift
      : spec.initialRedshift;
  return start === undefined ? (steps ?? 1) : Math.min(steps ?? Infinity, scheduleOf(spec, start).steps);
}

export const nbodyEvolve: Kind<EvolveSpec> = {
  name: 'nbody.evolve',
  summary: 'Evolves particles under their own gravity, in isolation or in an expanding periodic box.',
  schema: evolveSchema,
  example: { particles: { plummer: { count: 4096 } }, timeStep: 0.01, steps: 100, saveEvery: 50 },
  multipartFields: [PARTICLES_FIELD],
  complete: completeEvolve,
  check: (spec) => [
    ...checkSource(spec),
    ...checkFourierSize('spec.pmGrid', spec.pmGrid),
    ...checkMeasurements(spec.measure),
  ],
  checkRanks: () => [],
  files: sourceFiles,
  steps: stepsAsFarAsKnown,
  memory: async (spec, inputs, ranks) => systemMemory(spec, await openSource(spec, inputs, 0), ranks),
  start: startEvolution,
};

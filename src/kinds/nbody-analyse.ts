/** `nbody.analyse`. Its one step makes all the measurements. */
import Type, { type Static } from 'typebox';
import { largestOf, together } from '../compute/description.js';
import type { Communicator } from '../compute/ranks/communicator.js';
import { InputError } from '../io/input-error.js';
import { scaleFactorAt } from '../nbody/cosmology/units.js';
import { totalOf } from '../nbody/formats/batch.js';
import { particleMemory } from '../nbody/particles.js';
import type { Inputs, JsonObject, Kind } from './kind.js';
import { openParticleFiles } from './nbody-input.js';
import { checkMasses, checkSurvey, surveyNeeds, takeSurvey } from './nbody-measure.js';
import {
  boxSchema,
  checkMeasurements,
  completeFiles,
  completeMeasurement,
  measureSchema,
  particleFileForms,
  particleFilesOf,
  PARTICLES_FIELD,
  pictureSchema,
  typesSchema,
} from './nbody-schema.js';
import { closed } from './schema.js';

const schema = closed({
  particles: Type.Union([...particleFileForms], { description: 'A file, or a list of the parts of one.' }),
  box: boxSchema,
  types: typesSchema('The types of particle to include, by default all.'),
  measure: measureSchema('Beside the picture, which is always made.'),
  picture: pictureSchema,
});

type Spec = Static<typeof schema>;

async function prepare(spec: Spec, inputs: Inputs, ranks?: Communicator) {
  const input = await openParticleFiles(spec.particles, inputs, ranks);
  const { counts, redshift } = input.header;
  const box = spec.box ?? input.header.box;
  if (redshift !== undefined && box === undefined) {
    const message = `is required, as the file is cosmological (z = ${redshift}) and its header has no box`;
    throw new InputError([{ field: 'spec.box', message }]);
  }
  const survey = { ...spec, box, counts };
  const problems = checkSurvey(survey);
  if (problems.length > 0) throw new InputError(problems);
  return { input, survey };
}

export const nbodyAnalyse: Kind<Spec> = {
  name: 'nbody.analyse',
  summary: 'Measures the power spectrum and the halos of a particle snapshot, and draws its density.',
  schema,
  example: { particles: { file: 'snapshot.hdf5' }, measure: [{ type: 'power' }, { type: 'halos' }] },
  multipartFields: [PARTICLES_FIELD],
  complete: (spec) => ({
    ...spec,
    particles: completeFiles(spec.particles),
    measure: spec.measure.map(completeMeasurement),
  }),
  check: (spec) => checkMeasurements(spec.measure),
  checkRanks: () => [],
  files: (spec) => particleFilesOf(spec.particles),
  steps: () => 1,

  async memory(spec, inputs, ranks) {
    const { survey } = await prepare(spec, inputs);
    return together(particleMemory(totalOf(survey.counts), ranks), largestOf(...surveyNeeds(survey, ranks)));
  },

  async start(spec, { device, inputs, saved, log }) {
    const { input, survey } = await prepare(spec, inputs, device.ranks);
    const { box, counts } = survey;
    const { redshift, units } = input.header;
    const population = await input.load(device, { box, redshift });
    checkMasses(survey, population);
    const notes = [...input.warnings, ...(population.warnings ?? [])];
    for (const note of notes) log('warning', note);
    const facts = {
      count: totalOf(counts),
      counts,
      totalMass: population.totalMass,
      box,
      redshift,
    };
    let result: JsonObject = saved?.values ?? {};

    return {
      async advance() {
        const subject = { device, population, scaleFactor: scaleFactorAt(redshift ?? 0) };
        const { measurements, files } = await takeSurvey(survey, subject, '');
        result = { ...facts, units: units && { ...units }, notes, measurements };
        return { observables: {}, files };
      },
      save: () => ({ values: result, bytes: [] }),
      result: () => result,
    };
  },
};

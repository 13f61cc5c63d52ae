/** `lattice.measure`. On one configuration, step 1 measures the gauge field, and each further step makes one measurement. */
import { memoryOfAllocations } from '../../compute/dry-run.js';
import { InputError } from '../../io/input-error.js';
import { describeExtents } from '../../lattice/extents.js';
import { GaugeField } from '../../lattice/gauge/field.js';
import { linkTrace, plaquette } from '../../lattice/gauge/observables.js';
import { polyakovLoop } from '../../lattice/gauge/polyakov.js';
import { matchingBoundary, matchingPhases } from '../../lattice/gauge/streams.js';
import { WholeField } from '../../lattice/gauge/whole-field.js';
import { Geometry } from '../../lattice/geometry.js';
import type { Theory } from '../../lattice/theory.js';
import type { Inputs, JsonObject, Kind, Simulation, SimulationContext } from '../kind.js';
import { configurationAt, loadFile } from './common.js';
import { checkDivision, checkDomains, domainOf } from './division.js';
import { checkMeasure, measureSchema, type MeasureSpec, statedTheory } from './measure-spec.js';
import { Instrument } from './measurements/instrument.js';
import { checkMeasurements, named } from './measurements/specs.js';
import { latticeSurvey, startSurvey, workFiles } from './survey.js';
import { checkExtents, theoryOf } from './theory.js';

const FILE_FIELD = 'spec.configuration';

type Result = JsonObject & { measurements: JsonObject[] };

async function theoryOfFile(spec: MeasureSpec, inputs: Inputs): Promise<Theory> {
  if (!spec.configuration) {
    const message =
      'only the service stores ensembles: send this job with `ergodic submit`, or give a `configuration`';
    throw new InputError([{ field: 'spec.ensemble', message }]);
  }
  const stated = statedTheory(spec);
  const { boundary } = stated;
  const given = spec.configuration.lattice;
  const configuration = await configurationAt(
    FILE_FIELD,
    inputs,
    given && Geometry.slicesOf({ lattice: given, boundary }),
  );
  const lattice = Geometry.latticeOf(configuration.lattice, boundary);
  const [unsuitable] = checkExtents(lattice, boundary);
  if (unsuitable) {
    const extent = 'xyzt'[Number(unsuitable.field)] ?? '';
    const message = `its lattice is ${describeExtents(lattice)}, and the extent along ${extent} ${unsuitable.message}`;
    throw new InputError([{ field: `${FILE_FIELD}.file`, message }]);
  }
  return theoryOf(stated, lattice);
}

async function startOnFile(spec: MeasureSpec, context: SimulationContext): Promise<Simulation> {
  const { device, inputs, saved, seed, log } = context;
  const theory = await device.ranks.lead(() => theoryOfFile(spec, inputs));
  const gauge = new GaugeField(device, domainOf(spec, theory, context));
  const { geometry } = gauge;
  const instruments = await Instrument.forAll(spec.measure, gauge, theory, log);
  // The plaquette of any file can be had without a word on its boundary. All else depends on it.
  const isChecked = spec.boundary !== undefined || spec.measure.length > 0;
  await loadFile(new WholeField(gauge), FILE_FIELD, inputs, (slices) =>
    matchingPhases(isChecked ? matchingBoundary(slices, geometry) : slices, geometry, theory.gauge?.phases),
  );

  let result = (saved?.values ?? { measurements: [] }) as Result;

  const measureGaugeField = async (): Promise<Result> => ({
    lattice: theory.lattice,
    plaquette: await plaquette(gauge),
    linkTrace: await linkTrace(gauge),
    polyakov: await polyakovLoop(gauge),
    measurements: [],
  });

  return {
    async advance(step) {
      const instrument = instruments[step - 2];
      result = instrument
        ? { ...result, measurements: [...result.measurements, await instrument.result({ seed, step })] }
        : await device.phase('measure', measureGaugeField);
      return { observables: {}, files: [] };
    },
    save: () => ({ values: result, bytes: [] }),
    result: () => result,
  };
}

export const latticeMeasure: Kind<MeasureSpec> = {
  name: 'lattice.measure',
  summary: 'Measures one SU(3) gauge configuration, or those of a stored ensemble.',
  schema: measureSchema,
  example: {
    configuration: { file: 'configuration.ildg' },
    measure: [{ type: 'mesons', quark: { action: 'wilson', kappa: 0.12 } }],
  },
  survey: latticeSurvey,
  complete: (spec) => ({ ...spec, measure: named(spec.measure) }),
  check: checkMeasure,
  // Only the file or the ensemble tells the lattice, so `memory` checks that.
  checkRanks: () => [],
  files: ({ configuration, work }) =>
    configuration ? new Map([[FILE_FIELD, configuration]]) : workFiles(work),
  steps: ({ configuration, work, measure }) =>
    configuration ? 1 + measure.length : (work?.configurations.length ?? 0),

  async memory(spec, inputs, ranks = 1) {
    const theory = spec.work?.theory ?? (await theoryOfFile(spec, inputs));
    const problems = [
      ...checkMeasurements(spec.measure, theory),
      ...checkDomains(theory, spec.domains),
      ...checkDivision(theory, ranks),
    ];
    if (problems.length > 0) throw new InputError(problems);
    const log = () => undefined;
    return memoryOfAllocations((device) => {
      const gauge = new GaugeField(device, domainOf(spec, theory, { device, log }));
      return Instrument.forAll(spec.measure, gauge, theory, log);
    }, ranks);
  },

  start: (spec, context) => (spec.work ? startSurvey(spec, spec.work, context) : startOnFile(spec, context)),
};

/** `lattice.measure` on a stored ensemble. A step measures one configuration, and there is no state between steps. */
import { GaugeField } from '../../lattice/gauge/field.js';
import { WholeField } from '../../lattice/gauge/whole-field.js';
import type { FileReference, Simulation, SimulationContext, SurveyTraits } from '../kind.js';
import { gaugeObserver, loadFile } from './common.js';
import { domainOf } from './division.js';
import { theoryInKey } from './ensemble-key.js';
import type { MeasureSpec, Work } from './measure-spec.js';
import { Instrument } from './measurements/instrument.js';
import { derivedOf, familiesOf } from './measurements/specs.js';

const fieldOf = (index: number) => `spec.work.configurations.${index}`;

export function workFiles(work: Work | undefined): Map<string, FileReference> {
  return new Map(work?.configurations.map((configuration, index) => [fieldOf(index), configuration]));
}

export const latticeSurvey: SurveyTraits<MeasureSpec> = {
  ensembleId: (spec) => spec.ensemble,
  measurements: (spec) => spec.measure.flatMap(familiesOf),
  derived: ({ measure, work }) => (work ? derivedOf(measure, work.theory) : {}),
  basicObservable: 'plaquette',
  assign: (spec, { key, targets, alreadyMeasured }) => ({
    ...spec,
    work: { theory: theoryInKey(key), alreadyMeasured, configurations: targets },
  }),
  targets: (spec) => spec.work?.configurations ?? [],
};

export async function startSurvey(
  spec: MeasureSpec,
  work: Work,
  context: SimulationContext,
): Promise<Simulation> {
  const { device, inputs, seed, log } = context;
  const { theory, alreadyMeasured, configurations } = work;
  const gauge = new GaugeField(device, domainOf(spec, theory, context));
  const whole = new WholeField(gauge);
  const observe = gaugeObserver(gauge);
  const instruments = await Instrument.forAll(spec.measure, gauge, theory, log);

  const measured = configurations.length;
  const reason =
    alreadyMeasured > 0 ? 'every configuration has these measurements' : 'the ensemble has no configurations';
  const note = measured === 0 ? `nothing is left to measure: ${reason}` : undefined;
  if (note) log('info', note);

  return {
    async advance(step) {
      const field = fieldOf(step - 1);
      await loadFile(whole, field, inputs);
      const observables = await observe();
      const skip = configurations[step - 1]?.skip ?? [];
      for (const instrument of instruments) {
        if (familiesOf(instrument.spec).every(({ name }) => skip.includes(name))) continue;
        Object.assign(observables, await instrument.observables({ seed, step }));
      }
      return { observables, files: [] };
    },
    save: () => ({ values: {}, bytes: [] }),
    result: () => ({
      ensemble: spec.ensemble,
      lattice: theory.lattice,
      measured,
      skipped: alreadyMeasured,
      note,
    }),
  };
}

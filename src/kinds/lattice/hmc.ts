/** `lattice.hmc`: a Markov chain of gauge fields. A step is one trajectory, and the state is the links. */
import { memoryOfAllocations } from '../../compute/dry-run.js';
import { writeConfiguration } from '../../lattice/formats/write.js';
import { imposeBoundaries, setClassical } from '../../lattice/gauge/boundaries.js';
import { GaugeField } from '../../lattice/gauge/field.js';
import { matchingBoundary, rawLinks, slicesOfRawLinks } from '../../lattice/gauge/streams.js';
import { reachOf } from '../../lattice/gauge/weights.js';
import { WholeField } from '../../lattice/gauge/whole-field.js';
import { Geometry } from '../../lattice/geometry.js';
import type { Kind, OutputFile, Simulation, SimulationContext } from '../kind.js';
import { configurationAt, gaugeObserver, loadFile } from './common.js';
import { checkDivision, domainOf, groupsOf } from './division.js';
import { hmcChain } from './hmc-chain.js';
import { checkHmc } from './hmc-checks.js';
import { chainTheory, completeHmc, hmcSchema, type HmcSpec } from './hmc-spec.js';
import { Instrument } from './measurements/instrument.js';
import { groupsOn } from './schema/flavour-groups.js';
import { updateOf } from './updates.js';

const START_FIELD = 'spec.start';

/** Collective, among the ranks of the whole job. */
async function initialize(
  whole: WholeField,
  spec: HmcSpec,
  { saved, inputs, seed }: SimulationContext,
): Promise<void> {
  const { gauge } = whole;
  if (saved) return whole.load(() => slicesOfRawLinks(saved.bytes, gauge.geometry));
  const action = chainTheory(spec).gauge;
  if (spec.start === 'cold') {
    setClassical(gauge, action);
  } else if (spec.start === 'hot') {
    gauge.setHot(seed);
  } else {
    await loadFile(whole, START_FIELD, inputs, (slices) => matchingBoundary(slices, gauge.geometry));
    gauge.reunitarize();
  }
  imposeBoundaries(gauge, action);
}

function fileOf(
  field: WholeField,
  { saveFormat }: HmcSpec,
  stem: string,
  step: number,
): Omit<OutputFile, 'role'> {
  async function* content() {
    const averages = await field.averages();
    const lattice = field.gauge.geometry.global;
    yield* writeConfiguration(saveFormat, { lattice, step, ...averages, slices: () => field.slices() });
  }
  return { name: `${stem}-${String(step).padStart(6, '0')}.${saveFormat}`, content: content() };
}

/** All that a chain holds on its device. Each group of ranks holds the whole lattice, and takes the same steps. */
function allocate(spec: HmcSpec, context: Omit<SimulationContext, 'inputs'>) {
  const { device, log } = context;
  const theory = chainTheory(spec);
  const { group, across } = groupsOf(device.ranks, groupsOn(spec, device.ranks.size));
  return device.among(group, async () => {
    // All of a step's work is done on `moving`. Only its last act changes `current`, so a step that fails leaves no trace.
    const current = new GaugeField(device, domainOf(spec, theory, context, reachOf(theory.gauge)));
    const moving = current.another();
    const update = updateOf(spec, { current, moving }, { ...context, across });
    const observe = gaugeObserver(moving);
    const instruments = await Instrument.forAll(spec.measure, moving, theory, log);
    return { current, moving, update, observe, instruments, group };
  });
}

/** Such a job is not refused, as it may be extended. */
function warnOfIdleIntervals(
  { saveEvery, measure, trajectories }: HmcSpec,
  { log }: SimulationContext,
): void {
  const intervals = [
    { field: 'saveEvery', every: saveEvery ?? 1 },
    ...measure.map(({ every }, index) => ({ field: `measure.${index}.every`, every })),
  ];
  for (const { field } of intervals.filter(({ every }) => every > trajectories))
    log('warning', `${field} is never due, unless the chain is extended beyond ${trajectories} trajectories`);
}

async function startChain(spec: HmcSpec, context: SimulationContext): Promise<Simulation> {
  const { current, moving, update, observe, instruments, group } = await allocate(spec, context);
  const whole = { current: new WholeField(current, group), moving: new WholeField(moving, group) };
  await initialize(whole.current, spec, context);
  warnOfIdleIntervals(spec, context);

  async function advance(step: number) {
    const trajectory = step - spec.thermalization;
    const isDue = (every: number) => trajectory > 0 && trajectory % every === 0;

    moving.copyFrom(current);
    const updated = await update.step(step);
    const observables = { ...(await observe()), ...updated.observables };
    for (const instrument of instruments) {
      if (isDue(instrument.spec.every))
        Object.assign(observables, await instrument.observables({ seed: context.seed, step }));
    }

    // A group must not finish a step that another gives up, or none could be checkpointed.
    context.device.world.awaitAll();
    current.copyFrom(moving);
    updated.commit();
    const saves = spec.saveEvery === undefined ? trajectory === spec.trajectories : isDue(spec.saveEvery);
    const file: OutputFile = { ...fileOf(whole.current, spec, 'configuration', step), role: 'configuration' };
    return { observables, files: saves ? [file] : [] };
  }

  return {
    advance: (step) => context.device.among(group, () => advance(step)),
    evidence: (step) => [
      { ...fileOf(whole.current, spec, 'before-failure', step - 1), role: 'output' },
      { ...fileOf(whole.moving, spec, 'at-failure', step), role: 'output' },
    ],
    save: () => ({ values: update.state(), bytes: rawLinks(whole.current.slices()) }),
    result: () => ({ lattice: spec.lattice, ...update.result() }),
  };
}

export const latticeHmc: Kind<HmcSpec> = {
  name: 'lattice.hmc',
  summary: 'Generates SU(3) gauge configurations: quenched, or with Wilson, clover or staggered quarks.',
  schema: hmcSchema,
  example: {
    lattice: [4, 4, 4, 4],
    gauge: { action: 'wilson', beta: 5.7 },
    thermalization: 50,
    trajectories: 200,
  },
  chain: hmcChain,
  complete: completeHmc,
  check: checkHmc,
  checkRanks: (spec, ranks) => checkDivision(spec, ranks, (count) => groupsOn(spec, count)),
  files: ({ start }) => new Map(typeof start === 'string' ? [] : [[START_FIELD, start]]),
  steps: (spec) => spec.thermalization + spec.trajectories,

  async memory(spec, inputs, ranks = 1) {
    if (typeof spec.start !== 'string') await configurationAt(START_FIELD, inputs, Geometry.slicesOf(spec));
    return memoryOfAllocations((device) => allocate(spec, { device, seed: 0, log: () => undefined }), ranks);
  },

  start: startChain,
};

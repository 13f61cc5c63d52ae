/** `structure.modes`. Its one step finds the lowest natural frequencies. */
import Type, { type Static } from 'typebox';
import type { Device } from '../../compute/device.js';
import { peakOf } from '../../fem/elements/interpolation.js';
import { boundsOf } from '../../fem/mesh/mesh.js';
import { distance } from '../../fem/mesh/vectors.js';
import type { Body } from '../../fem/structure/body.js';
import { ILL_CONDITIONED } from '../../fem/structure/equilibrium.js';
import { freeMotions } from '../../fem/structure/free-motions.js';
import { type Mode, solveVibration, type Vibration } from '../../fem/structure/vibration.js';
import { blaming } from '../../io/input-error.js';
import { plus } from '../../linalg/host/matrices.js';
import type { JsonObject, Kind, OutputFile, SimulationContext } from '../kind.js';
import { meshFiles } from '../mesh/input.js';
import { refuse } from '../mesh/refusal.js';
import { oneStep } from '../one-step.js';
import { closed, defaulted } from '../schema.js';
import { describeBody, memoryOfBody, supportedBody, type SupportedBody } from './body.js';
import { pictureOutput, vtuOutput } from './output.js';
import { bodyFields, checkBody, checkBodyDimension, checkDensities, completeBody } from './spec.js';

const LARGEST_DRIFT = 0.05;
const MOST_PICTURES = 12;
/** The largest displacement in a picture, as a share of the body's size. */
const SWING = 0.05;

const schema = closed({
  ...bodyFields,
  modes: defaulted(
    Type.Integer({
      minimum: 1,
      maximum: 1000,
      default: 6,
      description: 'How many to find, from the lowest up. Free motions count among them.',
    }),
  ),
  above: defaulted(
    Type.Number({ minimum: 0, default: 0, description: 'Leaves out the modes below this frequency, in Hz.' }),
  ),
});

type Spec = Static<typeof schema>;

function filesOf(body: Body, modes: readonly Mode[]): OutputFile[] {
  const { mesh } = body;
  const { min, max } = boundsOf(mesh);
  const fields = modes.map(({ shape }, index) => ({ name: `mode_${index + 1}`, values: shape }));
  const pictures = fields.slice(0, MOST_PICTURES).map((field, index) => {
    const points = plus(
      mesh.points,
      (SWING * distance(min, max)) / peakOf(mesh, field.values).value,
      field.values,
    );
    return pictureOutput(`mode-${index + 1}.png`, mesh, { ...mesh, points }, field);
  });
  return [vtuOutput('modes.vtu', body, mesh, fields), ...pictures];
}

function resultOf({ modes, ...whole }: Vibration): JsonObject {
  const squares = (factors: number[]) => factors.map((factor) => factor ** 2);
  const effectiveMasses = modes.map(({ participation }) => squares(participation.force));
  return {
    ...whole,
    frequencies: modes.map(({ frequency }) => frequency),
    backwardError: Math.max(...modes.map(({ backwardError }) => backwardError)),
    massFraction: whole.centreOfMass.map(
      (_, axis) => effectiveMasses.reduce((sum, masses) => sum + (masses[axis] ?? 0), 0) / whole.mass,
    ),
    modes: modes.map(({ frequency, modalMass, participation: { force, moment } }) => ({
      frequency,
      modalMass,
      participation: force,
      effectiveMass: squares(force),
      rotationalParticipation: moment,
      effectiveInertia: squares(moment),
    })),
  };
}

/** Rounding cannot tell a very low `above` from zero, so the free motions are then left out by their count. */
async function wantedModes(
  device: Device,
  supported: SupportedBody,
  { modes: count, above }: Spec,
  zeros: number,
): Promise<Vibration> {
  const vibration = await solveVibration(device, supported, { count, above });
  if (above === 0 || vibration.modesBelow >= zeros) return vibration;
  const all = await solveVibration(device, supported, { count: zeros + count, above: 0 });
  return { ...all, modes: all.modes.slice(zeros), modesBelow: zeros };
}

async function solve(spec: Spec, context: SimulationContext) {
  const { device, log } = context;
  const supported = await device.phase('mesh', () =>
    supportedBody(spec, context, (dimension) => checkBodyDimension(spec, dimension)),
  );
  const { body, constraints } = supported;
  const unknowns = constraints.free.length;
  if (spec.modes > unknowns)
    refuse([
      { field: 'spec.modes', message: `must be at most ${unknowns}, the number of unknowns on this mesh` },
    ]);
  const loose = await device.phase('mesh', () => freeMotions(body.mesh, constraints.isHeld));
  if (loose.description) {
    log(
      spec.supports.length > 0 ? 'warning' : 'info',
      `${loose.count} of the frequencies are zero, as ${loose.description}`,
    );
  }

  const solving = () => wantedModes(device, supported, spec, loose.count);
  const vibration = await (spec.above > 0 ? blaming('spec.above', solving) : solving());
  const elastic = vibration.modes.slice(Math.max(0, loose.count - vibration.modesBelow));
  if (elastic.some(({ drift }) => drift > LARGEST_DRIFT))
    log('warning', `rounding may have spoilt the lowest frequencies: ${ILL_CONDITIONED}`);
  return {
    result: { ...describeBody(supported), freeMotions: loose.count, ...resultOf(vibration) },
    observables: Object.fromEntries(
      vibration.modes.map(({ frequency }, index) => [`frequency.${index}`, frequency]),
    ),
    files: filesOf(body, vibration.modes),
  };
}

export const structureModes: Kind<Spec> = {
  name: 'structure.modes',
  summary: 'Finds the natural frequencies and mode shapes of a linear elastic body.',
  schema,
  example: {
    mesh: { box: { min: [0, 0], max: [10, 1], cells: [40, 4] } },
    plane: 'stress',
    thickness: 0.05,
    material: { young: 2e11, poisson: 0.3, density: 8000 },
    supports: [{ group: 'xmin', fix: ['x', 'y'] }],
    modes: 6,
  },
  complete: completeBody,
  check: (spec) => [
    ...checkBody(spec),
    ...('box' in spec.mesh ? checkBodyDimension(spec, spec.mesh.box.min.length) : []),
    ...checkDensities(spec, 'modes'),
  ],
  files: (spec) => meshFiles(spec.mesh),
  steps: () => 1,
  memory: (spec, inputs) =>
    memoryOfBody(spec, inputs, { solver: 'lanczos', modes: spec.modes }, (dimension) =>
      checkBodyDimension(spec, dimension),
    ),
  start: (spec, context) => oneStep(context, () => solve(spec, context)),
};

/** `cfd.flow`. A step is a time step, or one iteration towards the steady flow. */
import { dependsOnTime } from '../fem/flow/conditions.js';
import { flowMemory } from '../fem/flow/memory.js';
import { FlowModel } from '../fem/flow/model.js';
import { steadyStepper } from '../fem/flow/steady.js';
import type { FlowStep } from '../fem/flow/stepper.js';
import { transientStepper } from '../fem/flow/transient.js';
import { cellCount, nodeCount } from '../fem/mesh/mesh.js';
import { InputError } from '../io/input-error.js';
import { flowFiles } from './cfd-flow-files.js';
import { flowProblem } from './cfd-flow-problem.js';
import {
  checkDimension,
  checkFlow,
  completeFlow,
  flowSchema,
  type FlowSpec,
  stepsOf,
  timeAfter,
} from './cfd-flow-spec.js';
import type { JsonObject, Kind, Simulation, SimulationContext } from './kind.js';
import { loadMesh, meshFiles, meshSize } from './mesh-input.js';
import { restoreArrays, savedArrays } from './saved-arrays.js';

const AXES = ['x', 'y', 'z'];

/** Where a run stands. */
type Standing = { step: number; drivingSpeed: number; latest?: FlowStep };

function components(name: string, vector: readonly number[]): [string, number][] {
  return vector.map((part, axis) => [`${name}.${AXES[axis] ?? ''}`, part]);
}

function observablesOf(spec: FlowSpec, step: number, latest: FlowStep): Record<string, number> {
  const { residuals, linearIterations, forces, probes } = latest;
  const probed = probes.flatMap(({ velocity, pressure }, index): [string, number][] => [
    ...components(`probe.${index}.velocity`, velocity),
    [`probe.${index}.pressure`, pressure],
  ]);
  return {
    ...(spec.time !== 'steady' && { time: timeAfter(spec, step) }),
    momentumResidual: residuals.momentum,
    continuityResidual: residuals.continuity,
    linearIterations,
    ...Object.fromEntries(
      spec.forces.flatMap((name, index) => components(`force.${name}`, forces[index] ?? [])),
    ),
    ...Object.fromEntries(probed),
  };
}

function resultOf(spec: FlowSpec, { problem: { mesh } }: FlowModel, { step, latest }: Standing): JsonObject {
  return {
    mesh: { dimension: mesh.dimension, nodes: nodeCount(mesh), cells: cellCount(mesh) },
    steps: step,
    time: spec.time === 'steady' ? undefined : timeAfter(spec, step),
    residuals: latest?.residuals,
    probes: spec.probes.map((point, index) => ({ point, ...latest?.probes[index] })),
    forces: Object.fromEntries(spec.forces.map((name, index) => [name, latest?.forces[index]])),
  };
}

async function startFlow(
  spec: FlowSpec,
  { device, inputs, saved, log }: SimulationContext,
): Promise<Simulation> {
  const problem = await device.phase('mesh', async () =>
    flowProblem(spec, await loadMesh(spec.mesh, inputs, log)),
  );
  const warn = (message: string) => log('warning', message);
  if (spec.time === 'steady' && problem.conditions.some(dependsOnTime))
    warn('a boundary depends on t, which is 0 in a steady run');
  const model = await FlowModel.of(device, problem, warn);
  const clock = { timeStep: timeAfter(spec, 1), timeAfter: (step: number) => timeAfter(spec, step) };
  const stepper =
    spec.time === 'steady' ? steadyStepper(model, spec.solver) : transientStepper(model, clock, spec.solver);

  if (saved) await restoreArrays(stepper.arrays(), saved.bytes);
  let standing = (saved?.values ?? { step: 0, drivingSpeed: await stepper.start() }) as Standing;

  return {
    async advance(step) {
      const latest = await stepper.advance(step, standing.drivingSpeed);
      standing = { step, drivingSpeed: latest.drivingSpeed, latest };
      const isLast = latest.converged || step === stepsOf(spec);
      const files = flowFiles(spec, model, stepper.arrays()[0], { step, isLast });
      return { observables: observablesOf(spec, step, latest), files };
    },
    isFinished: () => standing.latest?.converged ?? false,
    save: () => ({ values: standing, bytes: savedArrays(stepper.arrays()) }),
    result: () => resultOf(spec, model, standing),
  };
}

export const cfdFlow: Kind<FlowSpec> = {
  name: 'cfd.flow',
  summary:
    'Solves for a steady or transient incompressible flow, by finite elements on triangles or tetrahedra.',
  schema: flowSchema,
  example: {
    mesh: { box: { min: [0, 0], max: [1, 1], cells: [32, 32] } },
    fluid: { density: 1, viscosity: 0.01 },
    boundaries: [{ name: 'lid', group: 'ymax', type: 'velocity', velocity: [1, 0] }],
    time: 'steady',
    probes: [[0.5, 0.5]],
    forces: ['lid'],
  },
  complete: completeFlow,
  check: checkFlow,
  files: (spec) => meshFiles(spec.mesh),
  steps: stepsOf,

  async memory(spec, inputs) {
    const size = await meshSize(spec.mesh, inputs);
    const misfits = size.dimension ? checkDimension(spec, size.dimension) : [];
    if (misfits.length > 0) throw new InputError(misfits);
    return flowMemory(size, spec.time === 'steady');
  },

  start: startFlow,
};

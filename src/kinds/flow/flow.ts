/** `cfd.flow`. A step is a time step, or one iteration towards the steady flow. */
import { flowMemory } from '../../fem/flow/memory.js';
import type { Kind } from '../kind.js';
import { meshFiles, meshSize } from '../mesh/input.js';
import { refuse } from '../mesh/refusal.js';
import { FEATURES } from './features.js';
import { startFlow } from './run.js';
import { checkDimension, checkFlow, completeFlow, flowSchema, type FlowSpec } from './spec.js';
import { checkStartFile, startFiles } from './start.js';
import { stepsOf } from './time.js';
import { hasHardSolves } from './turbulence.js';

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
  files: (spec) => new Map([...meshFiles(spec.mesh), ...startFiles(spec)]),
  steps: stepsOf,

  async memory(spec, inputs) {
    const size = await meshSize(spec.mesh, inputs);
    if (size.dimension) refuse(checkDimension(spec, size.dimension));
    await checkStartFile(spec, inputs);
    return flowMemory(
      size,
      {
        isSteady: spec.time === 'steady',
        hasFluid: spec.fluid !== undefined,
        hasHardSolves: hasHardSolves(spec),
      },
      (entries) =>
        FEATURES.reduce((bytes, feature) => bytes + (feature.bytes?.(spec, { ...size, entries }) ?? 0), 0),
    );
  },

  start: startFlow,
};

/** The names under which `cfd.flow` reports what it measures. */
import type { Reading } from '../../fem/flow/probes.js';
import type { StepReport } from '../../fem/flow/stepper.js';
import type { Measured } from '../../fem/flow/term.js';
import type { JsonObject } from '../kind.js';
import { AXES } from '../mesh/fields.js';
import { type FlowSpec, meteredNames } from './spec.js';

export type Latest = StepReport & { probes: Reading[] };

type Entry = [name: string, value: number];

function flattened(measured: Measured, prefix = ''): Entry[] {
  return Object.entries(measured).flatMap(([key, value]): Entry[] => {
    const name = prefix + key;
    if (typeof value === 'number') return [[name, value]];
    return Array.isArray(value)
      ? value.map((part, axis) => [`${name}.${AXES[axis] ?? ''}`, part])
      : flattened(value, `${name}.`);
  });
}

function named<T>(names: readonly (string | number)[], values: readonly T[] = []): Record<string, T> {
  return Object.fromEntries(values.map((value, index) => [String(names[index]), value]));
}

/** How the solvers fared. */
export function effortsOf({
  residuals,
  linearIterations,
  solved = [],
  moved,
}: Latest): Record<string, number> {
  return {
    ...(residuals && { momentumResidual: residuals.momentum, continuityResidual: residuals.continuity }),
    ...(linearIterations !== undefined && { linearIterations }),
    ...(moved && { meshIterations: moved.iterations, leastVolumeShare: moved.leastVolumeShare }),
    ...Object.fromEntries(
      solved.flatMap(({ name, residual, iterations }): Entry[] => [
        [`${name}Residual`, residual],
        ...(iterations === undefined ? [] : [[`${name}Iterations`, iterations] satisfies Entry]),
      ]),
    ),
  };
}

/** The observables that are physics. */
export function quantitiesOf(spec: FlowSpec, latest: Latest): Record<string, number> {
  const { forces, volumeFlows, probes, measured = {} } = latest;
  return Object.fromEntries([
    ...flattened(measured),
    ...flattened(named(spec.forces, forces), 'force.'),
    ...flattened(named(meteredNames(spec), volumeFlows), 'volumeFlow.'),
    ...probes.flatMap((reading, index) => flattened(reading, `probe.${index}.`)),
  ]);
}

export function resultOf(spec: FlowSpec, latest: Latest | undefined): JsonObject {
  return {
    residuals: latest && {
      ...latest.residuals,
      ...Object.fromEntries((latest.solved ?? []).map(({ name, residual }) => [name, residual])),
    },
    ...latest?.measured,
    probes: spec.probes.map((point, index) => ({ point, ...latest?.probes[index] })),
    forces: named(spec.forces, latest?.forces),
    volumeFlow: named(meteredNames(spec), latest?.volumeFlows),
  };
}

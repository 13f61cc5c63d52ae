/** What can be wrong with the heat of a spec that its schema accepts. */
import type { Problem } from '../../../io/input-error.js';
import { quoted } from '../../../io/quoted.js';
import { checkFormulas, checkSelector } from '../../mesh/fields.js';
import { checkNames } from '../feature.js';
import type { BoundarySpec, FlowSpec } from '../spec.js';

const CONDITIONS = ['temperature', 'heatFlux', 'heatTransfer', 'inflowTemperature'] as const;
const NEEDS_HEAT = 'needs "heat" in the spec, with the conductivity';

export const isOpen = ({ type }: BoundarySpec) => type === 'velocity' || type === 'outlet';
export const isThermal = (boundary: BoundarySpec) => CONDITIONS.some((key) => boundary[key] !== undefined);

/** Solids that fill the mesh need no `heat`. */
export const isHeated = ({ heat, fluid, solids }: FlowSpec) => Boolean(heat ?? (!fluid && solids));

function checkBoundary(spec: FlowSpec, boundary: BoundarySpec, index: number): Problem[] {
  const field = `spec.boundaries.${index}`;
  const { heatTransfer: { coefficient, ambient } = {} } = boundary;
  const problems = [
    ...(['temperature', 'heatFlux', 'inflowTemperature'] as const).flatMap((key) =>
      checkFormulas(`${field}.${key}`, boundary[key]),
    ),
    ...checkFormulas(`${field}.heatTransfer.coefficient`, coefficient),
    ...checkFormulas(`${field}.heatTransfer.ambient`, ambient),
  ];
  const refuse = (key: string, message: string) => problems.push({ field: `${field}.${key}`, message });

  const given = CONDITIONS.filter((key) => boundary[key] !== undefined);
  for (const key of given) {
    const other = given.find((candidate) => candidate !== key);
    if (!isHeated(spec)) refuse(key, NEEDS_HEAT);
    else if (boundary.type === 'periodic') refuse(key, 'cannot be given to a periodic boundary');
    else if (other && /emperature$/.test(key)) refuse(key, `cannot go with "${other}": give one of them`);
    else if (key === 'inflowTemperature' && !isOpen(boundary))
      refuse(key, 'is only for the types "outlet" and "velocity"');
  }
  if (typeof coefficient === 'number' && coefficient < 0)
    refuse('heatTransfer.coefficient', 'must not be negative');
  return problems;
}

function checkMaterials(spec: FlowSpec): Problem[] {
  const { fluid, heat, solids = [], time } = spec;
  const problems = checkFormulas('spec.heat.source', heat?.source);
  const refuse = (key: string, message: string) => problems.push({ field: `spec.${key}`, message });
  function requireStorage(field: string, material: { capacity?: number; density?: number }): void {
    for (const key of ['capacity', 'density'] as const)
      if (time !== 'steady' && material[key] === undefined)
        refuse(`${field}.${key}`, 'is required in a run in time');
  }

  if (heat && !fluid) requireStorage('heat', heat);
  if (heat && fluid && heat.capacity === undefined) refuse('heat.capacity', 'is required with a fluid');
  if (fluid && heat?.density !== undefined)
    refuse('heat.density', 'is only for a job with no fluid, as fluid.density serves here');
  if (heat?.expansion && !heat.gravity) refuse('heat.gravity', 'is required with "expansion"');
  if (heat?.gravity && heat.expansion === undefined) refuse('heat.expansion', 'is required with "gravity"');
  solids.forEach((solid, index) => {
    const field = `solids.${index}`;
    problems.push(...checkFormulas(`spec.${field}.source`, solid.source));
    if (solid.where !== undefined) problems.push(...checkSelector(`spec.${field}`, solid));
    requireStorage(field, solid);
    if (spec.boundaries.some(({ name }) => name !== undefined && name === solid.name))
      refuse(`${field}.name`, `a boundary is called ${quoted(solid.name ?? '')} too`);
  });
  return [
    ...problems,
    ...checkNames(
      solids.map(({ name }) => name),
      (index) => `spec.solids.${index}.name`,
    ),
  ];
}

/** With no fluid, nothing that concerns one may be given. */
function checkStill(spec: FlowSpec): Problem[] {
  if (spec.fluid) return [];
  if (!isHeated(spec))
    return [{ field: 'spec.fluid', message: 'is required, unless "heat" is given to conduct alone' }];
  const allowed = {
    spec: [
      'mesh',
      'boundaries',
      'heat',
      'solids',
      'initial',
      'time',
      'average',
      'solver',
      'probes',
      'lines',
      'saveEvery',
    ],
    boundary: ['name', 'group', 'where', 'type', ...CONDITIONS],
    initial: ['file', 'temperature'],
  };
  const beyond = (field: string, given: object, keys: readonly string[]) =>
    Object.entries(given).flatMap(([key, value]) =>
      keys.includes(key) || (Array.isArray(value) && value.length === 0) ? [] : `${field}.${key}`,
    );
  const fields = [
    ...beyond('spec', spec, allowed.spec),
    ...beyond('spec.initial', spec.initial, allowed.initial),
    ...spec.boundaries.flatMap((boundary, index) =>
      isOpen(boundary)
        ? `spec.boundaries.${index}.type`
        : beyond(`spec.boundaries.${index}`, boundary, allowed.boundary),
    ),
    ...(spec.heat?.gravity ? ['spec.heat.gravity'] : []),
  ];
  return fields.map((field) => ({ field, message: 'is only for a job with a "fluid"' }));
}

export function checkHeat(spec: FlowSpec): Problem[] {
  const { fluid, heat, solids, boundaries, initial, time } = spec;
  const problems = [
    ...boundaries.flatMap((boundary, index) => checkBoundary(spec, boundary, index)),
    ...checkFormulas('spec.initial.temperature', initial.temperature),
    ...checkMaterials(spec),
    ...checkStill(spec),
  ];
  const refuse = (key: string, message: string) => problems.push({ field: `spec.${key}`, message });
  if (!isHeated(spec) && initial.temperature !== undefined) refuse('initial.temperature', NEEDS_HEAT);
  if (!heat && fluid && solids) refuse('solids', NEEDS_HEAT);
  if (solids?.length && boundaries.some(({ displacement }) => displacement))
    refuse('solids', 'cannot be in a mesh that moves');

  const anchors = ({ type, temperature, heatTransfer, inflowTemperature }: BoundarySpec) =>
    type === 'outlet' || (temperature ?? heatTransfer ?? inflowTemperature) !== undefined;
  if (isHeated(spec) && time === 'steady' && !boundaries.some(anchors))
    refuse(
      'boundaries',
      'leave the steady temperature open: give one a "temperature" or a "heatTransfer", or run in time',
    );
  return problems;
}

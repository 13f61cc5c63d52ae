/** From the spec of `cfd.flow` and its mesh to the problem that the physics solves, with each fault blamed on its field. */
import type { Condition } from '../fem/flow/conditions.js';
import { Given } from '../fem/flow/given.js';
import type { FlowProblem } from '../fem/flow/model.js';
import { assignFacets, SelectorError } from '../fem/mesh/boundaries.js';
import { describeBounds, describePoint } from '../fem/mesh/describe.js';
import { locate, type Location } from '../fem/mesh/locate.js';
import type { Mesh } from '../fem/mesh/mesh.js';
import { parseFormula } from '../formula/parse.js';
import { InputError } from '../io/input-error.js';
import { quoted } from '../io/quoted.js';
import { checkDimension, type FlowSpec } from './cfd-flow-spec.js';
import { selectorOf } from './mesh-schema.js';

type Written = string | number;

const given = (field: string, written: Written): Given => new Given(field, parseFormula(written));
const givenVector = (field: string, parts: readonly Written[]) =>
  parts.map((part, axis) => given(`${field}.${axis}`, part));

function conditionOf(
  { type, velocity = [], pressure = 0, backflow = 'auto' }: FlowSpec['boundaries'][number],
  index: number,
): Condition {
  const field = `spec.boundaries.${index}`;
  if (type === 'velocity') return { type, velocity: givenVector(`${field}.velocity`, velocity) };
  return type === 'outlet' ? { type, pressure: given(`${field}.pressure`, pressure), backflow } : { type };
}

function assigning(
  assign: () => Int32Array,
  blame: (error: SelectorError) => [field: string, message: string],
) {
  try {
    return assign();
  } catch (error) {
    if (!(error instanceof SelectorError)) throw error;
    const [field, message] = blame(error);
    throw new InputError([{ field, message }]);
  }
}

function partsOf({ forces, boundaries }: FlowSpec, mesh: Mesh, owners: Int32Array): FlowProblem['parts'] {
  const names = boundaries.flatMap(({ name }) => (name === undefined ? [] : quoted(name)));
  const known = names.length > 0 ? `the boundaries are called ${names.join(', ')}` : 'no boundary has a name';
  return forces.map((name, index) => {
    const boundary = boundaries.findIndex((candidate) => candidate.name === name);
    if (boundary >= 0) return (facet) => owners[facet] === boundary;
    const inGroup = assigning(
      () => assignFacets(mesh, [{ group: name }]),
      ({ message }) => [
        `spec.forces.${index}`,
        `${quoted(String(name))} is no boundary (${known}), and as a group it ${message}`,
      ],
    );
    return (facet) => inGroup[facet] === 0;
  });
}

function probesOf({ probes }: FlowSpec, mesh: Mesh): Location[] {
  const locations = locate(mesh, probes);
  const outside = probes.flatMap((point, index) => {
    if (locations[index]) return [];
    const message = `${describePoint(point)} is outside the mesh: in a hole, or beyond its boundary within ${describeBounds(mesh)}`;
    return { field: `spec.probes.${index}`, message };
  });
  if (outside.length > 0) throw new InputError(outside.slice(0, 10));
  return locations as Location[];
}

export function flowProblem(spec: FlowSpec, mesh: Mesh): FlowProblem {
  const misfits = checkDimension(spec, mesh.dimension);
  if (misfits.length > 0) throw new InputError(misfits);
  const owners = assigning(
    () => assignFacets(mesh, spec.boundaries.map(selectorOf)),
    ({ index, message }) => [`spec.boundaries.${index}`, message],
  );

  const { density, viscosity } = spec.fluid;
  const { velocity, pressure } = spec.initial;
  return {
    mesh,
    density,
    viscosity: viscosity / density,
    conditions: spec.boundaries.map(conditionOf),
    owners,
    initial: {
      velocity: velocity && givenVector('spec.initial.velocity', velocity),
      pressure: pressure === undefined ? undefined : given('spec.initial.pressure', pressure),
    },
    probes: probesOf(spec, mesh),
    parts: partsOf(spec, mesh, owners),
  };
}

/** From the spec of `cfd.flow` and its mesh to the problem that the physics solves, with each fault blamed on its field. */
import {
  type BoundaryNode,
  boundaryNodes,
  type Condition,
  conditionsInForce,
  type Part,
} from '../../fem/flow/conditions.js';
import type { FlowProblem } from '../../fem/flow/model.js';
import { displacedBy } from '../../fem/flow/motion/guides.js';
import { assignFacets, SelectorError } from '../../fem/mesh/boundaries.js';
import { describePoint } from '../../fem/mesh/describe.js';
import type { Mesh } from '../../fem/mesh/mesh.js';
import { fold, seamOf } from '../../fem/mesh/periodic.js';
import { piecesOf } from '../../fem/mesh/pieces.js';
import { indicesWhere } from '../../fem/mesh/sorting.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import { selectorOf } from '../mesh/fields.js';
import { blamed, refuse } from '../mesh/refusal.js';
import { given, givenVector } from './feature.js';
import { FEATURES } from './features.js';
import { motionProblem } from './motion.js';
import { type FlowSpec, type FluidSpec, meteredNames } from './spec.js';
import { hasHardSolves } from './turbulence.js';

function conditionOf(
  { type, velocity, pressure = 0, backflow = 'auto' }: FlowSpec['boundaries'][number],
  index: number,
): Condition {
  const field = `spec.boundaries.${index}`;
  if (velocity || type === 'velocity')
    return {
      type: 'velocity',
      velocity: givenVector(`${field}.velocity`, velocity ?? []),
      isWall: type === 'wall',
    };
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

function boundaryCalled(
  name: string | number,
  { boundaries }: FlowSpec,
  owners: Int32Array,
): Part | undefined {
  const boundary = boundaries.findIndex((candidate) => candidate.name === name);
  return boundary < 0 ? undefined : ({ index }) => owners[index] === boundary;
}

function gaugedParts(spec: FlowSpec, mesh: Mesh, owners: Int32Array): Part[] {
  const { forces, boundaries } = spec;
  const names = boundaries.flatMap(({ name }) => (name === undefined ? [] : quoted(name)));
  const known = names.length > 0 ? `the boundaries are called ${names.join(', ')}` : 'no boundary has a name';
  return forces.map((name, index) => {
    const boundary = boundaryCalled(name, spec, owners);
    if (boundary) return boundary;
    const inGroup = assigning(
      () => assignFacets(mesh, [{ group: name }]),
      ({ message }) => [
        `spec.forces.${index}`,
        `${quoted(String(name))} is no boundary (${known}), and as a group it ${message}`,
      ],
    );
    return (facet) => inGroup[facet.index] === 0;
  });
}

export function joinSides(
  { boundaries }: FlowSpec,
  mesh: Mesh,
  owners: Int32Array,
): Pick<FlowProblem, 'mesh' | 'unfolded'> {
  const seams = boundaries.flatMap(({ type }, index) => {
    if (type !== 'periodic') return [];
    const facets = indicesWhere(owners.length, (facet) => owners[facet] === index);
    return blamed(`spec.boundaries.${index}`, () => seamOf(mesh, facets));
  });
  if (seams.length === 0) return { mesh, unfolded: { mesh } };
  const { folded, nodes } = blamed('spec.mesh', () => fold(mesh, seams));
  return { mesh: folded, unfolded: { mesh, nodes } };
}

/** An inlet or outlet that loses all its nodes to its neighbours would silently be a wall. */
function checkEffective(conditions: readonly Condition[], nodes: readonly BoundaryNode[]): void {
  const effective = new Set(nodes.flatMap(conditionsInForce));
  const message =
    'has no node of its own, as the walls and inlets around it take them all: refine the mesh there';
  const problems = conditions.flatMap((condition, index) => {
    const isLost = ['velocity', 'outlet'].includes(condition.type) && !effective.has(condition);
    return isLost ? { field: `spec.boundaries.${index}`, message } : [];
  });
  refuse(problems);
}

/** The balance and the pressure level of a closed domain are kept for the mesh as a whole, not for each piece. */
function checkPieces(
  mesh: Mesh,
  nodes: readonly BoundaryNode[],
  drives: (at: BoundaryNode) => boolean,
  driver: string,
): void {
  const { all, holding } = piecesOf(mesh);
  if (all.length === 1) return;
  const vents = nodes.filter((at) => conditionsInForce(at).some(({ type }) => type === 'outlet'));
  const open = new Set(vents.map(({ node }) => holding(node)));
  const trapped = nodes.find((at) => drives(at) && !open.has(holding(at.node)));
  if (!trapped) return;
  const message =
    `is in ${all.length} separate parts, and the one at ${describePoint(trapped.point)} has ${driver} but no outlet: ` +
    'add one, or run that part as a job of its own';
  throw new InputError([{ field: 'spec.mesh', message }]);
}

/** For each facet, an index into `spec.boundaries`, or −1. */
export function ownersOf(spec: FlowSpec, mesh: Mesh): Int32Array {
  return assigning(
    () => assignFacets(mesh, spec.boundaries.map(selectorOf)),
    ({ index, message }) => [`spec.boundaries.${index}`, message],
  );
}

export function flowProblem(spec: FluidSpec, mesh: Mesh, owners = ownersOf(spec, mesh)): FlowProblem {
  const conditions = spec.boundaries.map(conditionOf);
  const meshes = joinSides(spec, mesh, owners);
  const nodes = boundaryNodes(mesh, owners, conditions, meshes.unfolded.nodes);
  checkEffective(conditions, nodes);
  checkPieces(meshes.mesh, nodes, ({ condition }) => condition.type === 'velocity', 'a given velocity');
  const motion = motionProblem(spec, owners);
  if (motion) checkPieces(meshes.mesh, nodes, (at) => Boolean(displacedBy(motion, at)), 'a moving wall');

  const { density, viscosity } = spec.fluid;
  const { velocity, pressure } = spec.initial;
  const site = {
    mesh: meshes.mesh,
    owners,
    boundaryCalled: (name: string) => boundaryCalled(name, spec, owners),
  };
  return {
    ...meshes,
    isSteady: spec.time === 'steady',
    hasHardSolves: hasHardSolves(spec),
    density,
    viscosity: viscosity / density,
    boundaryNodes: nodes,
    owners,
    motion,
    initial: {
      velocity: velocity && givenVector('spec.initial.velocity', velocity),
      pressure: pressure === undefined ? undefined : given('spec.initial.pressure', pressure),
    },
    gauged: gaugedParts(spec, mesh, owners),
    metered: meteredNames(spec).flatMap((name) => boundaryCalled(name, spec, owners) ?? []),
    terms: FEATURES.flatMap((feature) => feature.term?.(spec, site) ?? []),
  };
}

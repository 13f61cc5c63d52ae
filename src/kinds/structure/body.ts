/** From the spec of a structure to its body and constraints, with each fault blamed on its field. */
import type { MemoryNeed } from '../../compute/description.js';
import { checkUnfolded } from '../../fem/elements/cell-map.js';
import { elementCount, elementMesh, type ElementMesh } from '../../fem/elements/element-mesh.js';
import { Picker } from '../../fem/elements/picking.js';
import { describePlace, describePoint } from '../../fem/mesh/describe.js';
import { boundsOf, nodeCount, pointAt, simplexAt } from '../../fem/mesh/mesh.js';
import { ABSENT } from '../../fem/mesh/sorting.js';
import { distance, type Vector } from '../../fem/mesh/vectors.js';
import type { Body } from '../../fem/structure/body.js';
import { structureMemory, type Work } from '../../fem/structure/memory.js';
import { Constraints, type Field, type Support } from '../../fem/structure/supports.js';
import { compileFormula } from '../../formula/compile.js';
import { parseFormula } from '../../formula/parse.js';
import { InputError, type Problem } from '../../io/input-error.js';
import type { Inputs, JsonObject, SimulationContext } from '../kind.js';
import { AXES, selectorOf, SPACE } from '../mesh/fields.js';
import { loadMesh, meshSize } from '../mesh/input.js';
import { blamed, refuse } from '../mesh/refusal.js';
import { MESH_FIELD } from '../mesh/schema.js';
import { type BodySpec, type Picking, PLANAR_DEFAULTS, type SupportSpec } from './spec.js';

type Log = SimulationContext['log'];

/** How far `at` may be from a node, as a share of the mesh's size. */
const SAME_NODE = 1e-4;
/** For each order: the Poisson's ratio from which elements that cannot thin out begin to lock. */
const LOCKING = {
  1: {
    poisson: 0.47,
    message: 'linear elements are far too stiff in a nearly incompressible material: use order 2',
  },
  2: {
    poisson: 0.499,
    message:
      'in so nearly incompressible a material the elements are too stiff, and the normal stresses can be far off: compare with a poisson of 0.49',
  },
};

export function fieldOf(field: string, written: string | number): Field {
  const formula = compileFormula(parseFormula(written, SPACE));
  return (point) => {
    const value = formula(point[0] ?? 0, point[1] ?? 0, point[2] ?? 0, 0);
    if (Number.isFinite(value)) return value;
    throw new InputError([{ field, message: `is ${value} at ${describePoint(point)}` }]);
  };
}

export const pickerOf = (mesh: ElementMesh, picking: Picking, wanted: string): Picker =>
  new Picker(mesh, selectorOf(picking), wanted);

/** The entries of `materials` come first, and then `material`. */
function materialsOf(
  { material, materials }: BodySpec,
  mesh: ElementMesh,
): Pick<Body, 'materials' | 'materialOf'> {
  const materialOf = new Uint32Array(elementCount(mesh)).fill(ABSENT);
  materials.forEach((region, index) => {
    const field = `spec.materials.${index}`;
    const cells = blamed(field, () => pickerOf(mesh, region, 'cell').cells()).filter(
      (cell) => materialOf[cell] === ABSENT,
    );
    if (cells.length === 0)
      refuse([
        {
          field,
          message: 'matches no cell: the first match wins, and all its cells are taken by earlier entries',
        },
      ]);
    for (const cell of cells) materialOf[cell] = index;
  });
  const left = materialOf.indexOf(ABSENT);
  if (left < 0) return { materials, materialOf };
  if (material)
    return {
      materials: [...materials, material],
      materialOf: materialOf.map((index) => Math.min(index, materials.length)),
    };

  const place = describePlace(mesh, simplexAt(mesh.linear.cells, mesh.dimension + 1, left));
  const message = `leave cells without a material, such as the one at ${place}. Pick them too, or give "material" for the rest`;
  throw new InputError([{ field: 'spec.materials', message }]);
}

function nodeAt(mesh: ElementMesh, point: Vector): number {
  let nearest = { node: 0, gap: Infinity };
  for (let node = 0; node < nodeCount(mesh); node++) {
    const gap = distance(pointAt(mesh, node), point);
    if (gap < nearest.gap) nearest = { node, gap };
  }
  const { min, max } = boundsOf(mesh);
  if (nearest.gap <= SAME_NODE * distance(min, max)) return nearest.node;
  throw new InputError(
    `there is no node at ${describePoint(point)}: the nearest is at ${describePoint(pointAt(mesh, nearest.node))}`,
  );
}

function supportOf(mesh: ElementMesh, support: SupportSpec, field: string, log: Log): Support {
  const { at, fix, displacement } = support;
  const picker = pickerOf(mesh, support, 'node');
  const nodes = at
    ? Uint32Array.of(blamed(`${field}.at`, () => nodeAt(mesh, at)))
    : blamed(field, () => picker.nodes());
  if (picker.missesMiddles(nodes)) {
    log(
      'warning',
      `${field} holds corners but not the middles of the edges between them. On a curve those lie a little off it, so leave "where" more room`,
    );
  }
  const fields = AXES.slice(0, mesh.dimension).map((name, axis) => {
    const isHeld = fix ? fix.includes(name) : displacement?.[axis] !== null;
    return isHeld ? fieldOf(`${field}.displacement.${axis}`, displacement?.[axis] ?? 0) : undefined;
  });
  return { nodes, displacement: fields };
}

export interface SupportedBody {
  body: Body;
  constraints: Constraints;
}

export async function supportedBody(
  spec: BodySpec,
  { inputs, log }: SimulationContext,
  checkDimension: (dimension: number) => Problem[],
): Promise<SupportedBody> {
  const linear = await loadMesh(spec.mesh, inputs, log, spec.order);
  refuse(checkDimension(linear.dimension));
  const mesh = elementMesh(linear, spec.order);
  if (mesh.isCurved) blamed(MESH_FIELD, () => checkUnfolded(mesh));
  const plane = mesh.dimension === 2 ? (spec.plane ?? PLANAR_DEFAULTS.plane) : undefined;
  const body = {
    mesh,
    plane,
    thickness: spec.thickness ?? PLANAR_DEFAULTS.thickness,
    ...materialsOf(spec, mesh),
  };
  const locking = LOCKING[mesh.order];
  if (plane !== 'stress' && body.materials.some(({ poisson }) => poisson >= locking.poisson))
    log('warning', locking.message);

  const supports = spec.supports.map((support, index) =>
    supportOf(mesh, support, `spec.supports.${index}`, log),
  );
  const constraints = new Constraints(mesh, supports);
  for (const { support, earlier, place } of constraints.conflicts) {
    log(
      'warning',
      `spec.supports.${support} and spec.supports.${earlier} give different displacements at ${place}, and the earlier one wins`,
    );
  }
  return { body, constraints };
}

export async function memoryOfBody(
  spec: BodySpec,
  inputs: Inputs,
  work: Work,
  checkDimension: (dimension: number) => Problem[],
): Promise<MemoryNeed> {
  const { mesh, order } = spec;
  const size = await meshSize(mesh, inputs);
  if (size.dimension) refuse(checkDimension(size.dimension));
  return structureMemory({ ...size, order, across: 'box' in mesh ? mesh.box.cells : undefined }, work);
}

/** The part of a result that says what was solved. */
export function describeBody({ body: { mesh, plane, thickness }, constraints }: SupportedBody): JsonObject {
  const { dimension, order, isCurved } = mesh;
  return {
    mesh: { dimension, order, curved: isCurved, nodes: nodeCount(mesh), cells: elementCount(mesh) },
    ...(plane && { plane, thickness }),
    unknowns: constraints.free.length,
  };
}

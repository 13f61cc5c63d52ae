/** The `mesh` of a spec: a file, or a box. */
import Type, { type Static } from 'typebox';
import { AXIS_NAMES, type Box, boxSize, spotsAlong } from '../../fem/mesh/box.js';
import type { Problem } from '../../io/input-error.js';
import { closed, positive } from '../schema.js';
import { perAxis } from './fields.js';

export const MESH_FIELD = 'spec.mesh';

/** The nodes of all cells are in one array, which 32 bits must index. */
const MOST_CELLS = 500_000_000;

function ratioSchema(description: string) {
  const ratio = Type.Number({ minimum: 1e-6, maximum: 1e6 });
  return Type.Optional(Type.Union([ratio, Type.Array(ratio, perAxis)], { description }));
}

const planeSchema = (axis: string) =>
  Type.Optional(Type.Number({ description: `The plane with this ${axis}.` }));

const refinementSchema = closed({
  x: planeSchema('x'),
  y: planeSchema('y'),
  z: planeSchema('z'),
  size: positive('Across the plane, of the cells that touch it.'),
});

const boxSchema = closed(
  {
    min: Type.Array(Type.Number(), { ...perAxis, description: 'The lowest corner, in 2D or 3D.' }),
    max: Type.Array(Type.Number(), { ...perAxis, description: 'The highest corner.' }),
    cells: Type.Array(Type.Integer({ minimum: 1, maximum: 10_000_000 }), {
      ...perAxis,
      description: 'Along each axis. A square is cut into 2 triangles, and a cube into 6 tetrahedra.',
    }),
    grading: ratioSchema(
      'The size of the middle cell over that of the cells at both ends, for all axes or for each.',
    ),
    growth: ratioSchema('The size of the last cell over that of the first, for all axes or for each.'),
    refine: Type.Optional(
      Type.Array(refinementSchema, {
        maxItems: 100,
        description: 'Planes on which nodes lie, and from which the cells grow.',
      }),
    ),
  },
  { description: 'A generated box, with the groups `xmin`, `xmax`, `ymin`, ….' },
);

export const meshSchema = Type.Union(
  [
    closed({ file: Type.String({ minLength: 1, description: 'A Gmsh mesh, 2.2 or 4.1, ASCII or binary.' }) }),
    closed({ box: boxSchema }),
  ],
  { description: 'A file or a box: see [meshes.md](meshes.md).' },
);
export type MeshSpec = Static<typeof meshSchema>;

export function checkMesh(spec: MeshSpec): Problem[] {
  if (!('box' in spec)) return [];
  return boxFaults(spec.box).map(([key, message]) => ({ field: `${MESH_FIELD}.box.${key}`, message }));
}

type Fault = [key: string, message: string];

function boxFaults(box: Box): Fault[] {
  const dimension = box.min.length;
  const misfits = (['max', 'cells', 'grading', 'growth'] as const).filter((key) => {
    const value = box[key];
    return typeof value === 'object' && value.length !== dimension;
  });
  if (misfits.length > 0) return misfits.map((key) => [key, `must have ${dimension} items, as min has`]);

  const { cells } = boxSize(box);
  if (cells > MOST_CELLS) return [['cells', `gives ${cells} cells, and a mesh can have ${MOST_CELLS}`]];
  const flat = box.min.flatMap((min, axis): Fault[] => {
    const max = box.max[axis] ?? min;
    return max > min ? [] : [[`max.${axis}`, `must be greater than min, which is ${min}, not ${max}`]];
  });
  return flat.length > 0 ? flat : refinementFaults(box);
}

function refinementFaults(box: Box): Fault[] {
  const { refine = [] } = box;
  const unplaced = refine.findIndex((refinement) =>
    AXIS_NAMES.every((name) => refinement[name] === undefined),
  );
  if (unplaced >= 0) return [[`refine.${unplaced}`, 'needs "x", "y" or "z", to say where its plane is']];
  return AXIS_NAMES.flatMap((name, axis): Fault[] => {
    const planes = spotsAlong(box, axis).map(({ at }) => at);
    const [min, max, count] = [box.min[axis], box.max[axis] ?? 0, box.cells[axis] ?? 0];
    const isEven = (ratio: Box['growth'] = 1) => (typeof ratio === 'number' ? ratio : ratio[axis]) === 1;
    const refuse = (message: string): Fault[] => [['refine', message]];
    if (planes.length === 0) return [];
    if (min === undefined) return refuse(`has a plane across ${name}, and the box is in 2D`);
    const stray = planes.find((at, index) => at < min || at > max || planes.indexOf(at) < index);
    if (stray !== undefined) return refuse(`has the plane ${name} = ${stray} twice, or outside the box`);
    if (count <= planes.length)
      return refuse(`has ${planes.length} planes across ${name}, which need more than ${count} cells`);
    if (isEven(box.grading) && isEven(box.growth)) return [];
    return refuse(`sets the sizes along ${name}, so grading and growth must be 1 for that axis`);
  });
}

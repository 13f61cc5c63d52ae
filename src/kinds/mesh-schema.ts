/** The parts of a spec that the kinds on a mesh share: the mesh, formulas, and how a boundary picks its facets. */
import Type, { type Static } from 'typebox';
import type { Selector } from '../fem/mesh/boundaries.js';
import { type Box, boxSize } from '../fem/mesh/box.js';
import type { Variable } from '../formula/formula.js';
import { parseFormula } from '../formula/parse.js';
import { InputError, type Problem } from '../io/input-error.js';
import { closed } from './schema.js';

export const MESH_FIELD = 'spec.mesh';

/** The nodes of all cells are in one array, which 32 bits must index. */
const MOST_CELLS = 500_000_000;
const SPACE: readonly Variable[] = ['x', 'y', 'z'];

const axes = { minItems: 2, maxItems: 3 };

function ratioSchema(description: string) {
  const ratio = Type.Number({ minimum: 1e-6, maximum: 1e6 });
  return Type.Optional(Type.Union([ratio, Type.Array(ratio, axes)], { description }));
}

const boxSchema = closed(
  {
    min: Type.Array(Type.Number(), { ...axes, description: 'The lowest corner, in 2D or 3D.' }),
    max: Type.Array(Type.Number(), { ...axes, description: 'The highest corner.' }),
    cells: Type.Array(Type.Integer({ minimum: 1, maximum: 10_000_000 }), {
      ...axes,
      description: 'Along each axis. A square is cut into 2 triangles, and a cube into 6 tetrahedra.',
    }),
    grading: ratioSchema(
      'The size of the middle cell over that of the cells at both ends, for all axes or for each.',
    ),
    growth: ratioSchema('The size of the last cell over that of the first, for all axes or for each.'),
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

function boxFaults(box: Box): [key: string, message: string][] {
  const dimension = box.min.length;
  const misfits = (['max', 'cells', 'grading', 'growth'] as const).filter((key) => {
    const value = box[key];
    return typeof value === 'object' && value.length !== dimension;
  });
  if (misfits.length > 0) return misfits.map((key) => [key, `must have ${dimension} items, as min has`]);

  const { cells } = boxSize(box);
  if (cells > MOST_CELLS) return [['cells', `gives ${cells} cells, and a mesh can have ${MOST_CELLS}`]];
  return box.min.flatMap((min, axis) => {
    const max = box.max[axis] ?? min;
    return max > min ? [] : [[`max.${axis}`, `must be greater than min, which is ${min}, not ${max}`]];
  });
}

/** A number, or a formula as text. */
export function formulaSchema(description?: string) {
  return Type.Union([Type.Number(), Type.String()], description === undefined ? {} : { description });
}

export function checkFormula(
  field: string,
  formula: string | number,
  variables?: readonly Variable[],
): Problem[] {
  try {
    parseFormula(formula, variables);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [{ field, message: error.message }];
  }
}

const groupKeys = [Type.String({ minLength: 1 }), Type.Integer()] as const;

export const selectorFields = {
  group: Type.Optional(
    Type.Union([...groupKeys, Type.Array(Type.Union([...groupKeys]), { minItems: 1, maxItems: 10_000 })], {
      description: 'Picks the facets of a physical group, by its name or tag, or those of several.',
    }),
  ),
  where: Type.Optional(
    Type.String({
      description: 'Picks the facets at whose centre this formula holds. With `group`, both must hold.',
    }),
  ),
};

interface SelectorSpec {
  group?: Selector['group'];
  where?: string | undefined;
}

/** `field` is that of the object with the `selectorFields`, such as `spec.boundaries.0`. */
export function checkSelector(field: string, { group, where }: SelectorSpec): Problem[] {
  if (where !== undefined) return checkFormula(`${field}.where`, where, SPACE);
  return group === undefined ? [{ field, message: 'needs "group" or "where", to pick its facets' }] : [];
}

export function selectorOf({ group, where }: SelectorSpec): Selector {
  return { group, where: where === undefined ? undefined : parseFormula(where, SPACE) };
}

/** What the specs of `structure.static` and `structure.modes` share: the body and its supports. */
import Type, { type Static } from 'typebox';
import type { Problem } from '../../io/input-error.js';
import {
  AXES,
  checkFormulas,
  checkLength,
  formulaSchema,
  nameSchema,
  perAxis,
  selectorFields,
  SPACE,
} from '../mesh/fields.js';
import { checkMesh, meshSchema } from '../mesh/schema.js';
import { closed, defaulted, positive } from '../schema.js';

export const PLANAR_DEFAULTS = { plane: 'stress', thickness: 1 } as const;

/** `group` and `where`, with what they pick here. */
export function pickingFields(things: string, where: string) {
  const group = `Picks the ${things} of a physical group, by its name or tag, or those of several.`;
  return {
    group: Type.Optional(Type.Union(selectorFields.group.anyOf, { description: group })),
    where: Type.Optional(Type.String({ description: `${where} With \`group\`, both must hold.` })),
  };
}

export const pointSchema = (description: string) =>
  Type.Optional(Type.Array(Type.Number(), { ...perAxis, description }));

const materialFields = {
  young: positive('Young’s modulus.'),
  poisson: Type.Number({ exclusiveMinimum: -1, exclusiveMaximum: 0.5, description: 'Poisson’s ratio.' }),
  density: Type.Optional(positive('Mass per volume. Modes and gravity need it.')),
};

const supportSchema = closed({
  name: Type.Optional(nameSchema({ description: 'Repeated beside its reaction.' })),
  ...pickingFields('nodes', 'Picks the facets, edges or nodes of the boundary where this formula holds.'),
  at: pointSchema('Picks the node at this point.'),
  fix: Type.Optional(
    Type.Array(Type.Enum(AXES), {
      minItems: 1,
      maxItems: 3,
      description: 'The axes along which it holds. By default those that `displacement` gives, or else all.',
    }),
  ),
  displacement: Type.Optional(
    Type.Array(Type.Union([...formulaSchema().anyOf, Type.Null()]), {
      ...perAxis,
      description:
        'For each axis a number, a [formula](formulas.md) or null. By default 0. It does not affect modes.',
    }),
  ),
});

export const bodyFields = {
  mesh: meshSchema,
  order: defaulted(
    Type.Enum([1, 2], {
      default: 2,
      description: 'Linear or quadratic elements. Only quadratic ones can be curved.',
    }),
  ),
  plane: Type.Optional(
    Type.Enum(['stress', 'strain'], { description: 'Only in 2D, where the default is `stress`.' }),
  ),
  thickness: Type.Optional(positive('Only in 2D, where the default is 1.')),
  material: Type.Optional(
    closed(materialFields, { description: 'Of every cell that none of `materials` picks.' }),
  ),
  materials: defaulted(
    Type.Array(
      closed({
        ...pickingFields('cells', 'Picks the cells at whose centre this formula holds.'),
        ...materialFields,
      }),
      {
        maxItems: 1000,
        default: [],
        description: 'Materials by region. A cell goes to the first that matches it.',
      },
    ),
  ),
  supports: defaulted(
    Type.Array(supportSchema, {
      maxItems: 1000,
      default: [],
      description: 'Where several hold a node along the same axis, the first decides and takes the reaction.',
    }),
  ),
};

export type BodySpec = Static<ReturnType<typeof closed<typeof bodyFields>>>;
export type SupportSpec = BodySpec['supports'][number];

export interface Picking {
  group?: Static<typeof selectorFields.group> | undefined;
  where?: string | undefined;
  at?: number[] | undefined;
}

export function checkPicking(
  field: string,
  { group, where, at }: Picking,
  keys = '"group", "where" or "at"',
): Problem[] {
  const hasSelector = group !== undefined || where !== undefined;
  if (at && hasSelector)
    return [{ field: `${field}.at`, message: 'picks a point by itself, so leave out "group" and "where"' }];
  if (!at && !hasSelector) return [{ field, message: `needs ${keys}, to say where it is` }];
  return checkFormulas(`${field}.where`, where, SPACE);
}

function checkSupport(support: SupportSpec, index: number): Problem[] {
  const { fix, displacement } = support;
  const field = `spec.supports.${index}`;
  const problems = [
    ...checkPicking(field, support),
    ...checkFormulas(`${field}.displacement`, displacement, SPACE),
  ];
  if (!fix && displacement?.every((part) => part === null))
    problems.push({ field: `${field}.displacement`, message: 'holds no axis' });
  AXES.forEach((name, axis) => {
    if (fix && !fix.includes(name) && displacement?.[axis]) {
      problems.push({
        field: `${field}.displacement.${axis}`,
        message: `would have no effect, as "fix" does not list ${name}`,
      });
    }
    if (fix?.includes(name) && displacement?.[axis] === null) {
      problems.push({
        field: `${field}.displacement.${axis}`,
        message: `leaves ${name} free, but "fix" lists it`,
      });
    }
  });
  return problems;
}

/** `user` is what needs the densities. */
export function checkDensities({ material, materials }: BodySpec, user: string): Problem[] {
  const message = `is required for ${user}`;
  return [
    ...(material && material.density === undefined ? [{ field: 'spec.material.density', message }] : []),
    ...materials.flatMap(({ density }, index) =>
      density === undefined ? { field: `spec.materials.${index}.density`, message } : [],
    ),
  ];
}

/** Only a box tells its dimension before its job runs. */
export function completeBody<Spec extends BodySpec>(spec: Spec): Spec {
  return 'box' in spec.mesh && spec.mesh.box.min.length === 2 ? { ...PLANAR_DEFAULTS, ...spec } : spec;
}

export function checkBody({ mesh, material, materials, supports }: BodySpec): Problem[] {
  return [
    ...checkMesh(mesh),
    ...(material || materials.length > 0
      ? []
      : [{ field: 'spec.material', message: 'is required, unless "materials" covers the mesh' }]),
    ...materials.flatMap((region, index) =>
      checkPicking(`spec.materials.${index}`, region, '"group" or "where"'),
    ),
    ...supports.flatMap(checkSupport),
  ];
}

export function checkBodyDimension(spec: BodySpec, dimension: number): Problem[] {
  const planar = (['plane', 'thickness'] as const).filter(
    (key) => dimension === 3 && spec[key] !== undefined,
  );
  return [
    ...planar.map((key) => ({ field: `spec.${key}`, message: 'is only for 2D, and the mesh is in 3D' })),
    ...spec.supports.flatMap(({ at, fix, displacement }, index) => {
      const field = `spec.supports.${index}`;
      return [
        ...checkLength(`${field}.at`, at, dimension),
        ...checkLength(`${field}.displacement`, displacement, dimension),
        ...(dimension === 2 && fix?.includes('z')
          ? [{ field: `${field}.fix`, message: 'cannot hold z, as the mesh is in 2D' }]
          : []),
      ];
    }),
  ];
}

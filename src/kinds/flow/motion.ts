/** The part of `cfd.flow` that moves its boundaries, and the mesh with them. */
import Type from 'typebox';
import type { Guide, MotionProblem } from '../../fem/flow/motion/guides.js';
import type { Problem } from '../../io/input-error.js';
import { amgBytes } from '../../linalg/amg/memory.js';
import { MOST_PADDING } from '../../linalg/sparse/pattern.js';
import { checkFormulas, formulasSchema, perAxis } from '../mesh/fields.js';
import { type Feature, givenVector } from './feature.js';
import type { BoundarySpec, FlowSpec } from './spec.js';

/** A wall's velocity is taken over this share of a step. */
const MOMENT = 1e-3;

/** The levels, the given points, the velocity and the wind, and the vectors of the solve. */
const VECTORS = 14;

export const motionFields = {
  displacement: formulasSchema(
    '[Moves the boundary](moving-meshes.md), and the mesh with it: a formula for each axis, in `t` and the place in the mesh as it was given.',
  ),
  slide: Type.Optional(
    Type.Union([Type.Boolean(), Type.Array(Type.Number(), perAxis)], {
      description:
        'Whether the nodes of a moving mesh slide along the flat parts of this boundary, or a direction in which they all slide. By default they do if it touches one with a `displacement`.',
    }),
  ),
};

const moves = ({ boundaries }: FlowSpec) => boundaries.some(({ displacement }) => displacement);

function checkBoundary(
  spec: FlowSpec,
  { type, displacement, slide }: BoundarySpec,
  index: number,
): Problem[] {
  const field = `spec.boundaries.${index}`;
  const problems = checkFormulas(`${field}.displacement`, displacement);
  const refuse = (key: string, message: string) => problems.push({ field: `${field}.${key}`, message });

  if (displacement && spec.time === 'steady') refuse('displacement', 'is only for a run in time');
  if (displacement && type === 'periodic')
    refuse('displacement', 'cannot be given to a periodic boundary, which follows the rest');
  if (slide === undefined) return problems;
  if (displacement) refuse('slide', 'cannot go with "displacement", which says where each node goes');
  else if (!moves(spec))
    refuse('slide', 'is only for a mesh that moves: give some boundary a "displacement"');
  if (typeof slide === 'object' && slide.every((part) => part === 0))
    refuse('slide', 'is no direction, as it is zero');
  return problems;
}

export const motion: Feature = {
  check: (spec) => spec.boundaries.flatMap((boundary, index) => checkBoundary(spec, boundary, index)),
  vectors: ({ boundaries }) =>
    boundaries.flatMap(({ displacement, slide }, index) => [
      [`spec.boundaries.${index}.displacement`, displacement],
      [`spec.boundaries.${index}.slide`, typeof slide === 'object' ? slide : undefined],
    ]),
  bytes(spec, { dimension = 3, nodes, entries }) {
    if (!moves(spec)) return 0;
    const hierarchy = amgBytes({ rows: nodes, entries, components: dimension });
    return 8 * dimension * VECTORS * nodes + (8 + 4) * MOST_PADDING * entries + hierarchy;
  },
};

export function motionProblem(spec: FlowSpec, owners: Int32Array): MotionProblem | undefined {
  const { time, boundaries } = spec;
  if (time === 'steady' || !moves(spec)) return undefined;
  const guides = boundaries.map(({ displacement, slide }, index): Guide => ({
    displacement: displacement && givenVector(`spec.boundaries.${index}.displacement`, displacement),
    slide,
  }));
  const unlisted: Guide = {};
  return {
    guides,
    guideOf: ({ index }) => guides[owners[index] ?? -1] ?? unlisted,
    moment: MOMENT * Math.min(time.step ?? Infinity, time.maxStep ?? Infinity, time.end),
  };
}

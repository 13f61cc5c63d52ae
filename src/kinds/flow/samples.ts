/** The part of `cfd.flow` that samples its fields: at probes in every step, and along lines at the end. */
import { Readable } from 'node:stream';
import Type from 'typebox';
import type { Field } from '../../fem/flow/fields.js';
import { isPresent } from '../../fem/flow/probes.js';
import { describeBounds, describeOutside } from '../../fem/mesh/describe.js';
import { locate, type Location } from '../../fem/mesh/locate.js';
import type { Mesh } from '../../fem/mesh/mesh.js';
import { distance, dot, minus, plusMultiple, type Vector } from '../../fem/mesh/vectors.js';
import { writeCsv } from '../../io/csv.js';
import type { Cell } from '../../io/table.js';
import type { OutputFile } from '../kind.js';
import { AXES, perAxis } from '../mesh/fields.js';
import { refuse } from '../mesh/refusal.js';
import { closed, defaulted, WORD } from '../schema.js';
import { checkNames, type Feature } from './feature.js';
import type { FlowSpec } from './spec.js';

const MOST_LINE_POINTS = 20_000;

const pointSchema = (options = {}) => Type.Array(Type.Number(), { ...perAxis, ...options });

const lineSchema = closed({
  name: defaulted(
    Type.String({
      maxLength: 80,
      pattern: WORD,
      description: 'In the result and the file’s name. By default `line0`, `line1`, ….',
    }),
  ),
  from: pointSchema({ description: 'Its first point.' }),
  to: pointSchema({ description: 'Its last point.' }),
  points: defaulted(
    Type.Integer({ minimum: 2, maximum: 10_000, default: 101, description: 'How many, evenly spaced.' }),
  ),
});

export const sampleFields = {
  probes: defaulted(
    Type.Array(pointSchema(), {
      maxItems: 10_000,
      default: [],
      description: 'Points at which to report the fields.',
    }),
  ),
  lines: Type.Optional(
    Type.Array(lineSchema, {
      maxItems: 100,
      description: '[Straight lines](flow.md#lines) along which to sample the fields at the end.',
    }),
  ),
};

type LineSpec = NonNullable<FlowSpec['lines']>[number];

export const sampling: Feature = {
  complete: (spec) =>
    spec.lines
      ? {
          ...spec,
          lines: spec.lines.map((line, index) => ({ name: `line${index}`, ...(line as object) }) as LineSpec),
        }
      : spec,
  check({ lines = [] }) {
    const total = lines.reduce((sum, { points }) => sum + points, 0);
    const tooMany = {
      field: 'spec.lines',
      message: `have ${total} points, and may have ${MOST_LINE_POINTS} in all`,
    };
    return [
      ...checkNames(
        lines.map(({ name }) => name),
        (index) => `spec.lines.${index}.name`,
      ),
      ...(total > MOST_LINE_POINTS ? [tooMany] : []),
    ];
  },
  vectors: ({ probes, lines = [] }) => [
    ...probes.map((point, index): [string, Vector] => [`spec.probes.${index}`, point]),
    ...lines.flatMap((line, index) =>
      (['from', 'to'] as const).map((end): [string, Vector] => [`spec.lines.${index}.${end}`, line[end]]),
    ),
  ],
};

const pointsAlong = ({ from, to, points }: LineSpec): Vector[] =>
  Array.from({ length: points }, (_, index) => plusMultiple(from, index / (points - 1), minus(to, from)));

function locateLines(lines: readonly LineSpec[], mesh: Mesh): (Location | undefined)[][] {
  const all = locate(mesh, lines.flatMap(pointsAlong));
  return lines.map(({ points }) => all.splice(0, points));
}

/** It also refuses a line that misses the mesh, before the run and not after it. */
export function locateProbes({ probes, lines = [] }: FlowSpec, mesh: Mesh): Location[] {
  const locations = locate(mesh, probes);
  const outside = probes.flatMap((point, index) =>
    locations[index] ? [] : { field: `spec.probes.${index}`, message: describeOutside(mesh, point) },
  );
  const missing = locateLines(lines, mesh).flatMap((found, index) => {
    if (found.some(Boolean)) return [];
    return {
      field: `spec.lines.${index}`,
      message: `has no point in the mesh, which spans ${describeBounds(mesh)}`,
    };
  });
  refuse([...outside, ...missing].slice(0, 10));
  return locations as Location[];
}

/** `distance`, `point` and each field, as lists with an item for each point. It is null where the field is not. */
export type Line = Record<string, (number | Vector | null)[]>;

/** `values` are those of the fields at the nodes of the mesh. */
export function sampleLines(
  lines: readonly LineSpec[],
  mesh: Mesh,
  fields: readonly Field[],
  values: ReadonlyMap<string, Float64Array>,
): Record<string, Line> {
  function valueAt({ name, width, numbering }: Field, at: Location | undefined): number | Vector | null {
    if (!at || !isPresent(numbering, at)) return null;
    const part = (axis: number) =>
      dot(
        at.weights,
        at.nodes.map((node) => values.get(name)?.[width * node + axis] ?? NaN),
      );
    return width === 1 ? part(0) : Array.from({ length: width }, (_, axis) => part(axis));
  }
  const located = locateLines(lines, mesh);
  return Object.fromEntries(
    lines.map((line, index) => {
      const point = pointsAlong(line);
      const sampled = fields.map(
        (field) => [field.name, (located[index] ?? []).map((at) => valueAt(field, at))] as const,
      );
      return [
        line.name,
        { distance: point.map((at) => distance(at, line.from)), point, ...Object.fromEntries(sampled) },
      ];
    }),
  );
}

export function lineFile(name: string, line: Line): OutputFile {
  const columns = Object.entries(line).flatMap(([field, items]): { name: string; cells: Cell[] }[] => {
    const vector = items.find((item) => Array.isArray(item)) as Vector | undefined;
    if (!vector) return [{ name: field, cells: items as Cell[] }];
    return vector.map((_, axis) => ({
      name: `${field === 'point' ? '' : `${field}.`}${AXES[axis] ?? ''}`,
      cells: items.map((item) => (item as Vector | null)?.[axis]),
    }));
  });
  const rows = (line.distance ?? []).map((_, row) => columns.map(({ cells }) => cells[row]));
  const text = writeCsv({
    name,
    columns: columns.map(({ name }) => ({ name, type: 'double' })),
    rows: [rows],
  });
  return { name: `line-${name}.csv`, role: 'output', content: Readable.from(text, { objectMode: false }) };
}

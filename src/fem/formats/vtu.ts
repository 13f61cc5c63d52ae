/**
 * Writes a mesh and fields at its nodes as a VTK unstructured grid. An array is its length in bytes, as 64 bits, and
 * then its numbers, all in base 64: raw bytes would be smaller, but are no valid XML. Points and vectors always have
 * three components, as VTK needs.
 */
import { setImmediate } from 'node:timers/promises';
import { bytesOf } from '../../io/typed-arrays.js';
import { nodesOfElement, type Order } from '../elements/lagrange.js';
import { type Cells, nodeCount } from '../mesh/mesh.js';
import { attribute, closing, opening } from './vtk-xml.js';

export interface PointField {
  name: string;
  /** For each node one number, a vector as in `points`, or a symmetric tensor as xx, yy, zz, xy, yz, zx. */
  values: Float64Array;
}

/** A whole number for each cell. */
export interface CellLabels {
  name: string;
  values: Uint32Array;
}

/** With `order` 2, each cell has its corners and then the middles of its edges, in VTK's order. */
export type Grid = Cells & { order?: Order };

const widthOf = ({ dimension, order = 1 }: Grid) => nodesOfElement(dimension, order);
const cellCount = (mesh: Grid) => mesh.cells.length / widthOf(mesh);

const CELL_TYPES = { 1: { 2: 5, 3: 10 }, 2: { 2: 22, 3: 24 } };
const TENSOR = 6;
const ROWS_A_PIECE = 2 ** 16;
const BYTES = { Float64: 8, Int32: 4, UInt8: 1 };

interface DataArray {
  name: string;
  type: keyof typeof BYTES;
  components: number;
  rows: number;
  piece: (from: number, to: number) => ArrayBufferView;
}

export async function* vtuFile(
  mesh: Grid,
  fields: readonly PointField[],
  labels: readonly CellLabels[] = [],
): AsyncGenerator<Uint8Array> {
  for (const text of vtuText(mesh, fields, labels)) {
    yield Buffer.from(text);
    await setImmediate();
  }
}

function* vtuText(
  mesh: Grid,
  fields: readonly PointField[],
  labels: readonly CellLabels[],
): Generator<string> {
  const sections = {
    Points: [nodalArray(mesh, { name: 'Points', values: mesh.points })],
    Cells: cellArrays(mesh),
    PointData: fields.map((field) => nodalArray(mesh, field)),
    ...(labels.length > 0 && { CellData: labels.map(labelArray) }),
  };
  yield opening('UnstructuredGrid');
  yield `<Piece NumberOfPoints="${nodeCount(mesh)}" NumberOfCells="${cellCount(mesh)}">\n`;
  for (const [section, arrays] of Object.entries(sections)) {
    yield `<${section}>\n`;
    for (const array of arrays) yield* arrayText(array);
    yield `</${section}>\n`;
  }
  yield `</Piece>\n${closing('UnstructuredGrid')}`;
}

function nodalArray(mesh: Cells, { name, values }: PointField): DataArray {
  const rows = nodeCount(mesh);
  const width = values.length / rows;
  if (width !== 1 && width !== mesh.dimension && width !== TENSOR) {
    throw new RangeError(`the field ${name} has ${values.length} values for ${rows} nodes`);
  }
  function piece(from: number, to: number): Float64Array {
    if (width !== 2) return values.subarray(width * from, width * to);
    const padded = new Float64Array(3 * (to - from));
    return padded.map((_, at) => (at % 3 === 2 ? 0 : (values[2 * from + at - Math.floor(at / 3)] ?? 0)));
  }
  return { name, type: 'Float64', components: width === 2 ? 3 : width, rows, piece };
}

function labelArray({ name, values }: CellLabels): DataArray {
  return {
    name,
    type: 'Int32',
    components: 1,
    rows: values.length,
    piece: (from, to) => values.subarray(from, to),
  };
}

function cellArrays(mesh: Grid): DataArray[] {
  const { dimension, order = 1, cells } = mesh;
  const common = { type: 'Int32', components: 1, rows: cellCount(mesh) } as const;
  const ends = (from: number, to: number) =>
    new Int32Array(to - from).map((_, cell) => widthOf(mesh) * (from + cell + 1));
  const types = (from: number, to: number) => new Uint8Array(to - from).fill(CELL_TYPES[order][dimension]);
  return [
    { ...common, name: 'connectivity', rows: cells.length, piece: (from, to) => cells.subarray(from, to) },
    { ...common, name: 'offsets', piece: ends },
    { ...common, name: 'types', type: 'UInt8', piece: types },
  ];
}

function* arrayText({ name, type, components, rows, piece }: DataArray): Generator<string> {
  // Without a count of components, meshio gives a scalar field as a plain list and not as a column.
  const width = components === 1 ? '' : ` NumberOfComponents="${components}"`;
  yield `<DataArray type="${type}" Name=${attribute(name)}${width} format="binary">\n`;

  // Base 64 takes three bytes at a time, so up to two wait for the next piece.
  let waiting = Buffer.from(BigUint64Array.of(BigInt(rows * components * BYTES[type])).buffer);
  for (let from = 0; from < rows; from += ROWS_A_PIECE) {
    const bytes = Buffer.concat([waiting, bytesOf(piece(from, Math.min(rows, from + ROWS_A_PIECE)))]);
    const whole = bytes.length - (bytes.length % 3);
    yield bytes.toString('base64', 0, whole);
    waiting = bytes.subarray(whole);
  }
  yield `${waiting.toString('base64')}\n</DataArray>\n`;
}

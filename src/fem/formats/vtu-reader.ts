/** Reads a VTK unstructured grid of triangles or tetrahedra, as a job writes it or as ParaView and meshio save it again. */
import { type ByteSource, chunksOf } from '../../io/byte-source.js';
import { refuseCompressed } from '../../io/compressed.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import { boundsOf, type Cells, type Dimension } from '../mesh/mesh.js';
import { type Encoding, numbersOf, type StoredArray } from './vtk-arrays.js';
import { type Tag, tagsOf } from './xml-tags.js';

/** A Buffer cannot be searched beyond this. */
const MOST_BYTES = 2 ** 31 - 1;
const DIMENSION_OF_TYPE: Partial<Record<number, Dimension>> = { 5: 2, 10: 3 };
const SECTIONS = ['Points', 'Cells', 'PointData', 'CellData', 'FieldData'];

export interface Vtu {
  mesh: Cells;
  /** Of the fields at the nodes. */
  names: string[];
  /** With `width` numbers a node: 1, or the mesh's dimension. Undefined if there is none of that name. */
  field(name: string, width: number): Float64Array | undefined;
}

/** The tags that matter, by name; those of arrays by section and name. */
interface Outline {
  tags: Map<string, Tag>;
  arrays: Map<string, Tag>;
}

async function isVtu(source: ByteSource): Promise<boolean> {
  return /<VTKFile\s[^>]*UnstructuredGrid/.test(Buffer.from(await source.read(0, 4096)).toString('latin1'));
}

export async function checkIsVtu(source: ByteSource): Promise<void> {
  if (source.size > MOST_BYTES)
    throw new InputError(`${source.name} is larger than the 2 GiB that can be read`);
  if (await isVtu(source)) return;
  await refuseCompressed(source);
  throw new InputError(`${source.name} is not a VTK unstructured grid, as the .vtu files of a job are`);
}

function outlineOf(bytes: Buffer): Outline {
  const outline: Outline = { tags: new Map(), arrays: new Map() };
  let section = '';
  for (const tag of tagsOf(bytes)) {
    const { name, attributes } = tag;
    if (name === 'Piece' && outline.tags.has(name)) throw new InputError('it has several pieces: merge them');
    outline.tags.set(name, tag);
    if (SECTIONS.includes(name)) section = name;
    if (name === 'DataArray')
      outline.arrays.set(section === 'Points' ? section : `${section}/${attributes.get('Name') ?? ''}`, tag);
    if (name === 'AppendedData' || name === '/VTKFile') return outline;
  }
  throw new InputError('it is cut short');
}

function encodingOf({ tags }: Outline): Encoding {
  const attributes = tags.get('VTKFile')?.attributes;
  const compressor = attributes?.get('compressor') ?? '';
  if (compressor && compressor !== 'vtkZLibDataCompressor')
    throw new InputError(`it is compressed with ${quoted(compressor)}: save it with zlib, or uncompressed`);
  return {
    headerType: attributes?.get('header_type') ?? 'UInt32',
    isBigEndian: attributes?.get('byte_order') === 'BigEndian',
    isCompressed: compressor !== '',
  };
}

function countIn(tag: Tag | undefined, key: string, absent?: string): number {
  const written = tag?.attributes.get(key)?.trim() ?? absent ?? '';
  if (/^\d{1,10}$/.test(written)) return Number(written);
  throw new InputError(`${key} is ${written ? quoted(written) : 'missing'}, and must be a count`);
}

function storedArray(bytes: Buffer, { tags, arrays }: Outline, tag: Tag): StoredArray {
  const textFrom = (start: number) => bytes.subarray(start, Math.max(start, bytes.indexOf('<', start)));
  const [type = '', format] = ['type', 'format'].map((key) => tag.attributes.get(key));
  if (format !== 'appended')
    return { type, format: format === 'binary' ? 'base64' : 'ascii', bytes: textFrom(tag.end) };

  const appended = tags.get('AppendedData');
  if (!appended) throw new InputError('its appended data are missing');
  const offset = countIn(tag, 'offset');
  const start = bytes.indexOf('_', appended.end) + 1 + offset;
  if (appended.attributes.get('encoding') === 'raw')
    return { type, format: 'raw', bytes: bytes.subarray(start) };
  const length = [...arrays.values()]
    .map((other) => Number(other.attributes.get('offset')) - offset)
    .reduce((least, gap) => (gap > 0 ? Math.min(least, gap) : least), Infinity);
  return { type, format: 'base64', bytes: textFrom(start).subarray(0, length) };
}

function explained<T>(subject: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${subject}: ${error.message}`) : error;
  }
}

/** The first `width` numbers of each row. */
function narrowed(values: ArrayLike<number>, stored: number, width: number): Float64Array {
  const rows = values.length / stored;
  const kept = new Float64Array(width * rows);
  for (let at = 0; at < kept.length; at++) {
    const value = (kept[at] = values[stored * Math.floor(at / width) + (at % width)] ?? NaN);
    if (!Number.isFinite(value)) throw new InputError(`it is ${value} at node ${Math.floor(at / width)}`);
  }
  return kept;
}

function dimensionOf(types: ArrayLike<number>): Dimension {
  const first = types[0] ?? 0;
  const dimension = DIMENSION_OF_TYPE[first];
  const other = new Uint8Array(types).find((type) => type !== first);
  if (dimension && other === undefined) return dimension;
  const found = other === undefined ? `the VTK type ${first}` : `the VTK types ${first} and ${other}`;
  throw new InputError(`it has cells of ${found}, and must have only triangles (5) or only tetrahedra (10)`);
}

function parse(bytes: Buffer): Vtu {
  const outline = outlineOf(bytes);
  const encoding = encodingOf(outline);
  const piece = outline.tags.get('Piece');
  const [nodes, cellCount] = [countIn(piece, 'NumberOfPoints'), countIn(piece, 'NumberOfCells')];
  if (cellCount === 0) throw new InputError('it has no cells');

  function array<T>(key: string, read: (numbers: (count: number) => ArrayLike<number>, tag: Tag) => T): T {
    return explained(`the array ${quoted(key.replace(/^\w+\//, ''))}`, () => {
      const tag = outline.arrays.get(key);
      if (!tag) throw new InputError('it is missing');
      return read((count) => numbersOf(storedArray(bytes, outline, tag), count, encoding), tag);
    });
  }
  const nodal = (key: string, width: number) =>
    array(key, (numbers, tag) => {
      const stored = countIn(tag, 'NumberOfComponents', '1');
      if (stored !== width && !(width === 2 && stored === 3))
        throw new InputError(`it has ${stored} components, and should have ${width}`);
      return narrowed(numbers(stored * nodes), stored, width);
    });

  const dimension = dimensionOf(array('Cells/types', (numbers) => numbers(cellCount)));
  const inSpace = nodal('Points', 3);
  const { min, max } = boundsOf({ dimension: 3, points: inSpace });
  if (dimension === 2 && min[2] !== max[2])
    throw new InputError('its triangles are not in a plane z = constant');
  const cells = array('Cells/connectivity', (numbers) => {
    const written = numbers((dimension + 1) * cellCount);
    const whole = new Uint32Array(written);
    const wrong = whole.findIndex((node, at) => node !== written[at] || node >= nodes);
    if (wrong >= 0) throw new InputError(`it names the node ${written[wrong] ?? ''}, and there are ${nodes}`);
    return whole;
  });

  const names = [...outline.arrays.keys()].flatMap((key) => /^PointData\/(.*)/.exec(key)?.[1] ?? []);
  return {
    mesh: { dimension, points: dimension === 3 ? inSpace : narrowed(inSpace, 3, 2), cells },
    names,
    field: (name, width) => (names.includes(name) ? nodal(`PointData/${name}`, width) : undefined),
  };
}

export async function readVtu(source: ByteSource): Promise<Vtu> {
  await checkIsVtu(source);
  const bytes = Buffer.alloc(source.size);
  let filled = 0;
  for await (const chunk of chunksOf(source)) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  const vtu = explained(source.name, () => parse(bytes));
  return { ...vtu, field: (name, width) => explained(source.name, () => vtu.field(name, width)) };
}

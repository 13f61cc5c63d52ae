import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { GmshReader } from '../../../src/fem/formats/gmsh-reader.js';
import { gmshSize, readGmsh } from '../../../src/fem/formats/gmsh.js';
import { boxMesh } from '../../../src/fem/mesh/box.js';
import { memorySource } from '../../../src/io/byte-source.js';
import { InputError } from '../../../src/io/input-error.js';
import { gmshFile, type Layout, read } from './plain-gmsh.js';

const boxOf = (...cells: number[]) =>
  boxMesh({ min: cells.map(() => -0.1), max: cells.map(() => 1 / 3), cells, grading: 2 });

const LAYOUTS: Layout[] = [
  { version: '2.2' },
  { version: '2.2', parametric: true, gap: 1e6 },
  { version: '2.2', order: 'LE' },
  { version: '2.2', order: 'BE', parametric: true },
  { version: '4.1' },
  { version: '4.1', parametric: true, gap: 1e10 },
  { version: '4.1', order: 'LE', gap: 1e10 },
  { version: '4.1', order: 'BE', parametric: true, gap: 1e10 },
  { version: '4.1', order: 'LE', sizeBytes: 4, gap: 3 },
  { version: '4.1', order: 'BE', sizeBytes: 4 },
];

it.each(LAYOUTS)('reads %j exactly', async (layout) => {
  for (const box of [boxOf(3, 4), boxOf(2, 3, 2)]) {
    const { dimension } = box;
    const members = Uint32Array.from({ length: box.cells.length / (dimension + 1) }, (_, cell) => cell);
    const { mesh, format } = await read(gmshFile(box, layout));
    const groups = [...box.groups, { dimension, tag: 1, members }, { dimension, tag: 2, members }];
    expect(mesh).toEqual({ ...box, groups });
    expect(format).toEqual({ version: layout.version, binary: layout.order !== undefined });
  }
});

it.each([LAYOUTS[0], LAYOUTS[6]])(
  'reads a large %j in pieces, and sizes it from the first',
  async (layout) => {
    const box = boxOf(20, 20, 20);
    const file = memorySource('a.msh', gmshFile(box, layout));
    const pieces: number[] = [];
    const source = { ...file, read: (offset, length) => (pieces.push(length), file.read(offset, length)) };

    expect(await gmshSize(source, 1)).toEqual({ dimension: 3, nodes: 21 ** 3, cells: 6 * 21 ** 3 });
    expect(pieces).toHaveLength(2);
    const { mesh } = await readGmsh(source);
    expect(Math.max(...pieces)).toBeLessThan(file.size / 2);
    for (const key of ['points', 'cells'])
      expect(Buffer.from(mesh[key].buffer).equals(Buffer.from(box[key].buffer))).toBe(true);
  },
);

it('rounds decimals as the language does', async () => {
  const spelled = fc.tuple(
    fc.double({ min: -1e3, max: 1e3, noNaN: true }),
    fc.nat(2 ** 30),
    fc.integer({ min: 1, max: 19 }),
  );
  const words = fc
    .sample(spelled, { seed: 1, numRuns: 2000 })
    .flatMap(([x, n, digits]) => [x.toPrecision(digits), (n / 7e7).toPrecision(digits)]);
  const reader = new GmshReader(memorySource('a', Buffer.from(words.join(' '))));
  const values: number[] = [];
  await reader.repeat(words.length, () => values.push(reader.real()));
  expect(values).toEqual(words.map(Number));
});

const SQUARE = `$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
1
1 5 "côté <sud> & $1"
$EndPhysicalNames
$Nodes
4
1 0 0 0
2 1.5 0 0
3 1.5 1 0
4 0 1 0
$EndNodes
$Elements
3
11 1 2 5 1 1 2
12 2 2 0 1 1 2 3
13 2 2 0 1 1 3 4
$EndElements
`;

it.each([
  ['CRLF', SQUARE.replaceAll('\n', '\r\n')],
  ['CR', SQUARE.replaceAll('\n', '\r')],
  ['a byte order mark', `\uFEFF${SQUARE}`],
  ['blank and indented lines', SQUARE.replaceAll('\n', ' \n\n\t')],
  ['no last line end', SQUARE.trim()],
  ['text round the sections', `made for $5\n${SQUARE.replace('$Nodes', '// nodes\n$Nodes')}the end`],
  ['other spellings of numbers', SQUARE.replace('1.5 0 0', '+.15D+01 0. 0e0').replace('2.2', '2.200')],
  [
    'other counts of labels',
    SQUARE.replace('2 2 0 1 1 2', '2 0 1 2').replace('2 2 0 1 1 3', '2 4 0 1 1 -2 1 3'),
  ],
  ['the version that Netgen states', SQUARE.replace('2.2', '2.000000')],
  ['version 2.1', SQUARE.replace('2.2', '2.1')],
  ['a name without quotes', SQUARE.replaceAll('"', '')],
  ['an unused node off the plane', SQUARE.replace('4\n1 0', '5\n9 7 7 7\n1 0')],
  ['a node listed twice', SQUARE.replace('4\n1 0', '5\n4 0 1 0\n1 0')],
])('reads a file with %s like a clean one', async (_, file) => {
  const { mesh } = await read(file);
  expect(mesh).toEqual((await read(SQUARE)).mesh);
  expect(mesh.groups).toMatchObject([{ name: 'côté <sud> & $1', members: { length: 1 } }]);
});

it.each([
  ['2 1.5 0 0', '2 1,5 0 0', 'a.msh, line 11: expected a number, and found "1,5"'],
  ['2 1.5 0 0', '2 nan 0 0', 'line 11: expected a number, and found "nan"'],
  ['2 1.5 0 0', '2 1.5 0', 'line 11: expected a number, but the line ends'],
  ['1 1 2 3', '1 1 2 3 4', 'line 18: expected the end of the line, and found "4"'],
  ['1 1 2 3', '1 1 2 3.5', 'line 18: expected a whole number, and found "3.5"'],
  ['1 1 2 3', '1 1 2 9', 'line 18: element 12 uses node 9, which is not defined'],
  ['12 2 2', '12 777 2', 'line 18: the element type 777 is unknown'],
  ['4 0 1 0', '3 0 1 0', 'line 13: node 3 is defined twice'],
  ['Nodes\n4', 'Nodes\n4000000000000', 'line 14: expected a whole number, and found "$EndNodes"'],
  ['Nodes\n4', 'Nodes\n3', 'line 13: expected $EndNodes, and found "4"'],
  ['Nodes\n4', 'Nodes\n-4', 'line 9: expected a count or a tag, and found -4'],
  ['$EndElements\n', '', 'line 20: expected $EndElements, but the file ends'],
  ['$Elements', '$Element_', 'line 15: the section $Element_ has no $EndElement_'],
  ['2.2 0', '4 0', 'format 4, and only 2.2 and 4.1 can be read. Convert it with: gmsh'],
  ['$MeshFormat', '$NOD', 'format 1,'],
  ['$MeshFormat', 'Point(1) = {0, 0, 0};', 'a.msh is not a Gmsh mesh'],
  ['4 0 1 0', '4 3 2 0', 'a.msh: element 13 at (1.5, 1) is a degenerate cell'],
  ['4 0 1 0', '4 0 1 0.01', 'do not lie in a plane z = constant'],
  [/1 0\n4 0 1 0/, '0 1\n4 0 0 1', 'lie in a plane y = constant. For a 2D mesh, turn the geometry'],
  [/3\n(11.*\n).*\n.*\n/, '1\n$1', 'no surface or volume elements'],
])('refuses a file in which %j became %j', async (from, to, message) => {
  for (const end of ['\n', '\r\n']) {
    await expect(read(SQUARE.replace(from, to).replaceAll('\n', end))).rejects.toThrow(message);
  }
});

it('names the byte at which a binary file is broken, and knows a compressed one', async () => {
  const file = gmshFile(boxOf(1, 1), { version: '4.1', order: 'LE' });
  const last = file.indexOf('\n$EndElements') - 8;
  await expect(read(file.subarray(0, last + 3))).rejects.toThrow(`byte ${last}: the file ends too early`);
  file[last] = 99;
  await expect(read(file)).rejects.toThrow(`byte ${last}: element 6 uses node 99`);
  await expect(read(gzipSync(file))).rejects.toThrow('compressed with gzip');
});

it('warns of names whose groups were lost', async () => {
  const { warnings } = await read(SQUARE.replace('11 1 2 5', '11 1 2 0'));
  expect(warnings).toEqual([expect.stringContaining('-save_all')]);
});

it('counts the facets of a group that are inside the domain, and warns if others are on the boundary', async () => {
  const partly = await read(SQUARE.replace('3\n11', '4\n10 1 2 5 1 1 3\n11'));
  expect(partly.mesh.groups).toMatchObject([{ members: { length: 1 }, innerFacets: 1 }]);
  expect(partly.warnings).toEqual([expect.stringContaining('(tag 5) lies partly inside')]);

  const wholly = await read(SQUARE.replace('5 1 1 2', '5 1 1 3'));
  expect(wholly.mesh.groups).toMatchObject([{ members: { length: 0 }, innerFacets: 1 }]);
  expect(wholly.warnings).toEqual([]);
});

it('refuses a file that is cut short, and meets a changed byte with nothing worse than an InputError', async () => {
  const files = fc.constantFrom(...LAYOUTS.map((layout) => gmshFile(boxOf(2, 1), layout)));
  const property = fc.asyncProperty(files, fc.noBias(fc.nat()), fc.nat(255), async (file, place, byte) => {
    const at = place % (file.length - 1);
    await expect(read(file.subarray(0, at))).rejects.toThrow(InputError);
    await read(file.with(at, byte)).catch((error) => expect(error).toBeInstanceOf(InputError));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

/** Each format of text, as people save it: the clean file's result, or else the message that is listed. */
import { describe, expect, it } from 'vitest';
import { boxMesh } from '../../src/fem/mesh/box.js';
import { readMatrixMarket } from '../../src/linalg/formats/matrix-market.js';
import { readPowerTable } from '../../src/nbody/formats/power-table.js';
import { gmshFile, read as readMesh } from '../fem/formats/plain-gmsh.js';
import { gridMatrix, matrixText } from '../support/matrix-files.js';
import { readParticles, sourceOf } from '../support/particle-files.js';

const SAVINGS: Record<string, (text: string, commentSign: string) => string | Buffer> = {
  'a byte-order mark': (text) => `\uFEFF${text}`,
  'UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'blank lines': (text) => `\n${text.replaceAll('\n', '\n \n')}`,
  'comments around it': (text, sign) => `${sign} Größe\n${text}${sign} the end\n`,
  'comments after its numbers': (text, sign) => text.replace(/\d\n/g, (end) => `${end[0]} ${sign} a note\n`),
  semicolons: (text) => text.replace(/(?<=\d) (?=-?\d)/g, ';'),
  capitals: (text) => text.toUpperCase(),
};

const square = boxMesh({ min: [0, 0], max: [1.5, 1], cells: [1, 1] });
const meshes = ['2.2', '4.1'].map((version) => ({
  name: `Gmsh ${version}`,
  text: gmshFile(square, { version }).toString(),
  commentSign: '//',
  read: async (content) => (await readMesh(content)).mesh,
  refusals: {
    'UTF-16': 'it seems to be in UTF-16',
    'comments after its numbers': /line \d+: expected .*, and found "\/\/"/,
    semicolons: /line 2: expected a number, and found "\d\.\d;0;8"/,
    capitals: 'it does not begin with $MeshFormat',
  },
}));

describe.each([
  ...meshes,
  {
    name: 'Matrix Market',
    text: matrixText(gridMatrix(2, { drift: 0.25 })),
    commentSign: '%',
    read: async (content) => (await readMatrixMarket(sourceOf(content))).matrix,
    refusals: { semicolons: 'line 2: expected the numbers of rows, columns, entries, and found "4;4;12"' },
  },
  {
    name: 'a table of particles',
    text: 'x y z mass\n1.5 -2 3 0.25\n-1 0 200 2\n',
    commentSign: '#',
    read: async (content) => (await readParticles(content)).particles,
    refusals: {},
  },
  {
    name: 'a table of the power spectrum',
    text: '# k [1/Mpc] P [Mpc^3]\n0.0001 400.5\n0.02 25000\n',
    commentSign: '#',
    read: (content) => readPowerTable(sourceOf(content)),
    refusals: {},
  },
])('$name', ({ text, commentSign, read, refusals }) => {
  it.each(Object.entries(SAVINGS))('with %s', async (saving, save) => {
    const result = read(save(text, commentSign));
    if (saving in refusals) await expect(result).rejects.toThrow(refusals[saving]);
    else expect(await result).toEqual(await read(text));
  });
});

it('does not skip a section of a mesh that is only in other letter case', async () => {
  const text = meshes[0].text.replaceAll('PhysicalNames', 'Physicalnames');
  await expect(readMesh(text)).rejects.toThrow('the section $Physicalnames must be spelt $PhysicalNames');
});

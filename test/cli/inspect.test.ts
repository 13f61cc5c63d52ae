import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Command } from 'commander';
import { afterAll, expect, it, vi } from 'vitest';
import { registerInspect } from '../../cli/inspect.js';
import { InputError } from '../../src/io/input-error.js';
import { randomField } from '../lattice/formats/plain-field.js';
import { limeContents, limeFile, nerscFile } from '../lattice/formats/plain-files.js';

const field = randomField([2, 2, 2, 4]);
const folder = await mkdtemp(join(tmpdir(), 'ergodic-inspect-'));
afterAll(() => rm(folder, { recursive: true }));

async function inspect(bytes, ...options) {
  const path = join(folder, 'sample');
  await writeFile(path, bytes);
  const program = new Command();
  registerInspect(program);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await program.parseAsync(['inspect', path, ...options], { from: 'user' });
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}

it('says what is in a file, as JSON', async () => {
  const file = nerscFile(field, { order: 'LE', rows: 2 });
  expect(JSON.parse(await inspect(file, '--json'))).toEqual({
    content: 'configuration',
    format: 'nersc',
    bytes: file.length,
    lattice: [2, 2, 2, 4],
    precision: 'double',
    byteOrder: 'little',
    rows: 2,
    checksum: /CHECKSUM = (\w+)/.exec(`${file}`)[1].padStart(8, '0'),
    checksumVerified: true,
    plaquette: expect.closeTo(field.plaquette, 13),
    linkTrace: expect.closeTo(field.linkTrace, 13),
  });
});

it.each(['2,2,2,4', '2x2x2x4', '2.2.2.4', '2, 2, 2, 4'])(
  'takes the size of a bare file as %s',
  async (size) => {
    const output = await inspect(limeFile(limeContents(field).ildgLinks), '--lattice', size);
    expect(output).toMatch(/Lattice +2×2×2×4\n/);
    expect(output).toMatch(/Checksum +none/);
    expect(output).toContain(field.plaquette.toFixed(12));
  },
);

it('takes a corrupt file or a bad size as bad input', async () => {
  const file = nerscFile(field);
  await expect(inspect(file, '--lattice', '2,2,2')).rejects.toThrow('--lattice: must be four extents');
  file[file.length - 1] ^= 1;
  await expect(inspect(file)).rejects.toThrow(InputError);
});

it('says what is in a matrix', async () => {
  const file = '%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 2\n2 1 -1\n3 2 5\n';
  expect(JSON.parse(await inspect(file, '--json'))).toMatchObject({
    content: 'matrix',
    rows: 3,
    columns: 3,
    stored: 3,
    entries: 5,
    symmetric: true,
    zeroDiagonals: 2,
    structuralDefect: null,
  });
  expect(await inspect('2 2 2\n1 1 1\n1 2 1\n')).toMatch(/no banner[^]*Symmetric +no[^]*yes: row 2 is empty/);
  expect(await inspect('2 3 1\n1 1 inf\n')).toMatch(/2 × 3[^]*not finite on line 2/);
});

it('lists the kinds of file that it knows', async () => {
  await expect(inspect('kind: linear.solve\n')).rejects.toThrow(/no known format.*NERSC.*Matrix Market/);
  await expect(inspect(gzipSync(nerscFile(field)))).rejects.toThrow('compressed with gzip');
});

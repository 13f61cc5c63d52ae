import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { InputError } from '../../../src/io/input-error.js';
import { openSnapshot } from '../../../src/nbody/formats/open-snapshot.js';
import { particlesIn, readParticles, sampleParticles, sourceOf } from '../../support/particle-files.js';
import { hasPythonModules, python } from '../../support/peers.js';

describe.skipIf(!hasPythonModules('h5py'))('files that h5py wrote', () => {
  let folder: string;
  let velocityChunk: number;
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'ergodic-test-'));
    ({ velocityChunk } = python(readFileSync(new URL('h5py-snapshots.py', import.meta.url), 'utf8'), folder));
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  const bytesOf = (name: string) => readFileSync(join(folder, name));
  const read = (...names: string[]) => readParticles(...names.map((name) => sourceOf(bytesOf(name), name)));

  it("reads GADGET-2's layout, big-endian and after a user block", async () => {
    const { format, header, particles, warnings } = await read('gadget2');
    expect([format, particles, warnings]).toEqual(['gadget-hdf5', sampleParticles([2, 3, 0, 0, 1]), []]);
    expect(header).toStrictEqual({
      counts: [2, 3, 0, 0, 1, 0, 0],
      time: 0.25,
      redshift: 3,
      box: 50,
      cosmology: { omegaM: 0.3, omegaLambda: 0.7, h: 0.7 },
      velocityExponent: 0.5,
      hasSoftenings: false,
    });
  });

  it("reads GADGET-4's parameters, mass table and half precision", async () => {
    const { header, particles } = await read('gadget4');
    expect(particles).toEqual(sampleParticles([0, 3]).map((one) => ({ ...one, mass: 0.5, softening: 0.25 })));
    expect(header).toMatchObject({
      redshift: 0,
      box: 50,
      cosmology: { omegaM: 0.3, omegaLambda: 0.7, omegaB: 0.04, h: 0.7 },
      units: { length: 3.085678e21, mass: 1.989e43, velocity: 1e5, perH: true },
      G: expect.closeTo(43007.1, 1),
    });
  });

  it("reads SWIFT's layout and conventions", async () => {
    const { format, header, particles } = await read('swift');
    expect(format).toBe('swift-hdf5');
    expect(particles).toEqual(
      sampleParticles([0, 2, 0, 0, 0, 0, 1]).map((one) => ({ ...one, softening: 0.5 })),
    );
    expect(header).toEqual({
      counts: [0, 2, 0, 0, 0, 0, 1],
      time: 0.5,
      redshift: 1,
      box: 25,
      cosmology: { omegaM: 0.3, omegaLambda: 0.7, omegaB: 0.05, h: 0.68 },
      units: { length: 3e24, mass: 2e43, velocity: expect.closeTo(1e5, 6), perH: false },
      G: expect.closeTo(40, 9),
      velocityExponent: 0,
      hasSoftenings: true,
    });
  });

  it("reads GIZMO's units and AREPO's softenings", async () => {
    const expected = { cosmology: { omegaM: 0.3 }, units: { length: 4e21, perH: false }, G: 43007.1 };
    expect((await read('gizmo')).header).toMatchObject(expected);
    expect((await read('arepo')).particles[0].softening).toBe(1);
  });

  it('does not make an isolated galaxy periodic', async () => {
    const { header, warnings } = await read('galaxy');
    expect([header.box, header.redshift, header.time, header.G]).toEqual([undefined, undefined, 1, 1]);
    expect(warnings).toEqual([expect.stringContaining('box, 1000, is ignored')]);
  });

  it('reads compressed chunks across batches', async () => {
    let next = 1;
    for await (const { ids, positions, velocities } of (
      await openSnapshot([sourceOf(bytesOf('chunked'))])
    ).batches()) {
      const isRight = (id: bigint, at: number) =>
        Number(id) === next + at &&
        positions[3 * at + 2] === (next + at) / 4 &&
        velocities[3 * at] === -(next + at);
      expect(ids.every(isRight)).toBe(true);
      next += ids.length;
    }
    expect(next).toBe(70001);
  });

  it('reads a file with a chunk for each number, and a thousand attributes', async () => {
    expect((await read('crumbs')).particles).toEqual(sampleParticles([0, 1500]));
  });

  it('leaves large chunks packed until the particles are wanted', async () => {
    const twice = await openSnapshot([0, 1].map(() => sourceOf(bytesOf('large'))));
    await expect(particlesIn(twice)).rejects.toThrow('is given twice');
  });

  it('joins parts, and takes missing velocities as zero', async () => {
    expect((await read('snap.0.hdf5', 'snap.1.hdf5')).particles).toEqual(sampleParticles([0, 4]));
    await expect(read('snap.1.hdf5')).rejects.toThrow('snap.0.hdf5 missing');
    const { particles, warnings } = await read('still');
    expect([particles[2].velocity, warnings]).toEqual([
      [0, 0, 0],
      [expect.stringContaining('no velocities')],
    ]);
  });

  it.each([
    ['oblong', '/Header: the periodic box is 1 × 1 × 2'],
    ['miscounted', '/PartType1/Coordinates: the header counts 1099511627776 particles, but there are 3'],
    ['massless', '/PartType1: it has no dataset Masses'],
    ['flat', 'its shape is 3 × 2, but should be N × 3'],
    ['nan', 'particle 2 of type 1 (halo) has NaN in its mass'],
    ['lzf', 'the filter "lzf"'],
    ['linked', '/PartType1/Masses: it is a link to something that is not in this file'],
    ['virtual', '/PartType1/Masses: it is a virtual dataset'],
    ['external', 'unable to open external raw data file'],
    ['device', 'unable to open external raw data file'],
    ['bomb', 'filter returned failure during read'],
  ])('refuses the file %s', async (name, message) => {
    const error = await read(name).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });

  it('says where a file is truncated or corrupt', async () => {
    await expect(readParticles(bytesOf('chunked').subarray(0, 5000))).rejects.toThrow(
      /truncated file: eof = 5000/,
    );
    const corrupt = bytesOf('chunked').fill(0xaa, velocityChunk + 20, velocityChunk + 30);
    await expect(readParticles(corrupt)).rejects.toThrow(`/PartType1/Velocities near byte ${velocityChunk}`);
  });

  it('does not blame the file for a source that fails', async () => {
    const source = sourceOf(bytesOf('chunked'));
    const failure = new Error('the database is away');
    const read = (offset: number, length: number) =>
      offset > 0 ? Promise.reject(failure) : source.read(offset, length);
    await expect(readParticles({ ...source, read })).rejects.toBe(failure);
  });
});

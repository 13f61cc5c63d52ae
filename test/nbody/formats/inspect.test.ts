import { expect, it } from 'vitest';
import { inspectFile } from '../../../src/kinds/inspect.js';
import { gadgetFile, sampleParticles, sourceOf, tipsyFile } from '../../support/particle-files.js';

const particles = sampleParticles([1, 3]);
const inspect = (content: Uint8Array | string) => inspectFile(sourceOf(content));

it('says what is in a particle file', async () => {
  const { facts, lines } = await inspect(
    gadgetFile(particles, { time: 0.5, redshift: 1, box: 8, omegaM: 0.3 }),
  );
  expect(facts).toMatchObject({
    content: 'particles',
    format: 'gadget1',
    parts: 1,
    particles: 4,
    counts: [1, 3, 0, 0, 0, 0, 0],
    totalMass: 1.25,
    extent: { low: [1, -2, 0.25], high: [4, -0.5, 1] },
    redshift: 1,
    box: 8,
    units: null,
  });
  expect(Object.fromEntries(lines)).toMatchObject({
    'Type 1 (halo)': '3, of mass 1.125',
    Redshift: '1 (scale factor 0.5)',
    Box: '8, periodic',
  });
});

it('inspects one part of several, and says so', async () => {
  const { facts, lines } = await inspect(gadgetFile(particles, { files: 4, totals: [4, 12, 0, 0, 0, 0] }));
  expect(facts).toMatchObject({ parts: 4, particles: 4 });
  expect(lines[0][1]).toContain('one of 4 parts');
});

it.each([
  ['particles', tipsyFile(particles)],
  ['particles', 'x y z\n1 2 3\n'],
  ['particles', '0.5 2 3\n1 2 3\n'],
  ['matrix', '2 2 1\n1 1 5\n'],
  ['matrix', '%%MatrixMarket matrix array real general\n2 1\n1.5\n2.5\n'],
])('tells %s from other content', async (content, file) => {
  expect((await inspect(file)).facts.content).toBe(content);
});

it('reads every particle', async () => {
  const file = gadgetFile(particles.with(3, { ...particles[3], mass: NaN }));
  await expect(inspect(file)).rejects.toThrow('particle 4 of type 1');
});

it('does not take even counts of GADGET for the extents of an openQCD lattice', async () => {
  const { facts } = await inspect(gadgetFile(sampleParticles([2, 4, 6])));
  expect(facts).toMatchObject({ format: 'gadget1', particles: 12 });
});

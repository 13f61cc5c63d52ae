import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { memoryOfAllocations } from '../../src/compute/dry-run.js';
import { memorySource } from '../../src/io/byte-source.js';
import { bytesOf } from '../../src/io/typed-arrays.js';
import { memoryOf, parseJob } from '../../src/kinds/job.js';
import { latticeHmc } from '../../src/kinds/lattice/hmc.js';
import { chooseDomains, domainCounts } from '../../src/lattice/domains.js';
import { LINK_BYTES, linkField } from '../../src/lattice/gauge/field.js';
import { rawLinks, slicesOfRawLinks } from '../../src/lattice/gauge/streams.js';
import { Geometry } from '../../src/lattice/geometry.js';
import { Rim } from '../../src/lattice/rim.js';
import {
  chain,
  CHAINS,
  expectSameFields,
  expectSameNumbers,
  expectSameOnRanks,
  expectSameRun,
  linksOf,
} from '../lattice/split-jobs.js';
import { jobsOnRanks } from '../support/ranks.js';
import { SLOW } from '../support/slow.js';

const job = (ranks: number, spec) =>
  parseJob({ kind: 'lattice.hmc', ranks, spec: { lattice: [4, 4, 4, 8], gauge: { beta: 5.7 }, ...spec } });

describe('the split of a lattice', () => {
  it.each([
    [[8, 8, 8, 8], 2, [1, 1, 1, 2]],
    [[8, 8, 8, 8], 4, [1, 1, 1, 4]],
    [[16, 8, 8, 8], 2, [2, 1, 1, 1]],
    [[4, 4, 4, 4], 16, [2, 2, 2, 2]],
    [[8, 8, 8, 9], 4, [1, 1, 4, 1]],
    [[64, 64, 64, 128], 256, [2, 4, 4, 8]],
  ])('of %j among %i ranks has the least surface', (slices, ranks, domains) => {
    expect(chooseDomains(slices, ranks)).toEqual(domains);
  });

  it('gives every rank a domain of its own, and neighbours that touch it', () => {
    const extent = fc.constantFrom(2, 4, 6, 12);
    const property = fc.property(fc.tuple(extent, extent, extent, extent), fc.nat(), (lattice, pick) => {
      const counts = domainCounts(lattice).filter((count) => count <= 36);
      const size = counts[pick % counts.length];
      const parts = Array.from({ length: size }, (_, rank) =>
        Geometry.of({ lattice, boundary: 'periodic' }, { rank, size }),
      );
      expect(new Set(parts.map(({ origin }) => origin.join())).size).toBe(size);
      parts.forEach((part, rank) => {
        for (const d of part.split) {
          const next = parts[part.neighbour(d, true)];
          expect(next.origin).toEqual(part.origin.with(d, (part.origin[d] + part.local[d]) % lattice[d]));
          expect(next.neighbour(d, false)).toBe(rank);
        }
      });
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it.each([
    [3, {}, /ranks: a 4×4×4×8 lattice does not divide among 3 ranks.* 1, 2, 4, 8, 16 or 32$/],
    [16, { boundary: 'schrodinger' }, /counts that work: 1, 2, 4 or 8$/],
    [
      3,
      { quarks: [{ kappa: 0.1, flavours: 6 }], flavourGroups: 2 },
      /2 flavour groups.* 1, 2, 4, 8, 16, 32 or 64$/,
    ],
    [4096, { lattice: [192, 192, 192, 192] }, /ranks: .* over 2³⁰ sites/],
    [3, { domains: [1, 1, 1, 3] }, /spec\.domains\.3: must be 1, 2 or 4/],
  ])('is refused on %i ranks with %j', (ranks, spec, message) => {
    expect(() => job(ranks, spec)).toThrow(message);
  });

  it('changes neither the ensemble nor the course of a chain', () => {
    const [whole, split] = [job(1, {}).spec, job(4, { domains: [1, 2, 2, 1] }).spec];
    expect(latticeHmc.chain.ensembleKey(split)).toEqual(latticeHmc.chain.ensembleKey(whole));
    expect(latticeHmc.chain.course(split)).toEqual(latticeHmc.chain.course(whole));
  });

  it('leaves each rank its share of the memory, and a rim', async () => {
    const bytesOn = async (ranks) =>
      (await memoryOf(job(ranks, { lattice: [64, 64, 64, 128] }), new Map())).totalBytes;
    const share = (await bytesOn(256)) / ((await bytesOn(1)) / 256);
    // The fields with their rims, and the arrays to exchange those, make 1.60. MPI's buffers add 0.15.
    expect(share).toBeCloseTo(1.75, 1);
  });

  it('counts the buffers of MPI, which all the directions of a rim share', async () => {
    const geometry = Geometry.of(
      { lattice: [16, 16, 16, 16], boundary: 'periodic', domains: [2, 2, 2, 2] },
      { rank: 0, size: 16 },
    );
    const { totalBytes } = await memoryOfAllocations((device) => new Rim(device, geometry, linkField, 4), 16);
    // The last direction has the largest layers. Both are sent and received, in arrays and again in mailboxes.
    expect(totalBytes).toBe(2 * 2 * 2 * 10 ** 3 * 4 * LINK_BYTES);
  });

  it('keeps a checkpoint in pieces, however large a time slice is', async () => {
    const geometry = new Geometry([32, 32, 32, 2]);
    const slices = [0, 1].map((t) => new Float64Array(32 ** 3 * 72).map((_, k) => k + t / 2));
    const pieces = await Readable.from(rawLinks(Readable.from(slices))).toArray();
    const read = await Readable.from(
      slicesOfRawLinks(memorySource('links', Buffer.concat(pieces)), geometry),
    ).toArray();
    expect(pieces.length).toBe(4);
    expect(read.map((slice, t) => Buffer.compare(bytesOf(slice), bytesOf(slices[t])))).toEqual([0, 0]);
  });
});

describe('a quenched lattice on ranks', SLOW, () => {
  // With two domains along a direction, the rank ahead is also the rank behind, so time has four.
  const lattice = [4, 4, 4, 8];
  const hmc = chain({ ...CHAINS.hmc, lattice, domains: [1, 1, 1, 4] });

  it('takes the steps of one rank on 4, and resumes from there on 2 and on 1', async () => {
    const [split, stopped] = await jobsOnRanks(4, [hmc, { ...hmc, stopAfter: 2 }]);
    const resuming = { ...hmc, checkpoint: stopped.checkpoint };
    const [whole, onOne] = await jobsOnRanks(1, [hmc, resuming]);
    const [onTwo] = await jobsOnRanks(2, [resuming]);

    expectSameRun(split, whole);
    expect(split.files).toEqual(whole.files);
    expect(split.messages).toContain('info: the lattice is split into 1×1×1×4 domains of 4×4×4×2 sites');
    expect(onTwo.messages[0]).toMatch(/warning: spec\.domains is left aside/);
    for (const resumed of [onOne, onTwo]) {
      expectSameNumbers(resumed.series.deltaH, whole.series.deltaH.slice(2));
      expect(linksOf(resumed.checkpoint).equals(linksOf(whole.checkpoint))).toBe(true);
    }
  });

  it('starts from a file, measures files, and refuses a corrupt one', async () => {
    const [{ files: saved }] = await jobsOnRanks(1, [hmc]);
    const [good] = saved.values();
    const files = new Map([
      ['good', good],
      ['bad', good.with(100_000, good[100_000] ^ 1)],
    ]);
    const { measure } = CHAINS.hmc;
    const theory = { lattice, boundary: 'periodic', quarks: [], magneticFlux: 0 };
    const work = {
      theory,
      alreadyMeasured: 0,
      configurations: [{ chainId: 'a', step: 3, file: 'good', skip: [] }],
    };
    const jobs = [
      { kind: 'lattice.measure', spec: { configuration: { file: 'bad' } } },
      { kind: 'lattice.measure', spec: { configuration: { file: 'good' }, measure } },
      { kind: 'lattice.measure', spec: { ensemble: 'a'.repeat(64), work, measure } },
      chain({ ...CHAINS.hmc, lattice, start: { file: 'good' } }).document,
    ].map((document) => ({ document, files }));

    const [, ...whole] = await jobsOnRanks(1, jobs);
    const [refused, ...split] = await jobsOnRanks(2, jobs);
    expect(refused.error).toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(/spec\.configuration\.file: .*checksum/),
    });
    split.forEach((outcome, k) => expectSameRun(outcome, whole[k]));
  });

  it('has the corners of rectangles, in a heatbath of the Schrödinger functional', async () => {
    const spec = {
      ...CHAINS.rectangles,
      boundary: 'schrodinger',
      lattice: [4, 4, 4, 4],
      domains: [2, 1, 2, 1],
    };
    await expectSameOnRanks(4, [chain({ ...spec, measure: [{ ...spec.measure[0], maxT: 2, margin: 1 }] })]);
  });

  it('takes forces back through stout smearing, and finds Coulomb gauge', async () => {
    await expectSameFields(4, { lattice: [4, 4, 4, 4], domains: [1, 2, 1, 2] });
  });
});

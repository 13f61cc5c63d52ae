import { beforeAll, describe, expect, it } from 'vitest';
import { memorySource } from '../../src/io/byte-source.js';
import { decodeCheckpoint } from '../../src/kinds/checkpoint.js';
import { memoryOf, openInputs, parseJob } from '../../src/kinds/job.js';
import { cluster } from '../support/nbody.js';
import { gadgetFile, readParticles } from '../support/particle-files.js';
import { jobsOnRanks } from '../support/ranks.js';
import { SLOW } from '../support/slow.js';

const MANY = Number(process.env.ERGODIC_TEST_RANKS?.split(',').at(-1) ?? 4);

const job = (spec: object, kind = 'nbody.evolve') => ({ kind, spec: { picture: { pixels: 32 }, ...spec } });
const SNAPSHOTS = { precision: 'double', forces: true };

const GALAXY = cluster(3000).map((particle, index) => ({
  ...particle,
  type: index < 700 ? 1 : 2,
  id: BigInt(2 ** 40 + ((7 * index) % 3000)) | (0x7ffn << 52n),
  velocity: [particle.position[1], -particle.position[0], 0].map((x) => 0.3 * x),
}));
const files = new Map([['galaxy', gadgetFile(GALAXY, { ids: 'u64' })]]);

const RUNS = {
  galaxy: {
    files,
    document: job({
      particles: { file: 'galaxy' },
      gravity: { G: 1, softening: { length: [0, 0.05, 0.02] } },
      ...{ timeStep: 0.05, steps: 4, blockSteps: { levels: 2 }, snapshots: SNAPSHOTS },
    }),
  },
  cosmos: {
    document: job({
      particles: { cosmological: { perSide: 15, redshift: 9 } },
      ...{ box: 30, timeStep: 0.1, steps: 4, snapshots: SNAPSHOTS },
      measure: [
        { type: 'power', grid: 16 },
        { type: 'halos', linkingLength: 0.8, minMembers: 2 },
      ],
    }),
  },
};

/** Many small halos; some across slabs and the box's faces; and one that spans the box. */
const HALOS = [0.03, 0.12, 0.4, 9].map((linkingDistance) => ({
  type: 'halos',
  linkingDistance,
  minMembers: 3,
}));
const haloJob = (spec: object) => ({
  files,
  document: job({ particles: { file: 'galaxy' }, measure: HALOS, ...spec }, 'nbody.analyse'),
});

/** Fewer particles than ranks, with softenings of their own. */
const PAIR = 'x,y,z,vx,vy,vz,mass,softening\n-1,0,0,0,-0.5,0,1,0.01\n1,0,0,0,0.5,0,1,0.02\n';
const pairBy = (method: string) => ({
  files: new Map([['pair', Buffer.from(PAIR)]]),
  document: job({
    particles: { file: 'pair' },
    gravity: { method },
    timeStep: 0.5,
    steps: 4,
    blockSteps: true,
  }),
});

const SHORT_JOBS = {
  pairByTree: pairBy('tree'),
  pairByDirect: pairBy('direct'),
  isolatedHalos: haloJob({}),
  periodicHalos: haloJob({ box: 8, types: [2] }),
  plummer: { document: job({ particles: { plummer: { count: 1001 } }, steps: 0 }) },
  lattice: { document: job({ ...RUNS.cosmos.document.spec, steps: 0 }) },
  analysis: {
    files,
    document: job(
      { particles: { file: 'galaxy' }, box: 8, types: [2], measure: [{ type: 'power', grid: 16 }] },
      'nbody.analyse',
    ),
  },
};
const stopped = {
  galaxyStopped: { ...RUNS.galaxy, stopAfter: 2 },
  cosmosStopped: { ...RUNS.cosmos, stopAfter: 2 },
};
const corrupt = {
  ...RUNS.galaxy,
  files: new Map([['galaxy', gadgetFile(GALAXY.with(2999, { ...GALAXY[2999], mass: -1 }))]]),
};

async function runAll(ranks: number, jobs: object) {
  const outcomes = await jobsOnRanks(ranks, Object.values(jobs));
  return Object.fromEntries(Object.keys(jobs).map((name, index) => [name, outcomes[index]]));
}

async function fieldsOf({ checkpoint }): Promise<Buffer> {
  const { bytes } = (await decodeCheckpoint(memorySource('checkpoint', checkpoint))).state;
  return Buffer.from(await bytes.read(0, bytes.size));
}

const lastSnapshot = ({ files: written }) => readParticles(written.get('snapshot-4.hdf5'));

async function expectAlike(found, expected, tolerance: number) {
  expect(found.error).toBeUndefined();
  const [{ particles }, { particles: reference }] = [await lastSnapshot(found), await lastSnapshot(expected)];
  const identities = (list) => list.map(({ id, type, mass, softening }) => [id, type, mass, softening]);
  expect(identities(particles)).toEqual(identities(reference));
  const misses = particles.flatMap(({ position }, index) =>
    position.map((x, axis) => Math.abs(x - reference[index].position[axis])),
  );
  expect(Math.max(...misses)).toBeLessThan(tolerance);
  expect(found.result.kineticEnergy / expected.result.kineticEnergy).toBeCloseTo(1, 3);
  expect(found.result.potentialEnergy / expected.result.potentialEnergy).toBeCloseTo(1, 3);
}

/** Each about a thousandth of how far the particles move. */
const TOLERANCES = { galaxy: 2e-4, cosmos: 1e-3 };

describe(`N-body jobs on ${MANY} ranks`, SLOW, () => {
  let many, resumedOnMany, resumedOnTwo, alone;
  beforeAll(async () => {
    many = await runAll(MANY, { corrupt, ...RUNS, ...SHORT_JOBS, ...stopped });
    const resuming = (from) => ({
      galaxyResumed: { ...RUNS.galaxy, checkpoint: from.galaxyStopped.checkpoint },
      cosmosResumed: { ...RUNS.cosmos, checkpoint: from.cosmosStopped.checkpoint },
    });
    alone = await runAll(1, { ...RUNS, ...SHORT_JOBS, ...stopped, ...resuming(many) });
    resumedOnTwo = await runAll(2, resuming(many));
    resumedOnMany = await runAll(MANY, { ...resuming(many), fromOne: resuming(alone).galaxyResumed });
  }, 600_000);

  it.each(['plummer', 'lattice'])('starts from the particles of one rank, to the bit: %s', async (name) => {
    expect((await fieldsOf(many[name])).equals(await fieldsOf(alone[name]))).toBe(true);
    expect(many[name].result.totalMass).toBe(alone[name].result.totalMass);
    expect(many[name].files.get('density-0.png')).toEqual(alone[name].files.get('density-0.png'));
  });

  it.each(['lattice', 'analysis'])('measures the power spectrum of one rank: %s', (name) => {
    const [[found], [expected]] = [many[name].result.measurements, alone[name].result.measurements];
    expect(found.modes).toEqual(expected.modes);
    found.power.forEach((power, shell) => expect(power / expected.power[shell]).toBeCloseTo(1, 6));
    expect(found.shotNoise / expected.shotNoise).toBeCloseTo(1, 12);
  });

  it.each(['isolatedHalos', 'periodicHalos'])('finds the halos of one rank, to the bit: %s', (name) => {
    const tables = ({ files: written }) => [...written].filter(([file]) => file.endsWith('.csv')).map(String);
    expect(alone[name].result.measurements[1].count).toBeGreaterThan(20);
    expect(many[name].result).toEqual(alone[name].result);
    expect(tables(many[name])).toEqual(tables(alone[name]));
  });

  describe.each(['galaxy', 'cosmos'])('the %s', (name) => {
    it('evolves as on one rank, and keeps its order', async () => {
      await expectAlike(many[name], alone[name], TOLERANCES[name]);
      const [found, expected] = [many[name].result, alone[name].result];
      expect(many[name].series.substeps).toEqual(alone[name].series.substeps);
      expect(found.forceError.p90).toBeLessThan(1.5 * expected.forceError.p90);
      expect(found.interactions.particles / expected.interactions.particles).toBeCloseTo(1, 0);
    });

    it('resumes on as many ranks to the bit', () => {
      const resumed = resumedOnMany[`${name}Resumed`];
      expect(many[`${name}Stopped`].error.message).toBe('stopped');
      expect(resumed.result).toEqual(many[name].result);
      for (const [file, bytes] of many[name].files)
        expect(bytes.equals(resumed.files.get(file)), file).toBe(true);
    });

    it('resumes on two ranks, and on one', async () => {
      await expectAlike(resumedOnTwo[`${name}Resumed`], alone[name], TOLERANCES[name]);
      await expectAlike(alone[`${name}Resumed`], alone[name], TOLERANCES[name]);
    });
  });

  it.each(['pairByTree', 'pairByDirect'])('leaves some ranks without a particle: %s', async (name) => {
    await expectAlike(many[name], alone[name], 1e-6);
    expect(many[name].result.forceError.max).toBeLessThan(1e-6);
  });

  it('resumes from one rank’s checkpoint', () =>
    expectAlike(resumedOnMany.fromOne, alone.galaxy, TOLERANCES.galaxy));

  it('names a bad particle that only the first rank has read', () => {
    expect(many.corrupt.error).toMatchObject({
      name: 'InputError',
      message: expect.stringContaining('a negative mass'),
    });
  });
});

describe('N-body jobs with ranks', () => {
  const BILLION = job({
    particles: { cosmological: { perSide: 1024 } },
    box: 1000,
    measure: [{ type: 'power' }],
  });
  async function gibibytes(ranks: number): Promise<number> {
    const parsed = parseJob({ ...BILLION, seed: 1, ranks });
    return (await memoryOf(parsed, await openInputs(parsed))).totalBytes / 2 ** 30;
  }

  it('share the memory of a billion particles out', async () => {
    expect(await gibibytes(16)).toBeLessThan(64);
    expect(await gibibytes(256)).toBeLessThan((await gibibytes(16)) / 12);
  });
});

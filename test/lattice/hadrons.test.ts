import { describe, expect, it } from 'vitest';
import { checkMeasurements, derivedOf, familiesOf } from '../../src/kinds/lattice/measurements/specs.js';
import { Geometry } from '../../src/lattice/geometry.js';
import { QuarkField } from '../../src/lattice/hadrons/quark-field.js';
import { smearerOf } from '../../src/lattice/hadrons/smearing.js';
import { Source } from '../../src/lattice/hadrons/sources.js';
import { Valence } from '../../src/lattice/hadrons/valence.js';
import { onNativeBackends } from '../support/devices.js';
import { run } from '../support/jobs.js';
import { hasReferenceData, referenceFile } from '../support/reference-data.js';
import { SLOW } from '../support/slow.js';
import { hotField, loadPlain, plainSpinors, plainTwinOf, SMALL } from './fields.js';
import { bareTheory, measurementSpec, measureOn, relativeDifference, worstRatio } from './measuring.js';
import { BILINEARS, determinant, freeWilson, heavyStaggered, norm2, plainMeson } from './plain-hadrons.js';
import { plainNucleon, reversed, sliceSums, smearedOnce } from './plain-hadrons.js';
import { matrix, PlainLattice, upTo } from './plain.js';

const WILSON = { action: 'wilson', kappa: 0.11 };
const STAGGERED = { action: 'staggered', mass: 0.3 };
const solver = { precision: 'double', tolerance: 1e-12 };
const SMEARED = { shape: 'smeared', radius: 1.5 };

const mesonsOn = (gauge, quark, more = {}) => measureOn(gauge, { type: 'mesons', quark, solver, ...more });
const bySlice = (values: number[]) => sliceSums(values, SMALL[3]);

/** The mean of the nucleons that leave the origin forward and backward, for antiperiodic quarks. */
const bothWays = (forward: number[], backward: number[], sign: (t: number) => number) =>
  forward.map((value, t) => (value + sign(t) * (t === 0 ? backward[0] : -backward[forward.length - t])) / 2);

function expectChannels(actual, expected: Record<string, number[]>, tolerance = 1e-10) {
  const channels = Object.keys(expected).filter(
    (name) => Array.isArray(expected[name]) && name !== 'unresolved',
  );
  expect(channels.length).toBeGreaterThan(0);
  for (const name of channels) {
    // The source's own slice is by far the largest, and would hide the others.
    const [found, wanted] = [actual[name], expected[name]];
    expect(relativeDifference(found, wanted), name).toBeLessThan(tolerance);
    expect(relativeDifference(found.slice(1), wanted.slice(1)), name).toBeLessThan(100 * tolerance);
  }
}

/** From the origin, column by column. */
async function solvedPropagator(gauge, quark, transform = (column) => column) {
  const stated = measurementSpec({ type: 'mesons', quark, solver });
  const valence = new Valence(gauge, stated.quark, stated.solver, stated.solver);
  await valence.update();
  const setColumn = await new Source({ shape: 'point' }, valence.source, valence.solution).at([0, 0, 0, 0]);
  const columns = [];
  for (const j of upTo(12)) {
    setColumn(Math.floor(j / 3), j % 3);
    await valence.solve();
    const { even, odd } = valence.solution;
    columns.push(transform(await plainSpinors(gauge.geometry, { even, odd })));
  }
  return upTo(gauge.geometry.volume).map((x) =>
    matrix(12, 12, (i, j) => columns[j][x][Math.floor(i / 3)][i % 3]),
  );
}

function wilsonMesons(outward, back) {
  return Object.fromEntries(
    Object.keys(BILINEARS).map((name) => [name, bySlice(plainMeson(name, outward, back))]),
  );
}

/** The field in which the site `by` has become the origin. */
function translated(lattice: PlainLattice, by: number[]): PlainLattice {
  const moved = (x: number) => by.reduce((y, distance, mu) => lattice.shift(y, mu, distance), x);
  return new PlainLattice(
    lattice.extents,
    lattice.sites.flatMap((x) => upTo(4).map((mu) => lattice.U(moved(x), mu))),
  );
}

await onNativeBackends('hadrons', (device) => {
  it('of Wilson quarks follow Wick’s theorem on a rough field', async () => {
    const gauge = hotField(device);
    const S = await solvedPropagator(gauge, WILSON);
    const nucleon = bothWays(bySlice(plainNucleon(S, 1)), bySlice(plainNucleon(S, -1)), () => 1);
    expectChannels(await mesonsOn(gauge, WILSON), { ...wilsonMesons(S, S.map(reversed)), nucleon });
  });

  it('of free Wilson quarks are those of momentum space, where both nucleons are one', async () => {
    const gauge = hotField(device);
    gauge.setCold();
    const lattice = await plainTwinOf(gauge);
    const [outward, back] = [1, -1].map((direction) => freeWilson(lattice, WILSON.kappa, direction));
    const measured = await mesonsOn(gauge, WILSON);
    expectChannels(measured, { ...wilsonMesons(outward, back), nucleon: bySlice(plainNucleon(outward, 1)) });
    for (const name of ['pion', 'pion2', 'rho', 'rho2', 'a0', 'a1', 'b1', 'nucleon'])
      expect(measured[name][2], name).toBeGreaterThan(0);
    expect(measured.axialPion[1]).toBeLessThan(0);
  });

  it('of staggered quarks are those of the hopping series', async () => {
    const gauge = hotField(device);
    const lattice = await plainTwinOf(gauge);
    const S = heavyStaggered(lattice, 20, 12);
    const weighted = (weight: (signs: number[]) => number, density: (S) => number) =>
      bySlice(S.map((at, x) => weight(upTo(3).map((k) => (-1) ** lattice.coordinate(x, k))) * density(at)));
    const corners = weighted(
      (signs) => Number(!signs.includes(-1)),
      (at) => determinant(at)[0],
    );
    const expected = {
      pion: weighted(() => 1, norm2),
      pion2: weighted(([x, y, z]) => x * y * z, norm2),
      rho: weighted(([x, y, z]) => (x + y + z) / 3, norm2),
      rho2: weighted(([x, y, z]) => (x * y + y * z + z * x) / 3, norm2),
      nucleon: bothWays(corners, corners, (t) => (-1) ** t),
    };
    const measured = await mesonsOn(gauge, { ...STAGGERED, mass: 20 });
    expectChannels(measured, expected, 1e-9);
    // A heavy quark takes one hop: (1/2m²)³ either way.
    expect(measured.nucleon[1] * (2 * 20 ** 2) ** 3).toBeCloseTo(1, 1);
  });

  it.each([
    ['Wilson', WILSON, [1, 2, 3, 3], 'antiperiodic'],
    ['Wilson', WILSON, [1, 0, 0, 2], 'periodic'],
    ['staggered', STAGGERED, [2, 0, 2, 1], 'antiperiodic'],
  ])(
    'of smeared %s quarks know neither the gauge nor the origin',
    async (_, stated, position, timeBoundary) => {
      const [gauge, quark] = [hotField(device), { ...stated, timeBoundary }];
      const before = await mesonsOn(gauge, quark, {
        source: { ...SMEARED, positions: [position] },
        sink: SMEARED,
      });
      const rotations = (await plainTwinOf(hotField(device, SMALL, 2))).links;
      await loadPlain(gauge, translated(await plainTwinOf(gauge), position).transformed(rotations));
      expectChannels(await mesonsOn(gauge, quark, { source: SMEARED, sink: SMEARED }), before, 1e-9);
    },
  );

  it('are averaged over the positions of the source', async () => {
    const positions = [
      [0, 0, 0, 0],
      [2, 2, 0, 3],
    ];
    const from = (list) => mesonsOn(hotField(device), STAGGERED, { source: { positions: list } });
    const [first, second, both] = [
      await from([positions[0]]),
      await from([positions[1]]),
      await from(positions),
    ];
    expectChannels(both, { rho: first.rho.map((value, t) => (value + second.rho[t]) / 2) });
    expect(both.iterations).toBe(first.iterations + second.iterations);
  });

  it('have a source and a sink that are smeared as the twin smears', async () => {
    const gauge = hotField(device);
    const lattice = await plainTwinOf(gauge);
    const smearing = { radius: 1, steps: 3 };
    const thrice = (psi) => upTo(3).reduce((field) => smearedOnce(lattice, field, 1 / 12, 1), psi);
    const [field, spare] = [new QuarkField(gauge, 4), new QuarkField(gauge, 4)];
    const read = () => plainSpinors(gauge.geometry, { even: field.even, odd: field.odd });

    (await new Source({ shape: 'point' }, field, spare).at([1, 2, 0, 2]))(3, 1);
    const expected = thrice(await read()).flat(3);
    smearerOf(field, spare, smearing)();
    expect(relativeDifference((await read()).flat(3), expected)).toBeLessThan(1e-13);
    (await new Source({ shape: 'smeared', ...smearing }, field, spare).at([1, 2, 0, 2]))(3, 1);
    expect(relativeDifference((await read()).flat(3), expected)).toBeLessThan(1e-13);
  });

  it('have a staggered sink that is smeared by two links', async () => {
    const gauge = hotField(device);
    const lattice = await plainTwinOf(gauge);
    const columns = heavyStaggered(lattice, 20, 12).map((S) => matrix(3, 3, (a, b) => S[b][a]));
    const pion = bySlice(smearedOnce(lattice, columns, 1 / 16, 2).map(norm2));
    const sink = { shape: 'smeared', radius: 1, steps: 1 };
    expectChannels(await mesonsOn(gauge, { ...STAGGERED, mass: 20 }, { sink }), { pion }, 1e-9);
  });

  it('from a wall find Coulomb gauge on a transformed free field', async () => {
    const gauge = hotField(device);
    gauge.setCold();
    const source = { shape: 'wall', positions: [[0, 0, 0, 1]] };
    const free = await mesonsOn(gauge, STAGGERED, { source });
    // Only the spatial momenta 0 and π are excited, so the quark moves in one dimension, on the 8 even corners.
    const inTime = (t: number) =>
      upTo(4)
        .map((n) => (Math.PI * (2 * n + 1)) / 4)
        .map((p) => (0.3 * Math.cos(p * t) + Math.sin(p) * Math.sin(p * t)) / (4 * (0.09 + Math.sin(p) ** 2)))
        .reduce((a, b) => a + b);
    const expected = {
      pion: upTo(4).map((t) => 24 * inTime(t) ** 2),
      nucleon: upTo(4).map((t) => 8 * inTime(t) ** 3),
    };
    expectChannels(free, expected);

    const rough = (await plainTwinOf(hotField(device, SMALL, 2))).links[0];
    const lattice = await plainTwinOf(gauge);
    await loadPlain(
      gauge,
      lattice.transformed(lattice.sites.map((x) => (x % 7 === 0 ? rough : lattice.U(0, 0)))),
    );
    expectChannels(await mesonsOn(gauge, STAGGERED, { source }), expected, 1e-8);
  });

  describe.skipIf(!hasReferenceData)('on files from other codes', () => {
    async function pionOf(file: string, measurement) {
      const spec = {
        configuration: { file: referenceFile(`gauge/${file}`) },
        measure: [{ type: 'mesons', channels: ['pion'], solver, ...measurement }],
      };
      return (await run(device, { kind: 'lattice.measure', spec })).result.measurements[0].pion;
    }

    it.each([
      [{ kappa: 0.12 }, [14.5597798, 0.704147223, 0.0785013009, 0.0107982322, 0.00302713021]],
      [{ kappa: 0.12, csw: 1.5 }, [16.2668262, 1.03755893, 0.157482714, 0.0314646634, 0.0119180543]],
      [
        { kappa: 0.12, twistedMass: 0.3 },
        [14.3716233, 0.680360697, 0.071387361, 0.00900599127, 0.00231800548],
      ],
      [{ action: 'staggered', mass: 0.1 }, [2.56095598, 1.03446445, 0.58972586, 0.349144397, 0.229811528]],
    ])('give nine digits of the reference pion of %j', SLOW, async (quark, expected) => {
      const found = await pionOf('lat.sample.l4448', { quark });
      expect(found.slice(0, expected.length).map((value) => Number(value.toPrecision(9)))).toEqual(expected);
    });

    it('give MILC’s clover pion from a Gaussian in Coulomb gauge', SLOW, async () => {
      const quark = { kappa: 0.1, csw: 1.2, timeBoundary: 'periodic' };
      const found = await pionOf('lat.sample.l4444', { quark, source: { shape: 'gaussian', radius: 1.5 } });
      // From a dense solve in NumPy, with the gauge fixed to rounding.
      expect(worstRatio(found, [282.1276735, 17.83287243, 3.974424463, 16.84039774])).toBeLessThan(1e-7);
      // MILC's own differ from those by up to 8 parts in 10⁶, as a search for the gauge does that stops early.
      expect(worstRatio(found, [282.128, 17.83301, 3.974405, 16.84038])).toBeLessThan(1e-5);
    });
  });
});

describe('the spec of `mesons`', () => {
  const theoryWith = (boundary = 'periodic', more = {}) =>
    bareTheory(new Geometry([8, 8, 8, 32], boundary), more);
  const specWith = (more) => measurementSpec({ type: 'mesons', quark: WILSON, ...more });

  it.each([
    [{ quark: { ...WILSON, twistedMass: 0.1 }, channels: ['nucleon'] }, 'channels.0', /twisted mass/],
    [{ quark: { ...STAGGERED, imaginaryMu: 1 }, channels: ['pion', 'nucleon'] }, 'channels.1', /not real/],
    [{ quark: STAGGERED, channels: ['b1'] }, 'channels.0', /are pion, pion2, rho, rho2$/],
    [{ source: { shape: 'smeared' } }, 'source.radius', /required/],
    [{ sink: { radius: 2 } }, 'sink.radius', /no meaning/],
    [{ source: { shape: 'gaussian', radius: 2, steps: 9 } }, 'source.steps', /no meaning/],
    [{ source: { shape: 'smeared', radius: 4, steps: 20 } }, 'source.steps', /at least 24/],
    [{ source: { positions: [[0, 8, 0, 0]] } }, 'source.positions.0', /outside/],
    [{ quark: STAGGERED, source: { positions: [[1, 0, 0, 0]] } }, 'source.positions.0', /even/],
    [{ source: { positions: [[0, 0, 0, 0]] } }, 'source.positions.0', /from 1 to 30/, 'open'],
    [
      { source: { positions: [1, 2].map((t) => [0, 0, 0, t]) } },
      'source.positions.1',
      /slice of the first/,
      'open',
    ],
    [{ quark: STAGGERED, solver: { method: 'bicgstab' } }, 'solver.method', /must be `cg`/],
    [{ fit: [8, 17] }, 'fit', /within 0 to 16/],
    [{ channels: ['rho'], nucleonFit: [4, 8] }, 'nucleonFit', /not measured/],
    [{ nucleonFit: [8, 8] }, 'nucleonFit', /must rise/],
    [
      { quark: { ...STAGGERED, charge: 1 }, sink: SMEARED },
      'sink.shape',
      /magnetic/,
      'periodic',
      { magneticFlux: 1 },
    ],
  ])('refuses %j', (more, field, message, boundary = 'periodic', theory = {}) => {
    expect(checkMeasurements([specWith(more)], theoryWith(boundary, theory))).toEqual([
      { field: `spec.measure.0.${field}`, message: expect.stringMatching(message) },
    ]);
  });

  it('has by default the channels that the quark has', () => {
    const names = (more) => familiesOf(specWith(more)).map(({ name }) => name);
    expect(names({ quark: STAGGERED })).toEqual(['pion', 'pion2', 'rho', 'rho2', 'nucleon']);
    expect(names({ quark: { ...WILSON, twistedMass: 0.1 } })).toEqual(Object.keys(BILINEARS));
    expect(names({ channels: ['rho'], name: 'light' })).toEqual(['rho_light']);
  });

  it('derives masses in windows that suit the lattice', () => {
    expect(derivedOf([specWith({})], theoryWith())).toEqual({
      pionMass: 'fitCosh(pion, 8, 16)',
      rhoMass: 'fitCosh(rho, 8, 16)',
      nucleonMass: 'fitExp(nucleon, 8, 12)',
      quarkMass: '(axialPion.13 - axialPion.11) / (4 * pion.12)',
    });
    const stated = specWith({ channels: ['pion', 'nucleon'], fit: [5, 9], name: 'a' });
    expect(derivedOf([stated], theoryWith('open'))).toEqual({
      pionMass_a: 'fitExp(pion_a, 5, 9)',
      nucleonMass_a: 'fitExp(nucleon_a, 5, 9)',
    });
  });
});

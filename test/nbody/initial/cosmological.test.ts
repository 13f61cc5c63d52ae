import { expect, it } from 'vitest';
import { FourierGrid } from '../../../src/compute/fft.js';
import { Background } from '../../../src/nbody/cosmology/background.js';
import { cosmologicalBytes, cosmologicalParticles } from '../../../src/nbody/initial/cosmological.js';
import { wavenumbersUsed } from '../../../src/nbody/initial/density-modes.js';
import { perturbLattice } from '../../../src/nbody/initial/lagrangian.js';
import { allocateParticles, particleMemory, type Particles } from '../../../src/nbody/particles.js';
import { largestDifference, onEachBackend } from '../../support/devices.js';
import { peakBytesOf } from '../../support/memory.js';

const BOX = 100;
const FUNDAMENTAL = (2 * Math.PI) / BOX;
const START = {
  perSide: 8,
  box: BOX,
  redshift: 1,
  omegaM: 0.3,
  omegaLambda: 0.6,
  spectrum: (k: number) => 300 / k,
  order: 1 as 1 | 2,
  fixedAmplitudes: true,
  invertPhases: false,
  seed: 7,
};
const BACKGROUND = new Background(START);
/** Some roundings in single precision, relative to the largest value. */
const TOLERANCE = 2e-6;

const dot = (a: number[], b: number[]) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cube = (side: number) =>
  Array.from({ length: side ** 3 }, (_, n) =>
    [side * side, side, 1].map((step) => Math.floor(n / step) % side),
  );
const wavesUpTo = (highest: number) =>
  cube(2 * highest + 1)
    .map((site) => site.map((index) => index - highest))
    .filter((n) => dot(n, n) > 0);

function expectClose(actual: number[][], expected: number[][], tolerance = TOLERANCE) {
  const largest = Math.max(...expected.flat().map(Math.abs));
  expect(largestDifference(actual.flat(), expected.flat()) / largest).toBeLessThan(tolerance);
}

async function stateOf(particles: Particles, side: number) {
  const [bodies, velocities] = [await particles.bodies.read(), await particles.velocities.read()];
  const sites = cube(side).map((site) => site.map((index) => (index * BOX) / side));
  const nearest = (offset: number) => offset - BOX * Math.round(offset / BOX);
  return {
    bodies,
    sites,
    massUnit: particles.massUnit,
    displacements: sites.map((q, i) => q.map((start, axis) => nearest(bodies[4 * i + axis] - start))),
    velocities: sites.map((_, i) => [...velocities.subarray(3 * i, 3 * i + 3)]),
  };
}

/** δₖ = −ik·Ψₖ by a plain sum, as real and imaginary parts. */
function densityMode({ sites, displacements }, n: number[]): number[] {
  const k = n.map((harmonic) => harmonic * FUNDAMENTAL);
  let [re, im] = [0, 0];
  for (let i = 0; i < sites.length; i++) {
    const phase = dot(k, sites[i]);
    const along = dot(k, displacements[i]) / sites.length;
    re -= along * Math.sin(phase);
    im -= along * Math.cos(phase);
  }
  return [re, im];
}

const expectedVariance = (n: number[]) =>
  (BACKGROUND.growth(0.5) ** 2 * START.spectrum(FUNDAMENTAL * Math.hypot(...n))) / BOX ** 3;
const powerRatios = (state, waves: number[][]) =>
  waves.map((n) => Math.hypot(...densityMode(state, n)) ** 2 / expectedVariance(n));

let firstBackend: number[][] | undefined;

await onEachBackend('cosmological initial conditions', (device, backend) => {
  // Only the Fourier transform is compiled for each side, so the odd one is tried where that costs nothing.
  const sides = backend === 'javascript' ? [8, 5] : [8];
  const generate = (changes: Partial<typeof START> = {}) => {
    const start = { ...START, ...changes };
    return device.scope(async () => stateOf(await cosmologicalParticles(device, start), start.perSide));
  };

  it.each(sides)(
    'gives every mode of a lattice of %i its fixed amplitude, and has no others',
    async (perSide) => {
      const state = await generate({ perSide });
      const waves = wavesUpTo(Math.floor((perSide - 1) / 2));
      for (const ratio of powerRatios(state, waves)) expect(Math.abs(ratio - 1)).toBeLessThan(TOLERANCE);

      // By Parseval's theorem, a transverse part, a mean or a Nyquist wave would add to this.
      const meanSquare = state.displacements.reduce((sum, psi) => sum + dot(psi, psi), 0) / perSide ** 3;
      const expected = waves.reduce((sum, n) => sum + expectedVariance(n) / dot(n, n) / FUNDAMENTAL ** 2, 0);
      expect(Math.abs(meanSquare / expected - 1)).toBeLessThan(TOLERANCE);
      expect(wavenumbersUsed(perSide, BOX)[1]).toBeCloseTo(FUNDAMENTAL * Math.hypot(...waves[0]), 14);
    },
  );

  it('otherwise draws powers with the exponential distribution, and the same phases', async () => {
    const [free, fixed] = [await generate({ fixedAmplitudes: false }), await generate()];
    const waves = wavesUpTo(3).slice(0, 171);
    const ratios = powerRatios(free, waves).sort((a, b) => a - b);
    const ranks = ratios.map((_, rank) => (rank + 0.5) / ratios.length);
    const distribution = ratios.map((ratio) => 1 - Math.exp(-ratio));
    // Kolmogorov's test, at one in a thousand.
    expect(largestDifference(distribution, ranks) * Math.sqrt(ranks.length)).toBeLessThan(1.95);

    const phases = (state) => waves.map((n) => Math.atan2(...(densityMode(state, n) as [number, number])));
    expect(largestDifference(phases(free), phases(fixed))).toBeLessThan(1e-4);
    expect(new Set(phases(fixed).map((phase) => phase.toFixed(6))).size).toBe(waves.length);
  });

  it('keeps the large scales of a seed on any lattice and back end', async () => {
    const modesOf = async (changes) => {
      const state = await generate({ fixedAmplitudes: false, ...changes });
      return wavesUpTo(2).map((n) => densityMode(state, n));
    };
    const modes = await modesOf({});
    firstBackend ??= modes;
    for (const perSide of sides) expectClose(await modesOf({ perSide }), firstBackend);
    const opposite = modes.map((mode) => mode.map((part) => -part));
    expectClose(await modesOf({ invertPhases: true }), opposite);
    expect(largestDifference((await modesOf({ seed: 8 })).flat(), modes.flat())).toBeGreaterThan(0.01);
  });

  it('moves particles at the rate of their displacement, inside the box, with the mass of the universe', async () => {
    const [a, step] = [0.5, 1e-4];
    const at = (scaleFactor: number) => generate({ order: 2, redshift: 1 / scaleFactor - 1 });
    const [before, now, after] = [await at(a - step), await at(a), await at(a + step)];
    const time = BACKGROUND.driftFactor(a - step, a + step) / 100;
    const rates = after.displacements.map((psi, i) =>
      psi.map((x, axis) => (x - before.displacements[i][axis]) / time),
    );
    expectClose(now.velocities, rates, 1e-7);

    expect(now.bodies.every((value, n) => (n % 4 === 3 ? value === 1 : value >= 0 && value < BOX))).toBe(
      true,
    );
    // The critical density is 2.775e11 h² Msun/Mpc³.
    expect((now.massUnit * 8 ** 3) / BOX ** 3 / 0.3).toBeCloseTo(27.755, 2);
  });

  it('adds the second-order displacement of two crossed waves', async () => {
    const waves = [
      { n: [1, 0, 1], amplitude: 0.6 },
      { n: [-1, 2, 2], amplitude: 0.8 },
    ];
    const [side, a] = [8, 0.5];
    const state = await device.scope(async () => {
      const [particles, density] = [
        allocateParticles(device, side ** 3, 1),
        new FourierGrid(device, side, 'single'),
      ];
      for (const { n, amplitude } of waves) {
        const [i, j, k] = n.map((harmonic) => (harmonic + side) % side);
        density.values.write([amplitude / 2], 2 * ((i * side + j) * (side / 2 + 1) + k));
      }
      const background = new Background({ omegaM: 1, omegaLambda: 0 });
      await perturbLattice(device, particles, density, { box: BOX, background, scaleFactor: a, order: 2 });
      return stateOf(particles, side);
    });

    // A term C cos k·q of −∇·Ψ displaces by −C k sin(k·q)/k². At second order the waves give
    // (3/7) a² A B sin²θ cos(k₁·q) cos(k₂·q), which is positive where two crests meet: collapse is hastened.
    const [k1, k2] = waves.map(({ n }) => n.map((harmonic) => harmonic * FUNDAMENTAL));
    const [first, second] = waves.map(({ amplitude }) => a * amplitude);
    const coupling = (3 / 14) * first * second * (1 - dot(k1, k2) ** 2 / (dot(k1, k1) * dot(k2, k2)));
    const terms = [
      { k: k1, size: first },
      { k: k2, size: second },
      ...[1, -1].map((sign) => ({ k: k1.map((x, axis) => x + sign * k2[axis]), size: coupling })),
    ];
    const expected = state.sites.map((q) =>
      [0, 1, 2].map((axis) =>
        terms.reduce((sum, { k, size }) => sum - (size * k[axis] * Math.sin(dot(k, q))) / dot(k, k), 0),
      ),
    );
    expectClose(state.displacements, expected);
  });

  it.each([1, 2] as const)('needs the memory that it says at order %i', async (order) => {
    const peak = await peakBytesOf(device, () => generate({ order }));
    const estimate = cosmologicalBytes(8, order).totalBytes + particleMemory(8 ** 3).totalBytes;
    expect(peak).toBeLessThanOrEqual(estimate);
    expect(peak).toBeGreaterThan(0.99 * estimate);
  });
});

/** A Gaussian random density contrast δ(x) = Σ δₖ e^(ik·x), with ⟨|δₖ|²⟩ = P(k)/V. */
import type { Device } from '../../compute/device.js';
import { type FourierGrid, type HeldWaves, modeAt, wavesParameter } from '../../compute/fft.js';
import { integer, kernel, reads, real, reals, writes } from '../../compute/kernel.js';
import { Complex, type Int, Real, select, uint } from '../../compute/language/index.js';
import { randomStream } from '../../compute/random.js';
import type { Spectrum, Wavenumbers } from '../cosmology/spectrum.js';
import type { Triple } from '../vector.js';
import { PURPOSE } from './random-purposes.js';

export interface Realisation {
  /** In Mpc/h. */
  box: number;
  spectrum: Spectrum;
  /** Every |δₖ|² is its mean, and only the phases are random (Angulo and Pontzen 2016). */
  fixedAmplitudes: boolean;
  /** δ becomes −δ, for the second run of a pair. */
  invertPhases: boolean;
  seed: number;
}

/** Along an axis. A Nyquist wave is left out, as a real field on the grid cannot hold its gradient. */
function highestHarmonic(side: number): number {
  return Math.floor((side - 1) / 2);
}

/** From the box's fundamental to the corner of the cube of modes. */
export function wavenumbersUsed(side: number, box: number): Wavenumbers {
  const fundamental = (2 * Math.PI) / box;
  return [fundamental, fundamental * Math.max(1, Math.sqrt(3) * highestHarmonic(side))];
}

/** There is an amplitude for each value of |n|², so nothing is interpolated. */
export function amplitudeCount(side: number): number {
  return 3 * highestHarmonic(side) ** 2 + 1;
}

/** In a kernel, the wave vector n of a mode, in fundamentals, and |n|², which is 0 where it is left out. */
export function waveOf(mode: Int, side: Int, waves: HeldWaves): { n: Triple<Int>; squared: Int } {
  const n = modeAt(mode, side, waves);
  const isNyquist = n.map((harmonic) => uint(harmonic).mul(2).eq(side)).reduce((a, b) => a.or(b));
  const squared = n.map((harmonic) => harmonic.mul(harmonic)).reduce((a, b) => a.add(b));
  return { n, squared: select(isNyquist, uint(0), uint(squared)) };
}

const drawModes = kernel({
  name: 'drawDensityModes',
  parameters: {
    side: integer(),
    waves: wavesParameter(),
    random: randomStream(),
    isFixed: integer(),
    sign: real(),
    amplitudes: reads(reals()),
    modes: writes(reals(2)),
  },
  cost: ({ modes }) => ({ flops: 100, bytes: 2 * modes.elementBytes }),
  body(mode, { side, waves, random, isFixed, sign, amplitudes, modes }) {
    const { n, squared } = waveOf(mode, side, waves);
    const [x, y, z] = n;
    // δ₋ₖ = δₖ*. The plane z = 0 holds both, and the one that points to negative y, or else x, is the copy.
    const isCopy = z.eq(0).and(select(y.eq(0), x, y).lt(0));
    const halfWord = (harmonic: Int) => uint(select(isCopy, harmonic.neg(), harmonic)).and(0xffff);
    const [u, v] = random.uniformPair(halfWord(x).shl(16).or(halfWord(y)), z);

    const rayleigh = select(isFixed.eq(1), Real.of('double', 1), u.log().abs().sqrt());
    const phase = v.mul(2 * Math.PI);
    const drawn = new Complex(phase.cos(), phase.sin()).scale(amplitudes.at(squared).mul(rayleigh).mul(sign));
    modes.store(mode, select(isCopy, drawn.conj(), drawn).to(modes.precision).parts);
  },
});

/** A mode's random numbers depend on its wave vector alone, so a finer grid only adds smaller scales. */
export function drawDensity(device: Device, density: FourierGrid, realisation: Realisation): void {
  const { box, spectrum, fixedAmplitudes, invertPhases, seed } = realisation;
  const { side, waves } = density;
  const [fundamental] = wavenumbersUsed(side, box);
  const amplitudes = Float64Array.from({ length: amplitudeCount(side) }, (_, squared) =>
    squared === 0 ? 0 : Math.sqrt(spectrum(fundamental * Math.sqrt(squared)) / box ** 3),
  );
  device.launch(drawModes, density.modeCount, {
    side,
    waves,
    random: { seed, step: 0, purpose: PURPOSE.densityModes },
    isFixed: Number(fixedAmplitudes),
    sign: invertPhases ? -1 : 1,
    amplitudes: device.array('f64', amplitudes.length).write(amplitudes),
    modes: density.values,
  });
}

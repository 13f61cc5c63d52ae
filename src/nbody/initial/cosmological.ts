/** Initial conditions in a periodic box, in Mpc/h, km/s and 1e10 Msun/h. */
import type { MemoryNeed } from '../../compute/description.js';
import type { Device } from '../../compute/device.js';
import { FourierGrid, fourierGridBytes, Slabs } from '../../compute/fft.js';
import { ELEMENT_BYTES } from '../../compute/program.js';
import { Background } from '../cosmology/background.js';
import { CRITICAL_DENSITY, scaleFactorAt } from '../cosmology/units.js';
import { allocateParticles, type Particles } from '../particles.js';
import { amplitudeCount, drawDensity, type Realisation } from './density-modes.js';
import { perturbLattice } from './lagrangian.js';

/** Its errors are parts in 1e7 of the displacements, which are added to the sites in double. */
const GRID_PRECISION = 'single';

/** `spectrum` is the linear one at z = 0. */
export interface CosmologicalStart extends Realisation {
  /** At least 2, with no prime factor above 5. */
  perSide: number;
  redshift: number;
  omegaM: number;
  omegaLambda: number;
  order: 1 | 2;
}

/** Beside the particles, and only while they are made. */
export function cosmologicalBytes(perSide: number, order: 1 | 2 = 2, ranks = 1): MemoryNeed {
  const grid = fourierGridBytes(perSide, GRID_PRECISION, ranks);
  const { planesEach, planeLength } = new Slabs(perSide, ranks);
  const homePlanes = ranks > 1 ? (planesEach + 1) * planeLength * ELEMENT_BYTES.f32 : 0;
  const amplitudes = amplitudeCount(perSide) * ELEMENT_BYTES.f64;
  return { totalBytes: (order + 1) * grid + homePlanes + amplitudes, largestBufferBytes: grid };
}

export async function cosmologicalParticles(device: Device, start: CosmologicalStart): Promise<Particles> {
  const { perSide, box, redshift, omegaM, order } = start;
  const particleMass = omegaM * CRITICAL_DENSITY * (box / perSide) ** 3;
  const particles = allocateParticles(device, perSide ** 3, particleMass);
  const perturbation = {
    box,
    background: new Background(start),
    scaleFactor: scaleFactorAt(redshift),
    order,
  };

  await device.scope(async () => {
    const density = new FourierGrid(device, perSide, GRID_PRECISION);
    drawDensity(device, density, start);
    await perturbLattice(device, particles, density, perturbation);
    await device.synchronize();
  });
  return particles;
}

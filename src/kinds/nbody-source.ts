/** Where the particles of `nbody.evolve` come from. Generated ones describe themselves as a file would. */
import type { MemoryNeed } from '../compute/description.js';
import { isFourierSize } from '../compute/fft.js';
import { Communicator } from '../compute/ranks/communicator.js';
import { blaming, type Problem } from '../io/input-error.js';
import { linearSpectrum } from '../nbody/cosmology/linear-spectrum.js';
import { GADGET_UNITS, GRAVITATIONAL_CONSTANT } from '../nbody/cosmology/units.js';
import { countsByType } from '../nbody/formats/batch.js';
import { readPowerTable } from '../nbody/formats/power-table.js';
import type { SnapshotHeader } from '../nbody/formats/snapshot.js';
import { cosmologicalBytes, cosmologicalParticles } from '../nbody/initial/cosmological.js';
import { wavenumbersUsed } from '../nbody/initial/density-modes.js';
import { plummerSphere } from '../nbody/initial/plummer.js';
import { type Particles, totalIn } from '../nbody/particles.js';
import type { Population } from '../nbody/transfer.js';
import { withInput } from './inputs.js';
import type { FileReference, Inputs } from './kind.js';
import { type CosmologicalSpec, type EvolveSpec, isFromFiles } from './nbody-evolve-spec.js';
import { openParticleFiles, type ParticleInput } from './nbody-input.js';
import { particleFilesOf, PARTICLES_FIELD } from './nbody-schema.js';

const COSMOLOGICAL_FIELD = `${PARTICLES_FIELD}.cosmological`;
const SPECTRUM_FIELD = `${COSMOLOGICAL_FIELD}.spectrum`;
const HALO_TYPE = 1;

export interface Source extends Omit<ParticleInput, 'format'> {
  format: ParticleInput['format'] | 'plummer' | 'cosmological';
  /** What making the particles takes beside them, on one of so many ranks. */
  scratch?(ranks: number): MemoryNeed;
  /** Of the spectrum that they were drawn from. */
  sigma8?: number | undefined;
}

function generatedHeader(count: number, rest: Partial<SnapshotHeader>): SnapshotHeader {
  const counts = countsByType((type) => (type === HALO_TYPE ? count : 0));
  return { counts, cosmology: {}, velocityExponent: 0, hasSoftenings: false, ...rest };
}

/** Generated particles all have the unit of mass. */
function populationOf(particles: Particles, { counts }: SnapshotHeader): Population {
  const masses = counts.map((count) => count * particles.massUnit);
  return { particles, counts, masses, totalMass: totalIn(particles) * particles.massUnit };
}

async function cosmologicalSource(
  spec: EvolveSpec,
  wanted: CosmologicalSpec,
  inputs: Inputs,
  seed: number,
  ranks: Communicator,
): Promise<Source> {
  const { perSide, redshift } = wanted;
  const box = spec.box ?? NaN;
  const cosmology = { omegaM: NaN, omegaLambda: NaN, ...spec.cosmology };
  const source =
    typeof wanted.spectrum === 'string'
      ? wanted.spectrum
      : {
          table: await ranks.lead(() => withInput(inputs, SPECTRUM_FIELD, readPowerTable)),
          redshift: wanted.spectrum.redshift,
        };
  const { spectrum, sigma8 } = await blaming(
    typeof source === 'string' ? 'spec.cosmology' : SPECTRUM_FIELD,
    () => Promise.resolve(linearSpectrum({ cosmology, source, wavenumbers: wavenumbersUsed(perSide, box) })),
  );

  const order = wanted.method === '2lpt' ? 2 : 1;
  const header = generatedHeader(perSide ** 3, {
    redshift,
    G: GRAVITATIONAL_CONSTANT,
    units: GADGET_UNITS.Mpc,
  });
  const start = { ...wanted, ...cosmology, box, spectrum, order, seed } as const;
  return {
    format: 'cosmological',
    header,
    warnings: [],
    sigma8,
    scratch: (count) => cosmologicalBytes(perSide, order, count),
    load: async (device) => populationOf(await cosmologicalParticles(device, start), header),
  };
}

export function openSource(
  spec: EvolveSpec,
  inputs: Inputs,
  seed: number,
  ranks = new Communicator(),
): Promise<Source> {
  const { particles } = spec;
  if (isFromFiles(particles)) return openParticleFiles(particles, inputs, ranks);
  if ('cosmological' in particles)
    return cosmologicalSource(spec, particles.cosmological, inputs, seed, ranks);

  const { count } = particles.plummer;
  const header = generatedHeader(count, { G: 1 });
  return Promise.resolve({
    format: 'plummer',
    header,
    warnings: [],
    load: async (device) => populationOf(await plummerSphere(device, { count, seed }), header),
  });
}

export function sourceFiles({ particles }: EvolveSpec): Map<string, FileReference> {
  if (isFromFiles(particles)) return particleFilesOf(particles);
  const spectrum = 'cosmological' in particles ? particles.cosmological.spectrum : undefined;
  return new Map(typeof spectrum === 'object' ? [[SPECTRUM_FIELD, spectrum]] : []);
}

export function checkFourierSize(field: string, size: number | undefined): Problem[] {
  if (size === undefined || isFourierSize(size)) return [];
  const nearest = (direction: number) => {
    let candidate = size + direction;
    while (!isFourierSize(candidate)) candidate += direction;
    return candidate;
  };
  return [
    {
      field,
      message: `may have no prime factor above 5: the nearest such are ${nearest(-1)} and ${nearest(1)}`,
    },
  ];
}

const COSMOLOGICAL_KEYS = ['cosmology', 'initialRedshift', 'finalRedshift', 'outputRedshifts'] as const;

export function cosmologicalKeysIn(spec: EvolveSpec): string[] {
  return COSMOLOGICAL_KEYS.filter((key) => spec[key] !== undefined);
}

export function checkSource(spec: EvolveSpec): Problem[] {
  const { particles } = spec;
  if (isFromFiles(particles)) return [];
  if ('plummer' in particles) {
    const misplaced = [...cosmologicalKeysIn(spec), ...(spec.box === undefined ? [] : ['box'])];
    return misplaced.map((key) => ({
      field: `spec.${key}`,
      message: 'is not for Plummer’s sphere, which is isolated',
    }));
  }
  const problems = checkFourierSize(`${COSMOLOGICAL_FIELD}.perSide`, particles.cosmological.perSide);
  const complain = (key: string, message: string) => problems.push({ field: `spec.${key}`, message });
  if (spec.box === undefined) complain('box', 'is required for cosmological initial conditions, in Mpc/h');
  if (spec.initialRedshift !== undefined)
    complain('initialRedshift', 'is only for a file: give particles.cosmological.redshift');
  if (spec.gravity.G !== undefined && Math.abs(spec.gravity.G / GRAVITATIONAL_CONSTANT - 1) > 0.01)
    complain(
      'gravity.G',
      `must be ${GRAVITATIONAL_CONSTANT} or absent, as generated particles are in Mpc/h, km/s and 1e10 Msun/h`,
    );
  return problems;
}

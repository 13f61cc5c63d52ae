/** The particle files of a job. */
import type { Device } from '../compute/device.js';
import { Communicator } from '../compute/ranks/communicator.js';
import { blaming } from '../io/input-error.js';
import { scaleFactorAt } from '../nbody/cosmology/units.js';
import { openSnapshot } from '../nbody/formats/open-snapshot.js';
import type { Snapshot } from '../nbody/formats/snapshot.js';
import { type Population, upload } from '../nbody/transfer.js';
import { withInput } from './inputs.js';
import type { Inputs } from './kind.js';
import { type ParticleFiles, particleFilesOf, PARTICLES_FIELD } from './nbody-schema.js';

const fieldOf = (files: ParticleFiles) =>
  Array.isArray(files) ? PARTICLES_FIELD : `${PARTICLES_FIELD}.file`;

export interface ParticleInput extends Pick<Snapshot, 'format' | 'header' | 'warnings'> {
  /** In an expanding box at `redshift`, velocities become a² dx/dt. */
  load(
    device: Device,
    space: { box?: number | undefined; redshift?: number | undefined },
  ): Promise<Population>;
}

async function openFiles(files: ParticleFiles, inputs: Inputs): Promise<Snapshot> {
  const sources = [];
  for (const field of particleFilesOf(files).keys()) {
    sources.push(await withInput(inputs, field, (source) => Promise.resolve(source)));
  }
  return blaming(fieldOf(files), openSnapshot.bind(undefined, sources));
}

/** Only the first of the `ranks` opens them. */
export async function openParticleFiles(
  files: ParticleFiles,
  inputs: Inputs,
  ranks = new Communicator(),
): Promise<ParticleInput> {
  let opened: Snapshot | undefined;
  const { format, header, warnings } = await ranks.lead(async () => {
    opened = await openFiles(files, inputs);
    return { format: opened.format, header: opened.header, warnings: opened.warnings };
  });
  const snapshot = { header, batches: () => (opened as Snapshot).batches() };
  return {
    format,
    header,
    warnings,
    load(device, { box, redshift = 0 }) {
      const velocityFactor = scaleFactorAt(redshift) ** (1 + header.velocityExponent);
      return device.phase('input', () =>
        blaming(fieldOf(files), () => upload(device, snapshot, { box, velocityFactor })),
      );
    },
  };
}

/** Particle files of every format, recognised by their content. */
import { type ByteSource, oncePerSource } from '../../io/byte-source.js';
import { refuseCompressed } from '../../io/compressed.js';
import { InputError } from '../../io/input-error.js';
import { openGadgetBinary } from './gadget-binary.js';
import { framingOf } from './gadget-records.js';
import { openHdf5Snapshot } from './hdf5-snapshot.js';
import { isHdf5 } from './hdf5/signature.js';
import { joinParts, type Part } from './parts.js';
import type { Snapshot } from './snapshot.js';
import { tableStartOf } from './table/layout.js';
import { openTable } from './table/table.js';
import { openTipsy, tipsyHeaderOf } from './tipsy.js';

export const PARTICLE_FORMATS = 'a particle file (GADGET, GADGET or SWIFT HDF5, Tipsy, or a table)';

async function openerOf(source: ByteSource): Promise<(() => Promise<Part>) | undefined> {
  if (await isHdf5(source)) return () => openHdf5Snapshot(source);
  const framing = await framingOf(source);
  if (framing) return () => openGadgetBinary(source, framing);
  const tipsyHeader = await tipsyHeaderOf(source);
  if (tipsyHeader) return () => openTipsy(source, tipsyHeader);
  const tableStart = await tableStartOf(source);
  return tableStart && (() => openTable(source, tableStart));
}

/** By its start, so also where the rest is corrupt. */
export async function isParticleFile(source: ByteSource): Promise<boolean> {
  try {
    return (await openerOf(source)) !== undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return false;
  }
}

/** One file by itself, even if it is only a part of a snapshot. */
export const openPart = oncePerSource(async (source): Promise<Part> => {
  if (source.size === 0) throw new InputError(`${source.name} is empty`);
  const open = await openerOf(source);
  if (open) return open();
  await refuseCompressed(source);
  throw new InputError(`${source.name} is in no known format: it is not ${PARTICLE_FORMATS}`);
});

/** Reads only the headers, except of a table. There is nothing to close. */
export async function openSnapshot(sources: readonly ByteSource[]): Promise<Snapshot> {
  const parts = [];
  for (const source of sources) parts.push(await openPart(source));
  return joinParts(parts);
}

/** Recognises an input file of any kind, verifies it, and says what is in it. */
import type { ByteSource } from '../io/byte-source.js';
import { describeExtents, type Extents } from '../lattice/extents.js';
import { openConfiguration } from '../lattice/formats/read.js';
import type { JsonObject } from './kind.js';

/** What a file may leave unsaid. */
export interface Hints {
  lattice?: Extents | undefined;
}

/** The same facts twice, so that whatever shows them need not know the kind of file. */
export interface Inspection {
  /** For programs. `content` says which other keys there are. */
  facts: JsonObject & { content: string; format: string };
  /** For people. */
  lines: [label: string, text: string][];
}

const FORMAT_NAMES = { nersc: 'NERSC', ildg: 'ILDG', scidac: 'SciDAC', milc: 'MILC', openqcd: 'openQCD' };

/** Reads the whole file, and throws an InputError if it is unknown or corrupt. */
export async function inspectFile(source: ByteSource, hints: Hints = {}): Promise<Inspection> {
  const configuration = await openConfiguration(source, hints.lattice);
  const { format, lattice, precision, byteOrder, rows, checksum } = configuration;
  const { plaquette, linkTrace } = await configuration.verify();
  return {
    facts: {
      content: 'configuration',
      format,
      bytes: source.size,
      lattice,
      precision,
      byteOrder,
      rows,
      checksum: checksum ?? null,
      checksumVerified: checksum !== undefined,
      plaquette,
      linkTrace,
    },
    lines: [
      ['Format', `${FORMAT_NAMES[format]} gauge configuration`],
      ['Lattice', describeExtents(lattice)],
      ['Links', `${precision} precision, ${byteOrder}-endian, ${rows} rows stored`],
      ['Checksum', checksum ? `${checksum} (verified)` : 'none in the file'],
      ['Plaquette', plaquette.toFixed(12)],
      ['Link trace', linkTrace.toFixed(12)],
    ],
  };
}

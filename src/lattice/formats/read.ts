/** Recognises a configuration by its content. */
import type { ByteSource } from '../../io/byte-source.js';
import { refuseCompressed } from '../../io/compressed.js';
import { type Extents, volumeOf } from '../extents.js';
import { RunningAverages } from './averages.js';
import { checkedSlices } from './checked-slices.js';
import { hexadecimal } from './checksums.js';
import type { Configuration } from './configuration.js';
import { ildgReader } from './ildg.js';
import { type Layout, type Reader, refusal } from './layout.js';
import { milcReader } from './milc.js';
import { nerscReader } from './nersc.js';
import { openQcdReader } from './openqcd.js';

const READERS = [nerscReader, ildgReader, milcReader, openQcdReader];
const HEAD_BYTES = 256;

export const CONFIGURATION_FORMATS = 'a NERSC, ILDG, SciDAC, MILC or openQCD configuration';

/** Reads the headers, and refuses a file that they or its size show to be unusable. */
export async function openConfiguration(source: ByteSource, lattice?: Extents): Promise<Configuration> {
  const reader = (await readerFor(source)) ?? (await refuseUnknown(source));
  const layout = await reader.layout(source, lattice);
  return {
    format: layout.format,
    lattice: layout.lattice,
    precision: layout.precision,
    byteOrder: layout.byteOrder,
    rows: layout.rows,
    checksum: layout.checksum && hexadecimal(...layout.checksum.stated),
    slices: () =>
      checkedSlices(source, layout, needsAverages(layout) ? new RunningAverages(layout.lattice) : undefined),
    async verify() {
      const averages = new RunningAverages(layout.lattice);
      const slices = checkedSlices(source, layout, averages);
      while (!(await slices.next()).done);
      return averages.result();
    },
  };
}

export async function isConfiguration(source: ByteSource): Promise<boolean> {
  return (await readerFor(source)) !== undefined;
}

async function readerFor(source: ByteSource): Promise<Reader | undefined> {
  const head = await source.read(0, HEAD_BYTES);
  return head.length >= 4 ? READERS.find((candidate) => candidate.recognises(head)) : undefined;
}

async function refuseUnknown(source: ByteSource): Promise<never> {
  if (source.size === 0) throw refusal(source, 'is empty');
  await refuseCompressed(source);
  throw refusal(source, `is in no known format: it is not ${CONFIGURATION_FORMATS}`);
}

/** Up to here the plaquette takes the host a fraction of a second. */
const SMALL_VOLUME = 16 ** 4;

/** The plaquette costs more than all the rest of reading, so a large file with a checksum goes without. */
function needsAverages({ stated, checksum, lattice }: Layout): boolean {
  if (!stated?.plaquette && !stated?.linkTrace) return false;
  return !checksum || volumeOf(lattice) <= SMALL_VOLUME;
}

/** Recognises a configuration by its content. */
import type { ByteSource } from '../../io/byte-source.js';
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

/** What people are likely to have wrapped a configuration in, by its first bytes. */
const COMPRESSORS = { gzip: '1f8b', bzip2: '425a68', xz: 'fd377a585a', zstd: '28b52ffd', zip: '504b0304' };

/** Reads the headers, and refuses a file that they or its size show to be unusable. */
export async function openConfiguration(source: ByteSource, lattice?: Extents): Promise<Configuration> {
  const reader = readerFor(source, await source.read(0, HEAD_BYTES));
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

function readerFor(source: ByteSource, head: Uint8Array): Reader {
  if (head.length === 0) throw refusal(source, 'is empty');
  const reader = head.length >= 4 && READERS.find((candidate) => candidate.recognises(head));
  if (reader) return reader;

  const start = Buffer.from(head).toString('hex');
  const [compressor] = Object.entries(COMPRESSORS).find(([, magic]) => start.startsWith(magic)) ?? [];
  if (compressor) throw refusal(source, `is compressed with ${compressor}: unpack it first`);
  throw refusal(
    source,
    'is in no known format: it is not a NERSC, ILDG, SciDAC, MILC or openQCD configuration',
  );
}

/** Up to here the plaquette takes the host a fraction of a second. */
const SMALL_VOLUME = 16 ** 4;

/** The plaquette costs more than all the rest of reading, so a large file with a checksum goes without. */
function needsAverages({ stated, checksum, lattice }: Layout): boolean {
  if (!stated?.plaquette && !stated?.linkTrace) return false;
  return !checksum || volumeOf(lattice) <= SMALL_VOLUME;
}

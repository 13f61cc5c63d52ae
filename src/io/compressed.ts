import type { ByteSource } from './byte-source.js';
import { InputError } from './input-error.js';

/** What people are likely to have wrapped a file in, by its first bytes. */
const COMPRESSORS = { gzip: '1f8b', bzip2: '425a68', xz: 'fd377a585a', zstd: '28b52ffd', zip: '504b0304' };

/** For a file that could not be recognised: throws if that is because it is compressed. */
export async function refuseCompressed(source: ByteSource): Promise<void> {
  const start = Buffer.from(await source.read(0, 8)).toString('hex');
  const [compressor] = Object.entries(COMPRESSORS).find(([, magic]) => start.startsWith(magic)) ?? [];
  if (compressor) throw new InputError(`${source.name} is compressed with ${compressor}: unpack it first`);
}

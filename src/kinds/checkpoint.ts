/**
 * The envelope of a checkpoint, the same for every kind:
 * "ERGODIC\n", the header's length as a little-endian u32, the header as JSON, then the simulation's fields.
 */
import type { PhaseTiming } from '../compute/description.js';
import { type ByteSource, tailOf } from '../io/byte-source.js';
import type { JsonObject, SavedState, Simulation } from './kind.js';

const MAGIC = Buffer.from('ERGODIC\n');
const PREFIX_BYTES = MAGIC.length + 4;
export const FORMAT_VERSION = 1;

export class NewerFormatError extends Error {
  override readonly name = 'NewerFormatError';
}

export interface CheckpointHeader {
  kind: string;
  /** The last step that the state includes. */
  step: number;
  /** Totals up to that step, over all attempts. */
  timings: PhaseTiming[];
}

type StoredHeader = CheckpointHeader & { version: number; values: JsonObject };

export async function* encodeCheckpoint(
  header: CheckpointHeader,
  { values, bytes }: ReturnType<Simulation['save']>,
): AsyncGenerator<Uint8Array> {
  const json = Buffer.from(JSON.stringify({ version: FORMAT_VERSION, ...header, values }));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(json.length);
  yield Buffer.concat([MAGIC, length, json]);
  yield* bytes;
}

async function storedHeader(source: ByteSource, length: number): Promise<StoredHeader> {
  const damaged = new Error(`${source.name} is not a checkpoint: its header is damaged`);
  if (PREFIX_BYTES + length > source.size) throw damaged;
  const json = Buffer.from(await source.read(PREFIX_BYTES, length)).toString();
  let header;
  try {
    header = JSON.parse(json) as StoredHeader | null;
  } catch {
    throw damaged;
  }
  if (!header || !Number.isInteger(header.version)) throw damaged;
  return header;
}

export async function decodeCheckpoint(
  source: ByteSource,
): Promise<CheckpointHeader & { state: SavedState<ByteSource> }> {
  const prefix = Buffer.from(await source.read(0, PREFIX_BYTES));
  if (prefix.length < PREFIX_BYTES || !prefix.subarray(0, MAGIC.length).equals(MAGIC)) {
    throw new Error(`${source.name} is not a checkpoint`);
  }
  const length = prefix.readUInt32LE(MAGIC.length);
  const { version, values, ...header } = await storedHeader(source, length);
  if (version !== FORMAT_VERSION) {
    throw new NewerFormatError(`${source.name} has format ${version}, which needs a newer Ergodic`);
  }
  return { ...header, state: { values, bytes: tailOf(source, PREFIX_BYTES + length) } };
}

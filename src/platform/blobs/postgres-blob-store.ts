/** Blobs as chunk rows, so that a runner needs nothing but the database. */
import pg from 'pg';
import { messageOf } from '../../io/message-of.js';
import { copyOut } from '../store/copy.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import { type BlobStore, StorageError } from './blob-store.js';
import { type Part, sendInParts } from './chunks.js';

/** Part of the stored format: every chunk but a blob's last has this size. */
const CHUNK_BYTES = 2 ** 20;
const CHUNKS_AT_ONCE = 2;
/** The driver gathers a longer row in ever larger new buffers, which costs more than all the rest of a download. */
const SLICE_BYTES = 2 ** 15;
const DISK_FULL = '53100';

/** Binary COPY starts with this much, and each row with a count of fields. Each field starts with its length. */
const COPY_HEADER_BYTES = 19;
const START_AT = 2 + 4;
const DATA_AT = START_AT + 4 + 4;

/** Only the last chunk waits for the disk, which takes the others there too, unless the server crashed between. */
async function writeChunk(pool: pg.Pool, id: string, { index, bytes, isLast }: Part): Promise<void> {
  if (bytes.length === 0) return;
  const insert = Prisma.sql`INSERT INTO blob_chunks (blob_id, position, data) VALUES (${id}, ${index}, ${bytes})`;
  const withoutWaiting = Prisma.sql`${insert} RETURNING set_config('synchronous_commit', 'off', true)`;
  await execute({ pool }, isLast ? insert : withoutWaiting);
  if (!isLast || index === 0) return;
  const { rows } = await pool.query<{ count: string }>(
    'SELECT count(*) FROM blob_chunks WHERE blob_id = $1',
    [id],
  );
  if (Number(rows[0]?.count) !== index + 1) {
    throw new StorageError(
      'unreachable',
      'the database restarted while a file was written, and lost part of it',
    );
  }
}

/**
 * A row for each slice: where in the range it starts, and its bytes. A query's result would come as hexadecimal
 * text, and COPY takes no parameters.
 */
function rangeStatement(id: string, offset: number, end: number): string {
  return `COPY (
    SELECT (start - ${offset})::int, (
      SELECT substring(data FROM (start % ${CHUNK_BYTES} + 1)::int FOR (stop - start)::int) FROM blob_chunks
      WHERE blob_id = ${pg.escapeLiteral(id)} AND position = (start / ${CHUNK_BYTES})::int)
    FROM (
      SELECT greatest(edge, ${offset}) AS start, least(edge + ${SLICE_BYTES}, ${end}) AS stop
      FROM generate_series(${offset - (offset % SLICE_BYTES)}::bigint, ${end - 1}, ${SLICE_BYTES}) AS edge
    ) AS slices
  ) TO STDOUT (FORMAT binary)`;
}

async function readRange(pool: pg.Pool, id: string, offset: number, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  if (length === 0) return bytes;
  let filled = 0;
  let skipped = COPY_HEADER_BYTES;

  function takeRow(message: Buffer): void {
    const row = message.subarray(skipped);
    skipped = 0;
    if (row.length < DATA_AT) return;
    if (row.readInt32BE(START_AT) !== filled) return;
    bytes.set(row.subarray(DATA_AT), filled);
    filled += row.length - DATA_AT;
  }

  const client = await pool.connect();
  try {
    await copyOut(client, rangeStatement(id, offset, offset + length), takeRow);
  } catch (error) {
    client.release(true);
    throw error;
  }
  client.release();
  return bytes.subarray(0, filled);
}

function explained(error: unknown): never {
  if (!(error instanceof pg.DatabaseError && error.code === DISK_FULL)) throw error;
  throw new StorageError('full', `the database's disk is full: ${messageOf(error)}`, { cause: error });
}

export function postgresBlobStore(pool: pg.Pool): BlobStore {
  return {
    write: (id, content) =>
      sendInParts(content, {
        sizeOf: () => CHUNK_BYTES,
        atOnce: CHUNKS_AT_ONCE,
        send: (part) => writeChunk(pool, id, part).catch(explained),
      }),
    read: (id, offset, length) => readRange(pool, id, offset, length),
    async remove(id) {
      await pool.query('DELETE FROM blob_chunks WHERE blob_id = $1', [id]);
    },
  };
}

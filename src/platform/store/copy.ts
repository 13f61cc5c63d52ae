/** PostgreSQL's COPY, which moves rows as bytes. The driver passes its messages on to the query that is running. */
import { Readable } from 'node:stream';
import pg from 'pg';

const BATCH_BYTES = 2 ** 18;

/** The part of the driver's connection that its types leave out. */
interface CopyConnection {
  sendCopyFromChunk(chunk: Uint8Array): void;
  endCopyFrom(): void;
  sendCopyFail(message: string): void;
}

function submit(client: pg.ClientBase, sql: string, handlers: object): Promise<number> {
  return new Promise((resolve, reject) => {
    const query = new pg.Query(sql, (error, result) => {
      if (error) reject(error);
      else resolve((result as { rowCount: number }).rowCount);
    });
    client.query(Object.assign(query, handlers));
  });
}

/** Runs `COPY … TO STDOUT`, and gives the count of rows. Each row's bytes last only until `onRow` returns. */
export function copyOut(client: pg.ClientBase, sql: string, onRow: (row: Buffer) => void): Promise<number> {
  return submit(client, sql, { handleCopyData: ({ chunk }: { chunk: Buffer }) => onRow(chunk) });
}

/** Runs `COPY … FROM STDIN`, and gives the count of rows. */
export function copyIn(client: pg.Client, sql: string, content: AsyncIterable<Uint8Array>): Promise<number> {
  const socket = client.connection.stream;
  async function send(connection: CopyConnection): Promise<void> {
    for await (const chunk of content) {
      connection.sendCopyFromChunk(chunk);
      // Unlike the event `drain`, this is also called if the connection breaks.
      if (socket.writableNeedDrain) await new Promise((resolve) => socket.write('', resolve));
    }
    connection.endCopyFrom();
  }
  return submit(client, sql, {
    handleCopyInResponse(connection: CopyConnection) {
      send(connection).catch((error: unknown) => connection.sendCopyFail(String(error)));
    },
  });
}

/** Runs `COPY … TO STDOUT` no faster than `take` reads it. After a failure, the connection is of no more use. */
export async function streamOut<T>(
  client: pg.Client,
  sql: string,
  take: (rows: Readable) => Promise<T>,
): Promise<{ rows: number; taken: T }> {
  const socket = client.connection.stream;
  const stream = new Readable({ read: () => void socket.resume() });
  let batch = Buffer.allocUnsafe(BATCH_BYTES);
  let filled = 0;

  function onRow(row: Buffer): void {
    if (filled + row.length > batch.length) {
      if (filled > 0 && !stream.push(batch.subarray(0, filled))) socket.pause();
      batch = Buffer.allocUnsafe(Math.max(BATCH_BYTES, row.length));
      filled = 0;
    }
    filled += row.copy(batch, filled);
  }

  async function produce(): Promise<number> {
    try {
      const rows = await copyOut(client, sql, onRow);
      stream.push(batch.subarray(0, filled));
      stream.push(null);
      return rows;
    } catch (error) {
      stream.destroy(error as Error);
      throw error;
    } finally {
      socket.resume();
    }
  }

  // The failure is told through `produce`, also where `take` has not begun to listen.
  stream.on('error', () => undefined);
  const [rows, taken] = await Promise.all([produce(), take(stream)]);
  return { rows, taken };
}

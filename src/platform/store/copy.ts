/** PostgreSQL's COPY, which moves rows as bytes. The driver passes its messages on to the query that is running. */
import pg from 'pg';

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

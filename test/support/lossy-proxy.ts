/** A way to the test's database that loses chosen answers, as a connection does that breaks just after a commit. */
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** The server's ReadyForQuery, outside a transaction. */
const COMMITTED = Buffer.from('Z\0\0\0\x05I');

/** The first statement that contains each of the `texts` is carried out, and its connection then broken. */
export async function lossyProxy(databaseUrl: string, texts: string[]) {
  const url = new URL(databaseUrl);
  const { hostname, port } = url;
  const unmet = new Set(texts);
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: hostname, port: Number(port), noDelay: true });
    let isDoomed = false;
    client.on('data', (data) => {
      for (const text of unmet) if (data.includes(text)) isDoomed = unmet.delete(text);
      server.write(data);
    });
    server.on('data', (data) => {
      if (!isDoomed) client.write(data);
      else if (data.includes(COMMITTED)) server.destroy();
    });
    client.on('error', () => undefined).on('close', () => server.destroy());
    server.on('error', () => undefined).on('close', () => client.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  url.port = `${(proxy.address() as AddressInfo).port}`;
  return { url: url.href, unmet };
}

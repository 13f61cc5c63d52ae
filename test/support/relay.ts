/** A TCP relay in front of one of a test's own servers, which can play its outage. */
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

export async function relayTo(serverUrl: string) {
  const { hostname, port } = new URL(serverUrl);
  const sockets = new Set<Socket>();
  let state: 'up' | 'down' | 'frozen' = 'up';

  function forward(from: Socket, to: Socket) {
    sockets.add(from);
    from.on('data', (data) => to.write(data)).on('error', () => undefined);
    from.on('close', () => sockets.delete(from) && to.destroy());
    if (state === 'frozen') from.pause();
  }
  const relay = createServer((client) => {
    if (state === 'down') return void client.resetAndDestroy();
    const server = connect(Number(port), hostname);
    forward(client, server);
    forward(server, client);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');

  function become(next: typeof state) {
    state = next;
    for (const socket of sockets) socket[{ up: 'resume', down: 'destroy', frozen: 'pause' }[next]]();
  }
  onTestFinished(() => {
    become('down');
    relay.close();
  });
  return { url: serverUrl.replace(`:${port}`, `:${(relay.address() as AddressInfo).port}`), become };
}

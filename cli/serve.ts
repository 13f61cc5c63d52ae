import { once } from 'node:events';
import type { Command } from 'commander';
import { messageOf } from '../src/io/message-of.js';
import { VERSION } from '../src/version.js';
import { connectionsFromEnvironment } from './daemon.js';
import { wholeNumber } from './options.js';
import { print } from './output/terminal.js';
import { DEFAULT_PORT } from './service/local.js';
import { stopSignal } from './signals.js';

interface ServeOptions {
  host: string;
  port: number;
}

async function serve({ host, port }: ServeOptions): Promise<void> {
  const signal = stopSignal();
  const stopped = once(signal, 'abort');
  const settings = { ...connectionsFromEnvironment(), adminToken: process.env.ERGODIC_TOKEN || undefined };
  const { createLog } = await import('../src/platform/log.js');
  const { startApi } = await import('../api/server.js');
  const log = createLog();
  const api = await startApi({ ...settings, host, port, log });
  log.info(
    { url: api.url, version: VERSION, queue: settings.redisUrl ? 'redis' : 'postgres', files: api.files },
    'API started',
  );
  print(`The API is listening at ${api.url}`);
  await stopped;
  await api.close();
  log.info({ reason: messageOf(signal.reason) }, 'API stopped');
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('run the API alone, with DATABASE_URL, ERGODIC_TOKEN and optionally REDIS_URL')
    .option('--port <n>', 'the port to listen on; 0 takes a free one', wholeNumber(0, 65535), DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .action(serve);
}

import type { Command } from 'commander';
import { connectionsFromEnvironment, runUntilStopped } from './daemon.js';
import { wholeNumber } from './options.js';
import { print } from './output/terminal.js';
import { DEFAULT_PORT } from './service/local.js';

interface ServeOptions {
  host: string;
  port: number;
}

async function serve({ host, port }: ServeOptions) {
  const settings = { ...connectionsFromEnvironment(), adminToken: process.env.ERGODIC_TOKEN || undefined };
  const { startApi } = await import('../api/server.js');
  const api = await startApi({ ...settings, host, port });
  print(`The API is listening at ${api.url}`);
  return api;
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('run the API alone, with DATABASE_URL, ERGODIC_TOKEN and optionally REDIS_URL')
    .option('--port <n>', 'the port to listen on; 0 takes a free one', wholeNumber(0, 65535), DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .action((options: ServeOptions) => runUntilStopped(() => serve(options)));
}

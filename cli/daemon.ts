/** What `serve` and `runner` share. */
import { once } from 'node:events';
import { InputError } from '../src/io/input-error.js';
import { stopSignal } from './signals.js';

export function connectionsFromEnvironment(): { databaseUrl: string; redisUrl: string | undefined } {
  const { DATABASE_URL: databaseUrl, REDIS_URL: redisUrl } = process.env;
  if (databaseUrl) return { databaseUrl, redisUrl: redisUrl || undefined };
  throw new InputError(
    'DATABASE_URL is not set. Set it to postgresql://USER:PASSWORD@HOST:PORT/DATABASE, ' +
      'or use `ergodic up`, which brings its own database',
  );
}

export async function runUntilStopped(start: () => Promise<{ close(): Promise<void> }>): Promise<void> {
  const signal = stopSignal();
  const stopped = once(signal, 'abort');
  const service = await start().catch((error: unknown) => {
    // Ctrl-C also reaches a child that is still starting, and ends it.
    if (!signal.aborted) throw error;
  });
  await stopped;
  await service?.close();
}

/** What `serve` and `runner` share. */
import { InputError } from '../src/io/input-error.js';

export function connectionsFromEnvironment(): { databaseUrl: string; redisUrl: string | undefined } {
  const { DATABASE_URL: databaseUrl, REDIS_URL: redisUrl } = process.env;
  if (databaseUrl) return { databaseUrl, redisUrl: redisUrl || undefined };
  throw new InputError(
    'DATABASE_URL is not set. Set it to postgresql://USER:PASSWORD@HOST:PORT/DATABASE, ' +
      'or use `ergodic up`, which brings its own database',
  );
}

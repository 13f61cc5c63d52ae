import { InputError } from '../src/io/input-error.js';
import { startHousekeeping } from '../src/platform/blobs/housekeeping.js';
import { openPlatform, type Platform, type PlatformOptions } from '../src/platform/platform.js';
import { startReconciler } from '../src/platform/reconciler.js';
import { connectedClasses } from '../src/platform/runners.js';
import { keepSecret } from '../src/platform/secrets.js';
import { installAdminToken } from '../src/platform/tokens.js';
import { buildApp } from './app.js';

/** How long requests in progress may take to end, once the server is closing. */
const CLOSING_GRACE_MS = 5000;
/** Connections that may wait to be accepted. With Node's 511, some of a burst are reset. */
const BACKLOG = 4096;

export interface ApiOptions extends PlatformOptions {
  /** Loopback by default. */
  host?: string | undefined;
  /** 0 takes a free one. */
  port: number;
  adminToken?: string | undefined;
}

export interface Api {
  url: string;
  /** Where new files go. */
  files: string;
  close(): Promise<void>;
}

/** Migrates the database, listens, and runs the reconciler. */
export async function startApi(options: ApiOptions): Promise<Api> {
  const platform = await openPlatform(options);
  try {
    return await serve(platform, options);
  } catch (error) {
    await platform.close();
    throw error;
  }
}

function badAddress(error: unknown, host: string, port: number): InputError {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'EADDRINUSE') return new InputError(`port ${port} is in use. Choose another with --port`);
  return new InputError(
    `cannot listen on ${host}, port ${port} (${code ?? message}). Choose another --host or --port`,
  );
}

/** A forgotten or mistyped ERGODIC_FILES switches the store too, so a switch is never silent. */
async function establishStore({ blobs, log }: Platform): Promise<string> {
  const { location, switchedFrom } = await blobs.establish();
  if (switchedFrom !== undefined)
    log.warn(
      { from: switchedFrom, to: location },
      'new files go to another store, as ERGODIC_FILES has changed',
    );
  return location;
}

async function serve(platform: Platform, { host = '127.0.0.1', port, adminToken }: ApiOptions): Promise<Api> {
  keepSecret(adminToken);
  await installAdminToken(platform, adminToken);
  await platform.blobs.prepareOwn();
  const app = await buildApp(platform);
  const url = await app.listen({ host, port, backlog: BACKLOG }).catch((error: unknown) => {
    throw badAddress(error, host, port);
  });
  const files = await establishStore(platform).catch(async (error: unknown) => {
    await app.close();
    throw error;
  });
  const housekeeping = startHousekeeping(platform);
  const reconciler = startReconciler(platform, () => connectedClasses(platform));

  async function close(): Promise<void> {
    const grace = setTimeout(() => app.server.closeAllConnections(), CLOSING_GRACE_MS);
    await Promise.all([app.close(), reconciler.stop(), housekeeping.stop()]);
    clearTimeout(grace);
    await platform.close();
  }

  let closed: Promise<void> | undefined;
  return { url, files, close: () => (closed ??= close()) };
}

/** How commands find the user's own `ergodic up`: while it runs, it keeps a private note of its address and token. */
import { mkdir, readdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import {
  identify,
  isOnThisHost,
  isRunningHere,
  type ProcessIdentity,
} from '../../src/io/process-identity.js';
import { readJson, writeJson } from '../../src/io/durable.js';

export const DEFAULT_PORT = 7420;

export interface LocalService {
  url: string;
  token: string;
  data: string;
}

interface Note extends LocalService {
  owner: ProcessIdentity;
  since: number;
}

export function defaultDataFolder(): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'ergodic');
}

function notesFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'ergodic', 'services');
}

/** Returns what takes the note away again. */
export async function announce(service: LocalService): Promise<() => Promise<void>> {
  const owner = identify(process.pid);
  const path = join(notesFolder(), `${encodeURIComponent(owner.host)}-${owner.pid}.json`);
  await mkdir(notesFolder(), { recursive: true, mode: 0o700 });
  await writeJson(path, { ...service, owner, since: Date.now() } satisfies Note, { mode: 0o600 });
  return () => rm(path, { force: true });
}

/** Newest first. The note of one that was killed is dropped, since its port may now be anybody's. */
async function localServices(): Promise<LocalService[]> {
  const names = await readdir(notesFolder()).catch(() => []);
  const notes = [];
  for (const path of names
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(notesFolder(), name))) {
    const note = (await readJson(path)) as Note | null | undefined;
    if (!note?.owner || !isOnThisHost(note.owner)) continue;
    if (isRunningHere(note.owner)) notes.push(note);
    else await rm(path, { force: true });
  }
  return notes.sort((a, b) => b.since - a.since);
}

function isAt(service: LocalService, url: string): boolean {
  const normal = (address: string) => new URL(address).href.replace('//localhost', '//127.0.0.1');
  return URL.canParse(url) && normal(url) === normal(service.url);
}

export interface ServiceAddress {
  url: string;
  token: string | undefined;
  /** Whether ERGODIC_URL or a running `up` gave the address, which is otherwise the default one. */
  known: boolean;
}

/** A local token only ever goes to the very address that its own service announced. */
export async function locateService(): Promise<ServiceAddress> {
  const { ERGODIC_URL: url, ERGODIC_TOKEN: token } = process.env;
  const local = (await localServices()).find((service) => !url || isAt(service, url));
  if (local) return { url: local.url, token: token || local.token, known: true };
  return { url: url || `http://127.0.0.1:${DEFAULT_PORT}`, token: token || undefined, known: Boolean(url) };
}

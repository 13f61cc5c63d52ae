/** During an upgrade, processes of two versions share the database. The older must leave alone what it cannot read. */
import { InputError } from '../../io/input-error.js';
import { canonicalHash } from '../../io/json.js';
import { FORMAT_VERSION } from '../../kinds/checkpoint.js';
import { kindNamed, KINDS } from '../../kinds/registry.js';
import { validated } from '../../kinds/validation.js';
import { VERSION } from '../../version.js';
import type { JobRow } from './rows.js';

const readable = { checkpoint: FORMAT_VERSION, kinds: KINDS.map(({ name, schema }) => [name, schema]) };

/** Names what this process can read. The hash tells apart builds from git that share a version number. */
export const READER = `${VERSION}+${canonicalHash(readable).slice(0, 8)}`;

export function cannotRead(cause: string): string {
  return `Ergodic ${VERSION} cannot read it: ${cause}`;
}

/** Undefined where this version knows the job's kind and all of its spec. */
export function whyUnreadable({ kind, spec, version }: JobRow): string | undefined {
  // What an older version accepted stays readable, even where today's limits would refuse it.
  if (version.localeCompare(VERSION, 'en', { numeric: true }) < 0) return undefined;
  try {
    validated(kindNamed(kind).schema, spec);
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return cannotRead(error.message);
  }
}

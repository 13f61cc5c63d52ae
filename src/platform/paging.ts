/** Lists go by a growing key, so a page costs the same wherever it is, and new rows shift nothing. */
import { InputError } from '../io/input-error.js';
import type { Page } from './resources.js';

export interface PageRequest {
  limit: number;
  cursor?: string | undefined;
}

function cursorAt(key: bigint): string {
  return Buffer.from(`key ${key}`).toString('base64url');
}

function keyOf(cursor: string): bigint {
  const [, digits] = /^key (\d{1,18})$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (digits !== undefined && cursorAt(BigInt(digits)) === cursor) return BigInt(digits);
  throw new InputError([{ field: 'cursor', message: 'must be the `next` of an earlier page' }]);
}

/** `read` gives up to `take` rows past a key, or from the start. */
export async function pageOf<Row>(
  { limit, cursor }: PageRequest,
  key: (row: Row) => bigint,
  read: (past: bigint | undefined, take: number) => Promise<Row[]>,
): Promise<Page<Row>> {
  const rows = await read(cursor === undefined ? undefined : keyOf(cursor), limit + 1);
  const last = rows[limit - 1];
  return { items: rows.slice(0, limit), next: last && rows.length > limit ? cursorAt(key(last)) : null };
}

/** A list that is always short. */
export function onlyPage<Item>(items: Item[]): Page<Item> {
  return { items, next: null };
}

/**
 * UCX, which most MPIs on InfiniBand use, tests its memory hooks by growing the heap by a page and shrinking it
 * again. It shrinks it even where it could not grow, and so unmaps a page that is in use. And the heap cannot grow
 * in about one Node thread of 64: where its end is aligned to 256 KiB, V8 puts its code right behind it.
 */
import { readFileSync } from 'node:fs';

/** The kernel keeps a page free behind the heap, and pages may be this large. */
const LEAST_ROOM_BYTES = 2 * 65_536;

function isHeapHemmedIn(): boolean {
  if (process.platform !== 'linux') return false;
  const maps = readFileSync('/proc/self/maps', 'utf8');
  const [, end = '', next = ''] = [...maps.matchAll(/^\w+-(\w+) .*\[heap\]\n(?=(\w+))/gm)].at(-1) ?? [];
  return parseInt(next, 16) - parseInt(end, 16) < LEAST_ROOM_BYTES;
}

/** To be called before MPI is loaded. Such a rank does without the hooks, and so without UCX's cache of registered memory. */
export function spareHemmedHeap(): void {
  if (isHeapHemmedIn()) process.env.UCX_MEM_EVENTS ??= 'no';
}

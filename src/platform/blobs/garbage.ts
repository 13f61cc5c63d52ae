/**
 * A transfer leaves a trail of dead buffers, which lie outside V8's heap. Left alone, V8 lets some 64 MB of them pile
 * up and then marks the whole heap. They die young, so a scavenge of a millisecond frees them instead.
 */
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const SCAVENGE_EVERY_BYTES = 12 * 2 ** 20;

let collector: ((options: { type: 'minor' }) => void) | undefined;
let movedBytes = 0;

export function noteMoved(bytes: number): void {
  movedBytes += bytes;
  if (movedBytes < SCAVENGE_EVERY_BYTES) return;
  movedBytes = 0;
  if (!collector) {
    setFlagsFromString('--expose-gc');
    collector = runInNewContext('globalThis.gc') as typeof collector;
  }
  collector?.({ type: 'minor' });
}

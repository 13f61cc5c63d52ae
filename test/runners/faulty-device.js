/**
 * Loaded into a runner's threads with `--import`, it gives the `cpu` back end a GPU's troubles. Each lasts while
 * a file of its name lies in the folder FAULTS.
 */
import { existsSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

const has = (fault) => existsSync(join(process.env.FAULTS, fault));
const FREE_BYTES = 2 ** 20;

/** True for the first thread that asks. `rmSync` would not do: it succeeds for the loser of a race too. */
function takes(fault) {
  try {
    unlinkSync(join(process.env.FAULTS, fault));
    return true;
  } catch {
    return false;
  }
}

if (!isMainThread) {
  const { OutOfMemoryError } = await import('../../dist/src/compute/backend.js');
  const { prototype } = (await import('../../dist/src/compute/cpu/native-backend.js')).NativeBackend;
  const { allocate, read } = prototype;

  prototype.read = function (...args) {
    if (has('lost')) throw new Error('the GPU has fallen off the bus');
    if (has('hang') && takes('hang')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    return read.apply(this, args);
  };
  prototype.allocate = function (bytes) {
    if (bytes > FREE_BYTES && has('held')) throw new OutOfMemoryError('out of memory');
    return allocate.call(this, bytes);
  };
  prototype.freeBytes = () => (has('held') ? FREE_BYTES : Infinity);
}

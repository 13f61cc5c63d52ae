import { OutOfMemoryError } from '../src/compute/backend.js';
import { messageOf } from '../src/io/message-of.js';
import type { Ending } from '../src/platform/jobs/endings.js';
import type { Performance } from './protocol.js';

/** V8's words where the host has no memory for an array. */
const HOST_ALLOCATION_FAILURE = /Array buffer allocation failed|Failed to allocate memory/;

/** A job that failed by the fault of its node has crashed instead, and so is tried again. `error` is the back end's. */
export function blame(ending: Ending, error: unknown, deviceName: string): Performance {
  const message = ending.outcome === 'failed' ? ending.failure.message : '';
  if (HOST_ALLOCATION_FAILURE.test(message)) {
    return {
      ending: { outcome: 'crashed', cause: `the host had no memory for it: ${message}` },
      fault: 'memory',
    };
  }
  if (error === undefined) return { ending };
  const fault = error instanceof OutOfMemoryError ? 'memory' : 'device';
  if (ending.outcome !== 'failed') return { ending, fault };
  const cause =
    fault === 'memory'
      ? `${deviceName} had too little memory free, perhaps because another program holds some: ${messageOf(error)}`
      : `the device ${deviceName} failed: ${message}`;
  return { ending: { outcome: 'crashed', cause }, fault };
}

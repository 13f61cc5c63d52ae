/**
 * Lets one process build a file while others that need it wait, as all the ranks of a job do at the same moment.
 * It only saves work: whoever gives up waiting builds the file too, and no harm is done.
 */
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { identify, isOnThisHost, isRunningHere, type ProcessIdentity } from '../io/process-identity.js';

const POLL_MS = 20;
const LAPSES_AFTER_MS = 60_000;

function isHeld(claim: string): boolean {
  try {
    if (Math.abs(Date.now() - statSync(claim).mtimeMs) > LAPSES_AFTER_MS) return false;
    const holder = JSON.parse(readFileSync(claim, 'utf8')) as ProcessIdentity;
    return !isOnThisHost(holder) || isRunningHere(holder);
  } catch (error) {
    // One that cannot be parsed is still being written.
    return error instanceof SyntaxError;
  }
}

function tryToClaim(claim: string): boolean {
  try {
    writeFileSync(claim, JSON.stringify(identify(process.pid)), { flag: 'wx' });
    return true;
  } catch {
    return false;
  }
}

/** Runs `build` once no other process is building `path`. Compiling blocks the thread, so waiting may too. */
export function inTurn(path: string, build: () => void): void {
  const claim = `${path}.building`;
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  while (!tryToClaim(claim) && isHeld(claim)) Atomics.wait(sleeper, 0, 0, POLL_MS);
  try {
    build();
  } finally {
    rmSync(claim, { force: true });
  }
}

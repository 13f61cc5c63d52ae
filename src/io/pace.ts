/** Long work on users' input shares its process with the API's other requests, or with a runner's heartbeat. */
import { setImmediate } from 'node:timers/promises';

const TURN_MS = 10;

/** Gives a function to await between pieces of work. It lets others run once the work has had its turn. */
export function pacer(): () => Promise<void> {
  let turnEnds = performance.now() + TURN_MS;
  return async () => {
    if (performance.now() < turnEnds) return;
    await setImmediate();
    turnEnds = performance.now() + TURN_MS;
  };
}

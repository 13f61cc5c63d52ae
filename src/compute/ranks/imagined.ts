/** Ranks without MPI: the only one of a job on one device, and the first of many in a dry run. */
import type { Parcel, Request, WorldTransport } from './transport.js';

const DONE: Request = { wait: () => undefined };

function sendToSelf(sends: readonly Parcel[], receives: readonly Parcel[]): Request {
  sends.forEach(({ bytes }, index) => receives[index]?.bytes.set(bytes));
  return DONE;
}

/** Nothing comes from the others: what they would send is left as zeros. */
export function firstOf(size: number): WorldTransport {
  return {
    rank: 0,
    size,
    takesGpuMemory: false,
    patienceSeconds: Infinity,
    transfer: size === 1 ? sendToSelf : () => DONE,
    gatherAll(mine, all) {
      all.set(mine);
      return DONE;
    },
    allToAll: () => DONE,
    broadcast: () => DONE,
    split: (colourOf) =>
      firstOf(
        Array.from({ length: size }, (_, rank) => colourOf(rank)).filter((c) => c === colourOf(0)).length,
      ),
    heedAlarms: () => undefined,
    settle: (mine) => [mine],
  };
}

export const ONE_RANK = firstOf(1);

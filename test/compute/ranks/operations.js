/** Uses each operation of a communicator, and gives what every rank saw. */
import { setTimeout as sleep } from 'node:timers/promises';
import { kernel, reads, reals, writes } from '../../../dist/src/compute/kernel.js';
import { Exchange } from '../../../dist/src/compute/ranks/exchange.js';
import { conclusion, reduction } from '../../../dist/src/compute/reduce.js';
import { InputError } from '../../../dist/src/io/input-error.js';

const cost = () => ({ flops: 0, bytes: 0 });
const sumAndSquares = reduction({
  name: 'sumAndSquares',
  terms: 2,
  parameters: { x: reads(reals()) },
  cost,
  body: (item, { x }) => [x.at(item), x.at(item).mul(x.at(item))],
});
const accumulate = conclusion({
  name: 'accumulate',
  terms: 2,
  parameters: { totals: writes(reals()) },
  body: (sums, { totals }) => sums.forEach((sum, k) => totals.set(k, totals.at(k).add(sum))),
});
const copy = kernel({
  name: 'copy',
  parameters: { to: writes(reals()), from: reads(reals()) },
  cost,
  body: (item, { to, from }) => to.set(item, from.at(item)),
});

function onTheHost({ ranks }) {
  const { rank, size } = ranks;
  const long = ranks.sum(Array.from({ length: 5001 }, (_, k) => k * (rank + 1)));
  const parts = Array.from({ length: size }, (_, to) => new Uint32Array(to).fill(rank));
  return {
    // The 1 is lost unless it is added last.
    sum: [...ranks.sum([rank, [1e17, -1e17, 1][rank]])],
    long: [long.length, long[1], long[5000]],
    extremes: [...ranks.min([rank]), ...ranks.max([rank])],
    gatherAll: [...ranks.gatherAll(Int32Array.of(-rank - 1))],
    allToAll: ranks.allToAll(parts).map((part) => [...part]),
    gather: ranks.gather(Buffer.alloc(rank, 7)).map((part) => [...part]),
    scatter: [...ranks.scatter(Uint32Array, parts)],
    share: ranks.share(new Map([['rank', rank]]), 2),
    split: [...ranks.split((other) => other % 2).gatherAll(Uint32Array.of(rank))],
  };
}

/** Each rank's first number goes up the ring and its second down, twice. */
async function onTheDevice(device) {
  const { rank, size } = device.ranks;
  const [x, halo, totals] = [2, 2, 2].map((length) => device.array('f64', length));
  x.write([rank, 10 * rank]);
  const [up, down] = [(rank + 1) % size, (rank + size - 1) % size];
  const exchange = new Exchange(x, halo, [
    { to: up, from: down, first: 0, length: 1 },
    { to: down, from: up, first: 1, length: 1 },
  ]);
  const round = device.record(() => {
    exchange.start();
    exchange.finish();
    device.launch(copy, 2, { to: x, from: halo });
    sumAndSquares.launch(device, 2, { x }, accumulate, { totals });
  });
  round.replay();
  round.replay();
  return {
    x: [...(await x.read())],
    totals: [...(await totals.read())],
    withoutFirst: await sumAndSquares.total(device, rank === 0 ? 0 : 1, { x }),
    alone: await device.alone(() => sumAndSquares.total(device, 1, { x })),
    traffic: { ...device.traffic },
    waits: device.timings.totals().some(({ phase }) => phase === 'waiting'),
  };
}

async function failures(device) {
  const { ranks } = device;
  const odd = ranks.split((rank) => rank % 2);
  const fetch = device.together((factor) => {
    if (factor === 0 && ranks.rank === 1) throw new Error('no zero');
    return ranks.gather(Uint32Array.of(factor * ranks.rank)).flatMap((part) => [...part]);
  });
  const failOn = (rank, error) => {
    if (ranks.rank === rank) throw error;
  };
  const cases = {
    led: () => ranks.lead(async () => [await fetch(2), await fetch(3)]),
    badFile: () => ranks.lead(() => failOn(0, new InputError([{ field: 'spec.start', message: 'is bad' }]))),
    badService: () => ranks.lead(() => fetch(0)),
    outOfStep: () => ranks.lead(() => ranks.sum([1])),
    beforeSum: () => [failOn(2, new Error('broken')), odd.sum([1]), ranks.sum([1])],
    afterSum: () => [ranks.sum([1]), failOn(1, new Error('late'))],
    stopped: async () => {
      const stop = new AbortController();
      await device.interruptible(stop.signal, async () => {
        if (ranks.isFirst) stop.abort(new Error('stop'));
        await device.synchronize();
        ranks.sum([1]);
      });
    },
    afterwards: () => [...odd.sum([1]), ...ranks.sum([1])],
  };
  const seen = {};
  for (const [name, work] of Object.entries(cases)) {
    const { value, error, isTorn } = await ranks.attempt(work);
    seen[name] = error ? { name: error.name, message: error.message, isTorn } : value;
  }
  // Rank 2 is still waiting for rank 1 when the first has gone on to its next attempt, and failed.
  if (ranks.rank === 1) await sleep(200);
  const parcel = (rank) => [{ rank, tag: 0, bytes: new Uint8Array(1) }];
  ranks.transfer(ranks.rank === 1 ? parcel(2) : [], ranks.rank === 2 ? parcel(1) : []).wait();
  seen.early = (await ranks.attempt(() => failOn(0, new Error('early')))).error.message;
  return seen;
}

export default async function operations(device, { hang, slowLead } = {}) {
  const { ranks } = device;
  if (slowLead) return ranks.lead(() => sleep(slowLead, 'done'));
  if (hang) return ranks.rank === 1 ? sleep(hang) : ranks.sum([1]);
  const mine = { ...onTheHost(device), ...(await onTheDevice(device)), ...(await failures(device)) };
  return Array.from({ length: ranks.size }, (_, rank) => ranks.share(mine, rank));
}

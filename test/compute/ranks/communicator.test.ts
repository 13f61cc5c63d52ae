import { beforeAll, describe, expect, it, vi } from 'vitest';
import { loadShim } from '../../../src/compute/ranks/shim.js';
import { onRanks } from '../../support/ranks.js';
import { SLOW } from '../../support/slow.js';

const PROGRAM = new URL('operations.js', import.meta.url);

describe('three ranks', SLOW, () => {
  let seen;
  const of = (name: string) => seen.map((rank) => rank[name]);
  const thrice = (value: unknown) => [value, value, value];
  beforeAll(async () => {
    seen = await onRanks(3, PROGRAM);
  });

  it('combine numbers in their order', () => {
    expect(of('sum')).toEqual(thrice([3, 1]));
    expect(of('long')).toEqual(thrice([5001, 6, 30_000]));
    expect(of('extremes')).toEqual(thrice([0, 2]));
  });

  it('hand arrays and values round', () => {
    expect(of('gatherAll')).toEqual(thrice([-1, -2, -3]));
    expect(seen[2].allToAll).toEqual([0, 1, 2].map((from) => [from, from]));
    expect(of('gather')).toEqual([[[], [7], [7, 7]], [], []]);
    expect(of('scatter')).toEqual([[], [0], [0, 0]]);
    expect(of('share')).toEqual(thrice(new Map([['rank', 2]])));
    expect(of('split')).toEqual([[0, 2], [1], [0, 2]]);
  });

  it('replay exchanges and sums', () => {
    expect(of('x').flat()).toEqual([1, 20, 2, 0, 0, 10]);
    expect(of('totals')).toEqual(thrice([2 * 33, 2 * 505]));
    expect(of('withoutFirst')).toEqual(thrice([2, 4]));
    expect(of('alone').flat()).toEqual([1, 1, 2, 4, 0, 0]);
    expect(of('traffic')).toEqual(thrice({ exchanges: 2, sums: 3, bytes: 32 }));
    expect(of('waits')).toEqual(thrice(true));
  });

  it('serve the first while it leads', () => {
    expect(of('led').map(String)).toEqual(thrice('0,2,4,0,3,6'));
    expect(of('badFile')).toEqual(
      thrice({ name: 'InputError', message: 'spec.start: is bad', isTorn: false }),
    );
    for (const { message } of of('outOfStep')) expect(message).toMatch(/while the others served/);
  });

  it('all learn of a failure on one, and can go on', () => {
    const messages = (name: string) => of(name).map(({ message }) => message);
    expect(messages('badService')).toEqual(['rank 1: no zero', 'no zero', 'rank 1: no zero']);
    expect(messages('beforeSum')).toEqual(['rank 2: broken', 'rank 2: broken', 'broken']);
    expect(of('early')).toEqual(['early', 'rank 0: early', 'rank 0: early']);
    expect(messages('stopped')).toEqual(['stop', 'rank 0: stop', 'rank 0: stop']);
    expect(['beforeSum', 'stopped', 'afterSum'].map((name) => seen[0][name].isTorn)).toEqual([
      false,
      false,
      true,
    ]);
    expect(of('afterwards').flat()).toEqual([2, 3, 1, 3, 2, 3]);
  });
});

describe('the time limit', SLOW, () => {
  const limit = { ERGODIC_RANK_TIMEOUT: '2' };

  it('ends all ranks when one hangs', async () => {
    await expect(onRanks(2, PROGRAM, { hang: 600_000 }, limit)).rejects.toThrow(
      /rank 0 waited 2 s for another/,
    );
  });

  it('spares a first rank that waits for its store', async () => {
    expect(await onRanks(2, PROGRAM, { slowLead: 4000 }, limit)).toBe('done');
  });
});

it('says what to install where there is no MPI', () => {
  vi.stubEnv('MPICC', 'no-such-mpicc');
  expect(loadShim).toThrow(/no-such-mpicc was not found: install Open MPI or MPICH/);
  vi.unstubAllEnvs();
});

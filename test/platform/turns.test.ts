import { expect, it } from 'vitest';
import { chooseYielders } from '../../src/platform/jobs/turns.js';
import { classOf } from '../../src/platform/queue/resource-class.js';
import { SMALL_DEVICE } from '../support/service.js';

const [ANN, BOB, CAT] = [1, 2, 3];
const small = classOf(SMALL_DEVICE);
const large = classOf({ ...SMALL_DEVICE, memoryBytes: 2 ** 36 });

function waiting(tokenId: number, fields = {}) {
  const need = { memoryBytes: 1n, largestBufferBytes: 1n };
  return {
    id: '',
    dispatch: 1,
    priority: 0,
    tokenId,
    servedAt: 0,
    queuedAt: 0,
    sequence: 0n,
    ...need,
    ...fields,
  };
}

function running(id: string, tokenId: number, fields = {}) {
  const standing = { hadItsTurn: true, isEnding: false, yieldRequested: false, startedAt: 0 };
  return { id, priority: 0, tokenId, slot: small, ...standing, ...fields };
}

const yielders = (line, jobs, free = []) => chooseYielders(line, jobs, free).map(({ id }) => id);
const many = (tokenId: number) => Array.from({ length: 8 }, () => waiting(tokenId));

it('displaces one job for each waiting one, the lowest priority first, whatever its slice', () => {
  const jobs = [running('a', ANN, { priority: 2 }), running('b', ANN, { hadItsTurn: false })];
  const urgent = () => waiting(ANN, { priority: 5 });
  expect(yielders([urgent()], jobs)).toEqual(['b']);
  expect(yielders([urgent(), urgent(), urgent()], jobs)).toEqual(['a', 'b']);
  expect(yielders([waiting(BOB, { priority: -1 })], jobs)).toEqual([]);
});

it('displaces nothing for a job that a free slot will take, or that the slot is too small for', () => {
  const jobs = [running('a', ANN)];
  const urgent = (memoryBytes: bigint) => waiting(BOB, { priority: 1, memoryBytes });
  expect(yielders([urgent(1n)], jobs, [small])).toEqual([]);
  expect(yielders([urgent(2n ** 30n)], jobs)).toEqual([]);
  expect(yielders([urgent(1n), urgent(2n ** 30n)], jobs, [large, small])).toEqual([]);
  expect(yielders([urgent(2n ** 30n)], [running('a', ANN, { slot: large })], [small])).toEqual(['a']);
});

it('gives way at equal priority only to another token, and only after a slice', () => {
  expect(yielders([waiting(BOB)], [running('a', ANN)])).toEqual(['a']);
  expect(yielders(many(ANN), [running('a', ANN)])).toEqual([]);
  expect(yielders([waiting(BOB)], [running('a', ANN, { hadItsTurn: false })])).toEqual([]);
});

it('evens out the slots between tokens, and then leaves them alone', () => {
  const four = (...tokens: number[]) => tokens.map((token, index) => running(`${index}`, token));
  const line = [...many(ANN), ...many(BOB)];
  expect(yielders(line, four(ANN, ANN, ANN, ANN))).toHaveLength(2);
  expect(yielders(line, four(ANN, ANN, BOB, BOB))).toEqual([]);
  expect(yielders([waiting(CAT)], four(BOB, ANN, ANN, ANN))).toEqual(['1']);
});

it('stays with the job that it has asked, and asks none that is in its last step', () => {
  const urgent = [waiting(BOB, { priority: 1 })];
  expect(yielders(urgent, [running('a', ANN), running('b', ANN, { yieldRequested: true })])).toEqual(['b']);
  expect(yielders(urgent, [running('a', ANN, { isEnding: true }), running('b', ANN)])).toEqual(['b']);
});

const SMALL_JOB = { memoryBytes: 1n, crashes: 0 };
const LARGE_JOB = { memoryBytes: 2n ** 30n, crashes: 0 };

/** Small jobs of these tokens on one slot, which has room for three. */
function sharing(prefix: string, tokens: number[]) {
  const slot = { ...large, jobsAtOnce: 3, smallJobBytes: 2 ** 20 };
  return tokens.map((token, index) => running(`${prefix}${index}`, token, { ...SMALL_JOB, slot }));
}

it('displaces one of the jobs that share a slot for a small one, and none while there is room', () => {
  const urgent = [waiting(BOB, { ...SMALL_JOB, priority: 1 })];
  expect(yielders(urgent, sharing('a', [ANN, ANN]))).toEqual([]);
  expect(yielders(urgent, sharing('a', [ANN, ANN, ANN]))).toEqual(['a0']);
});

it('clears the emptiest shared slot for a job that is large or has crashed, wholly or not at all', () => {
  const jobs = [...sharing('a', [ANN, ANN, ANN]), ...sharing('b', [ANN, ANN])];
  expect(yielders([waiting(BOB, { ...LARGE_JOB, priority: 1 })], jobs)).toEqual(['b0', 'b1']);
  expect(yielders([waiting(BOB, { ...SMALL_JOB, crashes: 1, priority: 1 })], jobs)).toEqual(['b0', 'b1']);
  expect(yielders([waiting(BOB, LARGE_JOB)], sharing('a', [ANN, ANN]))).toEqual(['a0', 'a1']);
  // Bob would then have more running than Ann, who would get the slot back.
  expect(yielders([waiting(BOB, LARGE_JOB)], [...sharing('a', [ANN, ANN, ANN]), running('b', BOB)])).toEqual(
    [],
  );
});

/** The slots of a runner that starts as many ranks. */
function runnerOf(runnerId: string, slots: number) {
  const ranks = { most: slots, slots, nodes: 1 };
  return Array.from({ length: slots }, () => ({ ...classOf({ ...SMALL_DEVICE, ranks }), runnerId }));
}

it('clears as many slots of one runner as a job of ranks holds, or none', () => {
  const [[a0, a1, a2], [b0, b1]] = [runnerOf('a', 3), runnerOf('b', 2)];
  const urgent = (ranks: number) => [waiting(BOB, { ranks, priority: 1 })];
  const on = (id: string, slot, priority = 0) => running(id, ANN, { slot, priority });
  const jobs = [on('a1', a1), on('a2', a2, -1), on('b1', b1, 5)];
  expect(yielders(urgent(2), jobs, [a0, b0])).toEqual(['a2']);
  expect(yielders(urgent(3), jobs, [a0, b0])).toEqual(['a1', 'a2']);
  expect(yielders(urgent(3), [on('a1', a1), on('a2', a2, 5)], [a0, b0, b1])).toEqual([]);
});

it('frees all the slots of a job of ranks that yields', () => {
  const [first, second] = runnerOf('a', 2);
  const jobs = [
    running('wide', ANN, { ranks: 2, slot: first, otherSlots: [second] }),
    running('b', ANN, { startedAt: 1 }),
  ];
  const urgent = () => waiting(BOB, { priority: 1 });
  expect(yielders([urgent(), urgent()], jobs)).toEqual(['wide']);
});

it("takes back a slot from its token's later job, once that lets a job of ranks start", () => {
  const [first, second] = runnerOf('a', 2);
  const wide = [waiting(ANN, { ranks: 2, queuedAt: 5 })];
  const [earlier, later] = [
    running('earlier', ANN, { slot: first, queuedAt: 1 }),
    running('later', ANN, { slot: second, queuedAt: 9 }),
  ];
  expect(yielders(wide, [earlier, later])).toEqual([]);
  expect(yielders(wide, [later], [first])).toEqual(['later']);
});

it('clears a larger slot too for a job that only the smaller one offers to start', () => {
  const [first] = runnerOf('a', 2);
  const larger = { ...large, runnerId: 'a' };
  const urgent = [waiting(BOB, { ranks: 2, priority: 1 })];
  expect(yielders(urgent, [running('a', ANN, { slot: larger })], [first])).toEqual(['a']);
});

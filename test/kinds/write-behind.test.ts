import { readdirSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WriteBehind } from '../../src/kinds/write-behind.js';
import { MemorySink } from '../support/jobs.js';
import { scratchFolder } from '../support/scratch.js';

/** Like a device, it overwrites what it has handed over. */
async function* piecesOf(sizes: number[], value: number) {
  for (const size of sizes) {
    const piece = new Uint8Array(size).fill(value);
    yield piece;
    piece.fill(0);
  }
}

const fileOf = (name: string, content) => ({ name, role: 'output', content }) as const;
const sum = (sizes: number[]) => sizes.reduce((total, size) => total + size, 0);

test('hands over the same bytes in the same order, and holds no more than its buffer', async () => {
  const overflowFolder = scratchFolder();
  const calls = fc.record({
    method: fc.constantFrom('stepped', 'file', 'checkpoint'),
    sizes: fc.array(fc.nat(60), { maxLength: 5 }),
    turns: fc.nat(3),
  });
  const property = fc.asyncProperty(fc.array(calls), fc.nat(200), async (script, bytes) => {
    const received = [];
    const held = new Set();
    const take = (method: string) => async (step: number, content) => {
      for (let turn = 0; turn < script[step].turns; turn++) await nextTurn();
      // Twice, as after an outage.
      const [first, second] = content ? [await buffer(content), await buffer(content)] : [];
      expect(second).toEqual(first);
      received.push([method, step, second]);
      held.delete(step);
    };
    const sink = new WriteBehind(
      {
        stepped: (step) => take('stepped')(step, undefined),
        file: (step, { content }) => take('file')(step, content),
        checkpoint: ({ step, content }) => take('checkpoint')(step, content),
      },
      { bytes, overflowFolder },
    );
    for (const [step, { method, sizes }] of script.entries()) {
      const content = piecesOf(sizes, step + 1);
      if (method !== 'stepped') held.add(step);
      if (method === 'stepped') await sink.stepped(step, {});
      if (method === 'file') await sink.file(step, fileOf('file', content));
      if (method === 'checkpoint') await sink.checkpoint({ step, timings: [], content });
      // Only the oldest can have overflowed, and then not all of it counts.
      const sizesHeld = [...held].map((index) => sum(script[index].sizes));
      expect(sum(sizesHeld.filter((size, index) => index > 0 || size <= bytes))).toBeLessThanOrEqual(bytes);
    }
    await sink.drain();
    const expected = script.map(({ method, sizes }, step) => {
      return [method, step, method === 'stepped' ? undefined : Buffer.alloc(sum(sizes), step + 1)];
    });
    expect(received).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
  expect(readdirSync(overflowFolder)).toEqual([]);
});

test('lets a run go on while a checkpoint is written, up to the next', async () => {
  const stored = new MemorySink();
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  stored.checkpoint = () => finished;
  const sink = new WriteBehind(stored);
  await sink.checkpoint({ step: 1, timings: [], content: piecesOf([8], 1) });
  await sink.file(2, fileOf('second', piecesOf([8], 2)));
  await sink.stepped(2, {});
  const next = sink.checkpoint({ step: 2, timings: [], content: piecesOf([8], 2) });
  expect(await Promise.race([next, nextTurn('waiting')])).toBe('waiting');
  expect(stored.steps).toEqual([]);

  finish();
  await next.then(() => sink.drain());
  expect([stored.steps, [...stored.files.keys()]]).toEqual([[2], ['second']]);
});

test.each([
  [undefined, 'taken'],
  [12, 'waiting'],
])('divides its default buffer among %s jobs on a device', async (sharers, second) => {
  const memory = vi.spyOn(process, 'constrainedMemory').mockReturnValue(16 * 1200);
  onTestFinished(() => memory.mockRestore());
  const stored = new MemorySink();
  stored.file = () => new Promise(() => undefined);
  const sink = new WriteBehind(stored, { sharers });
  await sink.file(1, fileOf('first', piecesOf([100], 1)));
  const taken = sink.file(2, fileOf('second', piecesOf([1], 2))).then(() => 'taken');
  expect(await Promise.race([taken, nextTurn('waiting')])).toBe(second);
});

test('hands over nothing after a failure, and ends the run with it', async () => {
  const stored = new MemorySink();
  stored.file = () => nextTurn().then(() => Promise.reject(new Error('no room')));
  const sink = new WriteBehind(stored);
  await sink.file(1, fileOf('first', piecesOf([8], 1)));
  await sink.stepped(1, {});
  await sink.checkpoint({ step: 1, timings: [], content: piecesOf([8], 1) });
  await expect(sink.drain()).rejects.toThrow('no room');
  await expect(sink.stepped(2, {})).rejects.toThrow('no room');
  expect([stored.steps, stored.checkpoints]).toEqual([[], []]);
});

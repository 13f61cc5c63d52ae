/**
 * What is asked of every parser: sound input gives what was written, and any other gives a value or an InputError
 * that can be shown and stored, with no hang and no allocation that the input's size does not warrant.
 */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/io/input-error.js';

export interface Parser<Input = unknown> {
  name: string;
  /** Sound inputs, each with what `read` must give for it. */
  sound: fc.Arbitrary<{ input: Input; expected: unknown }>;
  damage(input: Input): fc.Arbitrary<Input>;
  read(input: Input): unknown;
  /** Damaged inputs in `npm test`. A fifth as many sound ones are read. */
  runs: number;
}

/** Limits against hangs and runaway allocations, far above what any of these small inputs needs. */
const MOST_CPU_SECONDS = 10;
const MOST_BYTES = 2 ** 28;

const LONGEST_MESSAGE = 20_000;
const UNSTORABLE = /[\p{Cc}\p{Cs}]/u;
const INTERNALS = /\[object |Cannot read prop|is not a function|is not iterable|call stack/;

function heldBytes(): number {
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function checkRefusal(error: unknown): void {
  if (!(error instanceof InputError)) throw error;
  expect(error.problems).not.toHaveLength(0);
  for (const { field = '', message } of error.problems) {
    expect(message).toMatch(/\w/);
    expect(message.length).toBeLessThan(LONGEST_MESSAGE);
    expect(field + message).not.toMatch(UNSTORABLE);
    expect(message).not.toMatch(INTERNALS);
  }
}

/** The refusal, or undefined where `read` gave a value. */
export async function outcomeOf(read: () => unknown): Promise<InputError | undefined> {
  const [cpu, bytes] = [process.cpuUsage(), heldBytes()];
  let refusal;
  try {
    await read();
  } catch (error) {
    checkRefusal(error);
    refusal = error;
  }
  expect(process.cpuUsage(cpu).user / 1e6, 'seconds of CPU time').toBeLessThan(MOST_CPU_SECONDS);
  expect(heldBytes() - bytes, 'bytes allocated').toBeLessThan(MOST_BYTES);
  return refusal;
}

export function describeParsers(parsers: readonly Parser[], { scale = 1, seed = 1 } = {}): void {
  describe.each(parsers)('$name', ({ sound, damage, read, runs }) => {
    const numRuns = scale * runs;

    it('reads what was written', async () => {
      const property = fc.asyncProperty(sound, async ({ input, expected }) => {
        expect(await read(input)).toEqual(expected);
      });
      await fc.assert(property, { seed, numRuns: Math.ceil(numRuns / 5), endOnFailure: true });
    });

    it('meets damaged input with a value or a clear refusal', async () => {
      // Making a sound input can take longer than reading it, so a few serve for all the runs.
      const inputs = fc.sample(sound, { seed, numRuns: Math.min(6 * scale, 60) });
      const damaged = fc.oneof(...inputs.map(({ input }) => damage(input)));
      let refused = 0;
      const property = fc.asyncProperty(fc.noBias(damaged), async (input) => {
        if (await outcomeOf(() => read(input))) refused++;
      });
      await fc.assert(property, { seed, numRuns, endOnFailure: true });
      expect(refused, 'inputs refused').toBeGreaterThan(0);
    });
  });
}

/** `refusal` is a part of the message, or null where the input must be read. */
export async function expectOutcome(read: () => unknown, refusal: string | null): Promise<void> {
  const outcome = await outcomeOf(read);
  expect(outcome?.message ?? null).toEqual(refusal && expect.stringContaining(refusal));
}

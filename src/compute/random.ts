/**
 * Philox4x32-10 (Salmon and others, SC'11): random numbers as a function of what they are for, with no state.
 * The key is the job's seed; the counter is (item, draw, purpose, step). So a run needs no generator in its
 * checkpoint, and every back end, and every way to split the items, gives the same numbers.
 */
import { integer, type Parameter, struct } from './kernel.js';
import { forRange, type Index, type Int, privateArray, type Real, uint } from './language/index.js';

const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57] as const;
const KEY_INCREMENTS = [0x9e3779b9, 0xbb67ae85] as const;
const ROUNDS = 10;

type Counter = readonly [Int, Int, Int, Int];
type Key = readonly [Int, Int];

export function philox(counter: Counter, key: Key): Counter {
  let [a, b, c, d] = counter;
  let [keyLow, keyHigh] = key;
  for (let round = 0; round < ROUNDS; round++) {
    [a, b, c, d] = [
      c.mulHigh(MULTIPLIERS[1]).xor(b).xor(keyLow),
      c.mul(MULTIPLIERS[1]),
      a.mulHigh(MULTIPLIERS[0]).xor(d).xor(keyHigh),
      a.mul(MULTIPLIERS[0]),
    ];
    [keyLow, keyHigh] = [keyLow.add(KEY_INCREMENTS[0]), keyHigh.add(KEY_INCREMENTS[1])];
  }
  return [a, b, c, d];
}

/** One stream of random numbers. Two uses within a step must differ in `purpose`. */
export interface Stream {
  seed: number;
  step: number;
  purpose: number;
}

/** In (0, 1], from 48 bits, which is as many as a double holds on every back end. */
function unitInterval(high: Int, low: Int): Real {
  const fraction = low
    .shr(8)
    .add(1)
    .toReal('double')
    .mul(2 ** -24);
  return high
    .shr(8)
    .toReal('double')
    .add(fraction)
    .mul(2 ** -24);
}

export class Random {
  constructor(private readonly words: Record<'seedLow' | 'seedHigh' | 'step' | 'purpose', Int>) {}

  uniformPair(item: Index, draw: Index): [Real, Real] {
    const { seedLow, seedHigh, step, purpose } = this.words;
    const [a, b, c, d] = philox([uint(item), uint(draw), purpose, step], [seedLow, seedHigh]);
    return [unitInterval(a, b), unitInterval(c, d)];
  }

  /** Two independent numbers of mean 0 and variance 1, by the Box-Muller transform. */
  private normalPair(item: Index, draw: Index): [Real, Real] {
    const [u, v] = this.uniformPair(item, draw);
    const radius = u.log().mul(-2).sqrt();
    const angle = v.mul(2 * Math.PI);
    return [radius.mul(angle.cos()), radius.mul(angle.sin())];
  }

  /** An even number of them. The loop is recorded, as each turn is long code. */
  normals(item: Index, count: number): Real[] {
    const drawn = privateArray('f64', count);
    forRange({ below: count / 2 }, (draw) => {
      this.normalPair(item, draw).forEach((normal, k) => drawn.set(draw.mul(2).add(k), normal));
    });
    return Array.from({ length: count }, (_, k) => drawn.at(k));
  }
}

function wordsOf({ seed, step, purpose }: Stream) {
  return { seedLow: seed % 2 ** 32, seedHigh: Math.floor(seed / 2 ** 32), step, purpose };
}

export function randomStream(): Parameter<Stream, Random> {
  const words = struct({ seedLow: integer(), seedHigh: integer(), step: integer(), purpose: integer() });
  return {
    variant: () => '',
    declare: (stream) => new Random(words.declare(wordsOf(stream))),
    bind: (stream, bindings) => words.bind(wordsOf(stream), bindings),
  };
}

/** The stream's first uniform number, on the host: with every word known, the kernel's code folds to it. */
export function hostUniform(stream: Stream): number {
  const { seedLow, seedHigh, step, purpose } = wordsOf(stream);
  const words = {
    seedLow: uint(seedLow),
    seedHigh: uint(seedHigh),
    step: uint(step),
    purpose: uint(purpose),
  };
  return new Random(words).uniformPair(0, 0)[0].constant ?? NaN;
}

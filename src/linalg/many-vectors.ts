/** Inner products with many vectors, real or complex, and their combinations. A kernel takes a few vectors at once. */
import { complex } from '../compute/complex-parameter.js';
import type { DeviceArray } from '../compute/device-array.js';
import { constant, integer, kernel, list, reads, reals, struct, writes } from '../compute/kernel.js';
import { Complex } from '../compute/language/index.js';
import { sumOverRanks } from '../compute/ranks/sum.js';
import { conclusion, reduction } from '../compute/reduce.js';
import type { Space, Vector } from './operator.js';
import { Packet, PACKET_REALS, packetsIn } from './packet.js';
import { packetCost } from './vectors.js';

/** A complex number on the host. */
export interface Scalar {
  re: number;
  im: number;
}

export const ZERO: Scalar = { re: 0, im: 0 };

/** Their products fill a reduction, and leave room among the eight arrays that WebGPU promises a kernel. */
const AT_ONCE = 4;

const packets = reals(PACKET_REALS);
const numbers = constant<Space['numbers']>();

/** A short run is filled up from its last item, which is in cache, so that one kernel serves every count. */
function* runsOf<T>(items: readonly T[], filler: (last: T) => T): Generator<T[]> {
  for (let first = 0; first < items.length; first += AT_ONCE) {
    yield Array.from({ length: AT_ONCE }, (_, k) => items[first + k] ?? filler(items.at(-1) as T));
  }
}

const products = reduction({
  name: 'innerProducts',
  terms: 2 * AT_ONCE,
  parameters: { numbers, vectors: list(reads(packets)), w: reads(packets) },
  cost: ({ vectors, w }) => packetCost(4 * new Set(vectors).size, [...new Set([...vectors, w])]),
  body(item, { numbers, vectors, w }) {
    const right = Packet.of(w.load(item), numbers);
    return vectors.flatMap((v) => Packet.of(v.load(item), numbers).dot(right).parts);
  },
});

const storeProducts = conclusion({
  name: 'storeInnerProducts',
  terms: 2 * AT_ONCE,
  parameters: { result: writes(reals()), first: integer() },
  body: (sums, { result, first }) => sums.forEach((sum, k) => result.set(first.mul(2).add(k), sum)),
});

/** v†w for each of the vectors v. */
export type Products = readonly [vectors: readonly Vector[], w: Vector];

/** Any number of inner products, up to a capacity, for the price of one global sum. */
export class InnerProducts {
  private readonly result: DeviceArray<'f64'>;

  constructor(
    private readonly space: Space,
    capacity: number,
  ) {
    this.result = space.device.array('f64', 2 * (capacity + AT_ONCE));
  }

  /** It only launches kernels, so it can be recorded. */
  launch(...wanted: readonly Products[]): void {
    const { result, space } = this;
    const { device, numbers } = space;
    let count = 0;
    for (const [all, w] of wanted) {
      [...runsOf(all, (last) => last)].forEach((vectors, run) => {
        const place = { result, first: count + run * AT_ONCE };
        device.alone(() =>
          products.launch(device, packetsIn(w), { numbers, vectors, w }, storeProducts, place),
        );
      });
      count += all.length;
    }
    sumOverRanks(result, 2 * count);
  }

  /** The first `count` of the last launch, in the order in which they were wanted. */
  async read(count: number): Promise<Scalar[]> {
    const parts = await this.result.read(0, 2 * count);
    return Array.from({ length: count }, (_, k) => ({
      re: parts[2 * k] ?? NaN,
      im: parts[2 * k + 1] ?? NaN,
    }));
  }
}

const accumulate = kernel({
  name: 'addMultiples',
  parameters: { numbers, y: writes(packets), terms: list(struct({ factor: complex(), v: reads(packets) })) },
  cost({ y, terms }) {
    const vectors = new Set(terms.map(({ v }) => v));
    return packetCost(4 * vectors.size, [y, y, ...vectors]);
  },
  body(item, { numbers, y, terms }) {
    const inPrecision = (z: Complex) => (numbers === 'real' ? new Complex(z.re) : z).to(y.precision);
    const sum = terms.reduce(
      (before, { factor, v }) => before.plus(inPrecision(factor), Packet.of(v.load(item), numbers)),
      Packet.of(y.load(item), numbers),
    );
    y.store(item, sum.reals);
  },
});

/** y ← y + Σ cᵢvᵢ, over as many of the vectors as there are factors c. */
export function addMultiples(
  { device, numbers }: Space,
  y: Vector,
  factors: readonly Scalar[],
  vectors: readonly Vector[],
): void {
  const all = factors.map((factor, k) => ({ factor, v: vectors[k] as Vector }));
  for (const terms of runsOf(all, ({ v }) => ({ factor: ZERO, v }))) {
    device.launch(accumulate, packetsIn(y), { numbers, y, terms });
  }
}

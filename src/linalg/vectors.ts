/** Operations on whole vectors, with factors that the host knows. Precisions may be mixed. */
import { kernel, optional, reads, real, reals, writes } from '../compute/kernel.js';
import { Real } from '../compute/language/index.js';
import { randomStream } from '../compute/random.js';
import { reduction } from '../compute/reduce.js';
import type { AdjointableOperator, Operator, Space, Vector } from './operator.js';
import { inPackets, Packet, packetCost, packetsIn } from './packet.js';

export { packetCost };

const squares = reduction({
  name: 'norm2',
  terms: 1,
  parameters: { vectors: inPackets(['x']) },
  cost: ({ vectors: { x } }) => packetCost(2, [x]),
  body: (item, { vectors: { x } }) => [Packet.of(x.at(item), 'real').norm2()],
});

/** |x|² */
export async function norm2(x: Vector): Promise<number> {
  const [sum = NaN] = await squares.total(x.device, packetsIn(x), { vectors: { x } });
  return sum;
}

const products = reduction({
  name: 'realDot',
  terms: 1,
  parameters: { vectors: inPackets(['x', 'y']) },
  cost: ({ vectors: { x, y } }) => packetCost(2, [x, y]),
  body: (item, { vectors: { x, y } }) => [
    Packet.of(x.at(item), 'real').dot(Packet.of(y.at(item), 'real')).re,
  ],
});

/** Re x†y, for two vectors of one precision. */
export async function realDot(x: Vector, y: Vector): Promise<number> {
  const [sum = NaN] = await products.total(x.device, packetsIn(x, y), { vectors: { x, y } });
  return sum;
}

const scale = kernel({
  name: 'scale',
  parameters: { vectors: inPackets(['x'], ['y']), a: real() },
  cost: ({ vectors: { x, y } }) => packetCost(1, [y, x]),
  body: (item, { vectors: { x, y }, a }) =>
    y.set(
      item,
      x.at(item).map((value) => value.mul(a.to(x.precision))),
    ),
});

/** y = a x */
export function setScaled(y: Vector, a: number, x: Vector): void {
  y.device.launch(scale, packetsIn(y, x), { vectors: { x, y }, a });
}

/** y = x */
export function assign(y: Vector, x: Vector): void {
  if (y.type === x.type) y.copyFrom(x);
  else setScaled(y, 1, x);
}

const combine = kernel({
  name: 'combine',
  parameters: { vectors: inPackets(['x'], ['y']), a: real(), b: real() },
  cost: ({ vectors: { x, y } }) => packetCost(3, [y, y, x]),
  body(item, { vectors: { x, y }, a, b }) {
    const inPrecision = (value: Real) => value.to(y.precision);
    const scaled = y.at(item).map((value) => value.mul(inPrecision(b)));
    const added = Packet.of(x.at(item).map(inPrecision), 'real');
    y.set(item, Packet.of(scaled, 'real').plus(inPrecision(a), added).reals);
  },
});

/** y = a x + b y */
export function axpby(a: number, x: Vector, b: number, y: Vector): void {
  y.device.launch(combine, packetsIn(y, x), { vectors: { x, y }, a, b });
}

export function multipleOfIdentity(space: Space, factor: number): AdjointableOperator {
  const operator = { space, apply: (result: Vector, source: Vector) => setScaled(result, factor, source) };
  return { ...operator, adjoint: operator };
}

const fillRandomly = kernel({
  name: 'fillRandomly',
  parameters: { x: writes(reals()), like: optional(reads(reals())), random: randomStream() },
  cost: ({ x }) => ({ flops: 0, bytes: x.elementBytes }),
  body(item, { x, like, random }) {
    const key = like?.at(item).bits().shr(8) ?? item;
    x.set(item, random.uniformPair(key, 0)[0].sub(0.5).to(x.precision));
  },
});

/** Entries between −½ and ½, fixed by `seed`. They are equal wherever those of `like` round to the same 16 bits. */
export function setRandom(x: Vector, seed: number, like?: Vector): void {
  x.device.launch(fillRandomly, x.length, { x, like, random: { seed, step: 0, purpose: 0 } });
}

/** r = b − Ax */
export function setResidual(r: Vector, A: Operator, x: Vector, b: Vector): void {
  A.apply(r, x);
  axpby(1, b, -1, r);
}

const subtractions = reduction({
  name: 'residualNorm',
  terms: 1,
  parameters: { vectors: inPackets(['b'], ['r']) },
  cost: ({ vectors: { r, b } }) => packetCost(3, [r, r, b]),
  body(item, { vectors: { r, b } }) {
    const residual = Packet.of(b.at(item), 'real').minus(
      Real.of(r.precision, 1),
      Packet.of(r.at(item), 'real'),
    );
    r.set(item, residual.reals);
    return [residual.norm2()];
  },
});

/** r = b − Ax, and gives |r|. All three have one precision. */
export async function residualNorm(r: Vector, A: Operator, x: Vector, b: Vector): Promise<number> {
  A.apply(r, x);
  const [sum = NaN] = await subtractions.total(r.device, packetsIn(r), { vectors: { r, b } });
  return Math.sqrt(sum);
}

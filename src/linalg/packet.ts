import { type FieldView, fieldOf } from '../compute/field.js';
import { WITH_OWN_STEP } from '../compute/fixed-point.js';
import { type Cost, type Format, type Parameter, reads, struct, writes } from '../compute/kernel.js';
import { ArrayView, Complex, type Real, sumOfProducts } from '../compute/language/index.js';
import type { Space, Vector } from './operator.js';

export const PACKET_REALS = 4;

/** A vector in 16 bits is a field with this many reals to an item, which share a step: those of a Dirac spinor. */
const HALF_PACKET_REALS = 24;

function packetReals(vectors: readonly Vector[]): number {
  return vectors.some(({ storage }) => storage === 'half') ? HALF_PACKET_REALS : PACKET_REALS;
}

/** For a kernel over all these vectors, which are equally long. */
export function packetsIn(vector: Vector, ...others: Vector[]): number {
  return Math.ceil(vector.length / packetReals([vector, ...others]));
}

export function packetCost(flopsPerReal: number, moved: readonly Vector[]): Cost {
  const bytesPerReal = moved.reduce((sum, vector) => sum + vector.elementBytes, 0);
  const reals = packetReals(moved);
  return { flops: reals * flopsPerReal, bytes: reals * bytesPerReal };
}

export type PacketView = FieldView<readonly Real[]>;

const quadruples: Format<Vector, PacketView> = {
  width: PACKET_REALS,
  view(declaration) {
    const array = new ArrayView<Real>(declaration);
    const { precision } = array;
    return {
      precision,
      at: (index) => array.load(index),
      set: (index, reals) =>
        array.store(
          index,
          reals.map((real) => real.to(precision)),
        ),
    };
  },
};

const halfPackets = fieldOf<readonly Real[]>({
  reals: HALF_PACKET_REALS,
  fromReals: (reals) => reals,
  toReals: (reals) => reals,
  packing: WITH_OWN_STEP,
});

/** Vectors that a kernel takes packet by packet. If one of them is in 16 bits, all are cut as that is. */
export function inPackets<V extends string>(
  read: readonly V[],
  written: readonly V[] = [],
): Parameter<Record<V, Vector>, Record<V, PacketView>> {
  const names = [...new Set([...read, ...written])];
  const cutBy = (format: Format<Vector, PacketView>) => {
    const entries = names.map(
      (name) => [name, written.includes(name) ? writes(format) : reads(format)] as const,
    );
    return struct(Object.fromEntries(entries)) as Parameter<Record<V, Vector>, Record<V, PacketView>>;
  };
  const [short, long] = [cutBy(quadruples), cutBy(halfPackets)];
  return {
    ...short,
    declare: (vectors) =>
      (packetReals(names.map((name) => vectors[name])) === PACKET_REALS ? short : long).declare(vectors),
  };
}

/** The part of a vector that one thread handles at a time: four real numbers or two complex ones, or more in 16 bits. */
export class Packet {
  private constructor(
    private readonly entries: readonly Complex[],
    private readonly numbers: Space['numbers'],
  ) {}

  static of(reals: readonly Real[], numbers: Space['numbers']): Packet {
    if (numbers === 'real')
      return new Packet(
        reals.map((real) => new Complex(real)),
        numbers,
      );
    const entries = Array.from({ length: reals.length / 2 }, (_, index) => Complex.interleaved(reals, index));
    return new Packet(entries, numbers);
  }

  get reals(): Real[] {
    return this.entries.flatMap((entry) => (this.numbers === 'real' ? [entry.re] : entry.parts));
  }

  private pairedWith(other: Packet): [Complex, Complex][] {
    return this.entries.map((entry, index) => [entry, other.entries[index] as Complex]);
  }

  /** this + factor · other */
  plus(factor: Complex | Real, other: Packet): Packet {
    const scalar = factor instanceof Complex ? factor : new Complex(factor);
    return new Packet(
      this.pairedWith(other).map(([a, b]) => scalar.fma(b, a)),
      this.numbers,
    );
  }

  /** this − factor · other */
  minus(factor: Complex | Real, other: Packet): Packet {
    return this.plus(factor.neg(), other);
  }

  /** this† · other */
  dot(other: Packet): Complex {
    return sumOfProducts(this.pairedWith(other).map(([a, b]) => [a.conj(), b]));
  }

  norm2(): Real {
    return this.dot(this).re;
  }
}

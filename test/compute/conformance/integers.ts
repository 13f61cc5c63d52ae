import { expect, it } from 'vitest';
import { select, uint, Uint64 } from '../../../src/compute/language/index.js';
import { seededUniforms, tabulate } from './tabulate.js';

const uniform = seededUniforms(2);
const EDGES = [0, 1, 31, 32, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
const word = () =>
  uniform() < 0.3 ? EDGES[Math.floor(uniform() * EDGES.length)] : Math.floor(2 ** (32 * uniform()));
const rowsOf = (arity: number) => Array.from({ length: 300 }, () => Array.from({ length: arity }, word));

const ones = (n: bigint) => BigInt(n.toString(2).replaceAll('0', '').length);
const leadingZeros = (n: bigint, bits: number) => BigInt(n === 0n ? bits : bits - n.toString(2).length);
const flag = (condition) => select(condition, uint(1), uint(0));

/** Each has the kernel's form, and the host's on BigInt. */
const UNSIGNED = {
  add: [(a, b) => a.add(b), (a, b) => a + b],
  sub: [(a, b) => a.sub(b), (a, b) => a - b],
  mul: [(a, b) => a.mul(b), (a, b) => a * b],
  mulHigh: [(a, b) => a.mulHigh(b), (a, b) => (a * b) >> 32n],
  div: [(a, b) => a.div(b.or(1)), (a, b) => a / (b | 1n)],
  rem: [(a, b) => a.rem(b.or(1)), (a, b) => a % (b | 1n)],
  and: [(a, b) => a.and(b), (a, b) => a & b],
  xor: [(a, b) => a.xor(b), (a, b) => a ^ b],
  shl: [(a, b) => a.shl(b.and(31)), (a, b) => a << (b & 31n)],
  shr: [(a, b) => a.shr(b.and(31)), (a, b) => a >> (b & 31n)],
  min: [(a, b) => a.min(b), (a, b) => (a < b ? a : b)],
  max: [(a, b) => a.max(b), (a, b) => (a > b ? a : b)],
  logic: [
    (a, b) => flag(a.lt(b).or(a.eq(0).not().and(b.le(31)))),
    (a, b) => BigInt(a < b || (a !== 0n && b <= 31n)),
  ],
  leadingZeros: [(a) => a.leadingZeros(), (a) => leadingZeros(a, 32)],
  popCount: [(a) => a.popCount(), ones],
};

const KEYS = {
  add: [(a, b) => a.add(b), (a, b) => a + b],
  sub: [(a, b) => a.sub(b), (a, b) => a - b],
  bits: [
    (a, b) => a.xor(b).or(a.and(Uint64.of(0x1249249249249249n))),
    (a, b) => (a ^ b) | (a & 0x1249249249249249n),
  ],
  shl: [(a, b) => a.shl(b.low.and(63)), (a, b) => a << (b & 63n)],
  shr: [(a, b) => a.shr(b.low.and(63)), (a, b) => a >> (b & 63n)],
  knownShifts: [(a) => a.shl(32).xor(a.shr(0)).xor(a.shr(45)), (a) => (a << 32n) ^ a ^ (a >> 45n)],
  order: [
    (a, b) => new Uint64(flag(a.lt(b)), flag(a.eq(b))),
    (a, b) => BigInt(a < b) + (BigInt(a === b) << 32n),
  ],
  counts: [(a) => new Uint64(a.leadingZeros(), a.popCount()), (a) => leadingZeros(a, 64) + (ones(a) << 32n)],
};

export function integerTests(device) {
  it('computes with unsigned integers, alike at run time and while recording', async () => {
    const rows = rowsOf(2);
    const forms = Object.fromEntries(Object.entries(UNSIGNED).map(([name, [form]]) => [name, form]));
    const columns = await tabulate(device, { from: 'u32', to: 'u32' }, rows, forms);
    for (const [name, [form, exact]] of Object.entries(UNSIGNED)) {
      const expected = rows.map((row) => Number(BigInt.asUintN(32, exact(...row.map(BigInt)))));
      expect(columns[name], name).toEqual(expected);
      if (form.length === 2)
        expect(
          rows.map((row) => form(...row.map(uint)).constant),
          name,
        ).toEqual(expected);
    }
  });

  it('computes with signed integers', async () => {
    const columns = await tabulate(
      device,
      { from: 'i32', to: 'i32' },
      [
        [-7, 2],
        [7, -2],
      ],
      {
        div: (a, b) => a.div(b),
        rem: (a, b) => a.rem(b),
        mul: (a, b) => a.neg().mul(b).sub(-3),
        shr: (a) => a.shr(1),
        min: (a, b) => a.min(b),
        unsigned: (a) => a.as('u32').shr(28).as('i32'),
      },
    );
    expect(columns).toEqual({
      div: [-3, -3],
      rem: [-1, 1],
      mul: [17, 17],
      shr: [-4, 3],
      min: [-7, -2],
      unsigned: [15, 0],
    });
  });

  it('computes with 64-bit keys', async () => {
    const rows = [[5, 6, 5, 6], [0, 0, 0, 0], ...rowsOf(4)];
    const halves = Object.entries(KEYS).flatMap(([name, [form]]) =>
      ['low', 'high'].map((half) => [
        name + half,
        (a, b, c, d) => form(new Uint64(a, b), new Uint64(c, d))[half],
      ]),
    );
    const columns = await tabulate(device, { from: 'u32', to: 'u32' }, rows, Object.fromEntries(halves));
    const join = (low: number, high: number) => BigInt(low) + (BigInt(high) << 32n);
    for (const [name, [, exact]] of Object.entries(KEYS)) {
      const actual = rows.map((_, k) => join(columns[`${name}low`][k], columns[`${name}high`][k]));
      expect(actual, name).toEqual(
        rows.map(([a, b, c, d]) => BigInt.asUintN(64, exact(join(a, b), join(c, d)))),
      );
    }
  });

  it('reads the bits of a real, and back', async () => {
    const columns = await tabulate(device, { from: 'f32', to: 'u32' }, [[1], [-2.5]], {
      bits: (x) => x.bits(),
      doubled: (x) =>
        x
          .bits()
          .add(1 << 23)
          .realFromBits()
          .abs()
          .truncate('u32'),
    });
    expect(columns).toEqual({ bits: [0x3f800000, 0xc0200000], doubled: [2, 5] });
  });
}

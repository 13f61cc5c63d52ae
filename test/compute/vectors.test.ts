/** Kernels whose items are the lanes of vector registers must give the bits of the plain C. */
import { expect, it } from 'vitest';
import { findCCompiler } from '../../src/compute/cpu/c-compiler.js';
import { NativeBackend } from '../../src/compute/cpu/native-backend.js';
import { Device } from '../../src/compute/device.js';
import { fieldOf } from '../../src/compute/field.js';
import { integers, kernel, reads, real, writes } from '../../src/compute/kernel.js';
import { select, uint, variable, when } from '../../src/compute/language/index.js';
import { free, seededUniforms } from './conformance/tabulate.js';

const compiler = findCCompiler();
const ITEMS = 53;

/** Seven reals are no whole number of cells. */
const sevens = fieldOf({ reals: 7, fromReals: (x) => x, toReals: (x) => x });

const medley = kernel({
  name: 'medley',
  parameters: { from: reads(sevens), order: reads(integers()), to: writes(sevens), factor: real() },
  hints: () => ({ inVectors: true }),
  cost: free,
  body(item, { from, order, to, factor }) {
    const [a, b, c, d, e, f, g] = from.at(order.at(item));
    const { precision } = a;
    const found = variable(a.fma(b, c).mul(factor.to(precision)));
    const third = item.rem(3);
    when(
      third.eq(0).not(),
      // In the other lanes this divides by zero, and reads far outside the array.
      () =>
        when(a.lt(b).or(c.ge(d)), () => found.set(from.at(uint(12).div(third).add(third.sub(1).shr(3)))[2])),
      () => found.update((value) => value.sub(d.div(e))),
    );
    const bits = g.bits().and(0xffff).popCount().add(f.mul(99).truncate('i32').as('u32').mulHigh(item));
    const results = [found.get(), a.min(b).max(c), d.abs().sqrt(), e.neg().floor(), select(f.le(g), f, g)];
    when(item.ne(20), () =>
      to.set(item, [...results, bits.toReal(precision), a.to('single').bits().realFromBits()]),
    );
  },
});

async function medleyIn(vectorBytes: number | undefined, type) {
  const sources = [];
  const load = (name, source) => (sources.push(source), compiler.load(name, source));
  const device = new Device(new NativeBackend({ ...compiler, vectorBytes, load }));
  const uniform = seededUniforms(3);
  const from = device.array(type, 7 * ITEMS).write(Array.from({ length: 7 * ITEMS }, () => uniform() - 0.5));
  const order = device.array('u32', ITEMS).write(Array.from({ length: ITEMS }, (_, k) => (7 * k) % ITEMS));
  const to = device.array(type, 7 * (ITEMS + 16));
  device.launch(medley, ITEMS, { from, order, to, factor: 0.3 });
  const values = await to.read();
  await device.close();
  expect(sources.at(-1).includes('LANES')).toBe(vectorBytes !== undefined);
  return values;
}

it.skipIf(!compiler?.vectorBytes).each(['f32', 'f64'])(
  'gives the bits of plain C in %s, through branches and a last vector that is not full',
  async (type) => {
    const plain = await medleyIn(undefined, type);
    for (const bytes of new Set([32, compiler.vectorBytes]))
      expect(await medleyIn(bytes, type)).toEqual(plain);
  },
);

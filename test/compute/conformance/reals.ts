import { describe, expect, it } from 'vitest';
import { kernel, real, reals, writes } from '../../../src/compute/kernel.js';
import { Complex, select } from '../../../src/compute/language/index.js';
import { roundoff } from '../../support/devices.js';
import { free, seededUniforms, tabulate } from './tabulate.js';

/** Each has the kernel's form, the host's, and the size against which its error is judged (by default its own). */
const FUNCTIONS = {
  add: [(a, b) => a.add(b), (a, b) => a + b, (a, b) => Math.abs(a) + Math.abs(b)],
  sub: [(a, b) => a.sub(b), (a, b) => a - b, (a, b) => Math.abs(a) + Math.abs(b)],
  mul: [(a, b) => a.mul(b), (a, b) => a * b],
  div: [(a, b) => a.div(b), (a, b) => a / b],
  fma: [(a, b) => a.fma(b, a), (a, b) => a * b + a, (a, b) => Math.abs(a * b) + Math.abs(a)],
  constants: [(a) => a.mul(-0.1).add(Math.PI), (a) => Math.PI - 0.1 * a, (a) => Math.PI + Math.abs(a)],
  min: [(a, b) => a.min(b), Math.min],
  max: [(a, b) => a.max(b), Math.max],
  abs: [(a) => a.neg().abs(), (a) => Math.abs(a)],
  floor: [(a) => a.floor(), (a) => Math.floor(a), () => 1],
  sqrt: [(a) => a.abs().sqrt(), (a) => Math.sqrt(Math.abs(a))],
  rsqrt: [(a) => a.abs().rsqrt(), (a) => 1 / Math.sqrt(Math.abs(a))],
  // The last bit of the argument moves these by |a| of their own last bits.
  exp: [(a) => a.exp(), (a) => Math.exp(a), (a) => Math.exp(a) * (1 + Math.abs(a))],
  sin: [(a) => a.sin(), (a) => Math.sin(a), (a) => Math.abs(a)],
  cos: [(a) => a.cos(), (a) => Math.cos(a), (a) => 1 + Math.abs(a)],
  log: [(a) => a.abs().log(), (a) => Math.log(Math.abs(a))],
  atan2: [(a, b) => a.atan2(b), Math.atan2],
  quotient: [
    (a, b) => new Complex(a, a).div(new Complex(a, b)).re,
    (a, b) => (a * a + a * b) / (a * a + b * b),
    () => 2,
  ],
};

export function realTests(device) {
  describe.each([
    ['single', 'f32'],
    ['double', 'f64'],
  ])('%s precision', (precision, type) => {
    const types = { from: type, to: type };
    const stored = (values: number[]) =>
      device.scope(() => device.array(type, values.length).write(values).read());

    it('computes arithmetic and the elementary functions to a few roundings', async () => {
      const uniform = seededUniforms(1);
      const draw = () => (uniform() < 0.5 ? -1 : 1) * 30 * 1e-5 ** uniform();
      const flat = await stored([1.0001, 0.9999, 0.9999, -1, 2, 4, ...Array.from({ length: 2000 }, draw)]);
      const rows = Array.from({ length: flat.length / 2 }, (_, row) => [flat[2 * row], flat[2 * row + 1]]);
      const onDevice = Object.fromEntries(Object.entries(FUNCTIONS).map(([name, [form]]) => [name, form]));
      const columns = await tabulate(device, types, rows, onDevice);

      for (const [name, [, exact, size = exact]] of Object.entries(FUNCTIONS)) {
        const errors = rows.map((row, k) => Math.abs((columns[name][k] - exact(...row)) / size(...row)));
        expect(Math.max(...errors), name).toBeLessThan(roundoff(device, precision));
      }
    });

    it('is exact at the special points', async () => {
      const columns = await tabulate(device, types, [[0, 1]], {
        sqrt: (zero) => zero.sqrt(),
        exp: (zero) => zero.exp(),
        underflow: (_, one) => one.mul(-1000).exp(),
        overflow: (_, one) => one.mul(1000).exp(),
        log: (_, one) => one.log().abs(),
        logOfZero: (zero) => zero.log(),
        cos: (zero) => zero.cos(),
        infinity: (_, one) => one.min(Infinity),
      });
      expect(Object.values(columns).flat()).toEqual([0, 1, 0, Infinity, 0, -Infinity, 1, 1]);
    });

    it('compares down to the last bits', async () => {
      const next = 1 + roundoff(device, precision);
      const flag = (compare) => (a, b) => select(compare(a, b), a.like(1), a.like(0));
      const functions = Object.fromEntries(
        ['lt', 'le', 'eq', 'ne', 'ge', 'gt'].map((name) => [name, flag((a, b) => a[name](b))]),
      );
      const columns = await tabulate(
        device,
        types,
        [
          [1, next],
          [next, next],
          [-1, -next],
        ],
        functions,
      );
      expect(columns).toEqual({
        lt: [1, 0, 0],
        le: [1, 1, 0],
        eq: [0, 1, 0],
        ne: [1, 0, 1],
        ge: [0, 1, 1],
        gt: [0, 0, 1],
      });
    });

    it('passes numbers to a kernel in full', async () => {
      const put = kernel({
        name: 'put',
        parameters: { out: writes(reals(2)), a: real('single'), b: real(precision) },
        cost: free,
        body: (item, { out, a, b }) => out.store(item, [a.to(precision), b]),
      });
      const out = device.array(type, 2);
      device.launch(put, 1, { out, a: 0.1, b: Math.E });
      expect([...(await out.read())]).toEqual([Math.fround(0.1), ...(await stored([Math.E]))]);
    });
  });

  it('converts between doubles and the whole range of integers', async () => {
    const signed = [0, 1, -1, 65_535, -65_537, 16_777_217, 2 ** 31 - 1, -(2 ** 31)];
    const unsigned = [0, 65_536, 16_777_217, 2 ** 31, 2 ** 32 - 1];
    for (const [type, values] of [
      ['i32', signed],
      ['u32', unsigned],
    ]) {
      const widened = await tabulate(
        device,
        { from: type, to: 'f64' },
        values.map((n) => [n]),
        { x: (n) => n.toReal('double') },
      );
      expect(widened.x).toEqual(values);
      const fractions = values.map((n) => [n + (n < 0 ? -0.75 : 0.75)]);
      const truncated = await tabulate(device, { from: 'f64', to: type }, fractions, {
        n: (x) => x.truncate(type),
      });
      expect(truncated.n).toEqual(values);
    }
  });

  it('stores only doubles that the host can hold, so that saving and restoring changes no bit', async () => {
    const nudge = kernel({
      name: 'nudge',
      parameters: { x: writes(reals()), by: real() },
      cost: free,
      body: (item, { x, by }) => x.set(item, x.at(item).add(by.mul(item.toReal('double').add(0.1).sqrt()))),
    });
    const ones = new Array(256).fill(1);
    const [kept, restored] = [device.array('f64', 256).write(ones), device.array('f64', 256)];
    device.launch(nudge, 256, { x: kept, by: 1e-13 });
    restored.write(await kept.read());
    // Taking 1 away again lays bare any bits that lay below the host's last one.
    const lessOne = kernel({
      name: 'lessOne',
      parameters: { x: writes(reals()) },
      cost: free,
      body: (item, { x }) => x.set(item, x.at(item).sub(1)),
    });
    for (const x of [kept, restored]) device.launch(lessOne, 256, { x });
    const remainders = await kept.read();
    expect(remainders[255]).toBeGreaterThan(1e-12);
    expect(await restored.read()).toEqual(remainders);
  });
}

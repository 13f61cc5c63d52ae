import { expect, it } from 'vitest';
import { kernel, reals, writes } from '../../../src/compute/kernel.js';
import { hostUniform, philox, randomStream } from '../../../src/compute/random.js';
import { roundoff } from '../../support/devices.js';
import { free, tabulate } from './tabulate.js';

/** Counter, key and result, from the known-answer tests of Random123. */
const KNOWN_ANSWERS = [
  [0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
  [...new Array(6).fill(0xffffffff), 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
  [
    0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09, 0x94fdcceb,
    0x5001e420, 0x24126ea1,
  ],
];

const draw = kernel({
  name: 'draw',
  parameters: { out: writes(reals(4)), random: randomStream() },
  cost: free,
  body: (item, { out, random }) =>
    out.store(item, [...random.uniformPair(item, 0), ...random.normals(item, 2)]),
});

export function randomTests(device) {
  async function drawn(stream, count: number) {
    const out = device.array('f64', 4 * count);
    device.launch(draw, count, { out, random: stream });
    const values = await out.read();
    return Array.from({ length: count }, (_, k) => [...values.subarray(4 * k, 4 * k + 4)]);
  }

  it('gives the published values of Philox4x32-10', async () => {
    const words = [0, 1, 2, 3].map((k) => [k, (...args) => philox(args.slice(0, 4), args.slice(4))[k]]);
    const rows = KNOWN_ANSWERS.map((row) => row.slice(0, 6));
    const columns = await tabulate(device, { from: 'u32', to: 'u32' }, rows, Object.fromEntries(words));
    expect(rows.map((_, row) => [0, 1, 2, 3].map((k) => columns[k][row]))).toEqual(
      KNOWN_ANSWERS.map((row) => row.slice(6)),
    );
  });

  it('agrees with the host, and depends on every part of the stream', async () => {
    const base = { seed: 2 ** 40 + 5, step: 7, purpose: 2 };
    const streams = [
      base,
      { ...base, seed: 5 },
      { ...base, seed: 2 ** 40 },
      { ...base, step: 8 },
      { ...base, purpose: 3 },
    ];
    const firsts = [];
    for (const stream of streams) firsts.push((await drawn(stream, 1))[0][0]);
    expect(firsts).toEqual(streams.map(hostUniform));
    expect(new Set(firsts).size).toBe(streams.length);
  });

  it('draws normal numbers by the Box-Muller transform, with the right moments', async () => {
    const rows = await drawn({ seed: 1, step: 0, purpose: 0 }, 20_000);
    const errors = rows.map(([u, v, a, b]) => {
      const radius = Math.sqrt(-2 * Math.log(u));
      return Math.hypot(a / radius - Math.cos(2 * Math.PI * v), b / radius - Math.sin(2 * Math.PI * v));
    });
    expect(Math.max(...errors)).toBeLessThan(2 * Math.PI * roundoff(device, 'double'));

    const normals = rows.flatMap((row) => row.slice(2));
    const moment = (power: number) => normals.reduce((sum, x) => sum + x ** power, 0) / normals.length;
    const threeSigma = (variance: number) => 3 * Math.sqrt(variance / normals.length);
    expect(Math.abs(moment(1))).toBeLessThan(threeSigma(1));
    expect(Math.abs(moment(2) - 1)).toBeLessThan(threeSigma(2));
    expect(Math.abs(moment(4) - 3)).toBeLessThan(threeSigma(96));
  });
}

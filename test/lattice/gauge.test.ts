import { expect, it } from 'vitest';
import { kernel, reads, real, reals, writes } from '../../src/compute/kernel.js';
import { AlgebraElement } from '../../src/lattice/algebra.js';
import { linkTrace, plaquette } from '../../src/lattice/gauge/observables.js';
import { polyakovLoop } from '../../src/lattice/gauge/polyakov.js';
import { largestDifference, onEachBackend, roundoff } from '../support/devices.js';
import { seededNormals } from '../support/seeded-normals.js';
import { hotField, linkReals, loadPlain, plainTwinOf } from './fields.js';
import { dagger, exponential, GELL_MANN, product, scaled, sum, trace, unit, upTo } from './plain.js';

/** Every extent differs, one is 2, and half the volume is no multiple of 32. */
const UNEVEN = [6, 2, 10, 4] as const;

const exponentiate = kernel({
  name: 'exponentiate',
  parameters: { p: reads(reals()), size: real(), out: writes(reals()) },
  cost: () => ({ flops: 0, bytes: 0 }),
  body(item, { p, size, out }) {
    const P = new AlgebraElement(upTo(8).map((a) => p.at(item.mul(8).add(a))));
    P.scale(size)
      .exponential()
      .reals.forEach((value, k) => out.set(item.mul(18).add(k), value));
  },
});

await onEachBackend('the gauge field', (device) => {
  const tolerance = roundoff(device, 'double');

  it('starts cold with unit links', async () => {
    const gauge = hotField(device, UNEVEN);
    gauge.setCold();
    expect([await plaquette(gauge), await linkTrace(gauge), await polyakovLoop(gauge)]).toEqual([
      1,
      1,
      [1, 0],
    ]);
  });

  it('starts hot with links from the Haar measure', async () => {
    const { links } = await plainTwinOf(hotField(device, UNEVEN));
    const products = links.map((U) => product(U, dagger(U)));
    expect(largestDifference(products.flat(3), links.map(() => unit(3)).flat(3))).toBeLessThan(
      10 * tolerance,
    );

    // Over SU(3), tr U has mean 0, |tr U|² mean 1 and variance 1, and (tr U)³ mean 1 and mean square 6.
    const mean = (of) => links.reduce((total, U) => total + of(trace(U)), 0) / links.length;
    const threeSigma = 3 / Math.sqrt(links.length);
    expect(Math.abs(mean(([re]) => re))).toBeLessThan(threeSigma);
    expect(Math.abs(mean(([re, im]) => re * re + im * im) - 1)).toBeLessThan(threeSigma);
    expect(Math.abs(mean(([re, im]) => re ** 3 - 3 * re * im * im) - 1)).toBeLessThan(
      Math.sqrt(5) * threeSigma,
    );
  });

  it('has the plaquette and Polyakov loop of the plain twin, in any gauge', async () => {
    const gauge = hotField(device, UNEVEN);
    const twin = await plainTwinOf(gauge);
    const expected = [twin.plaquette(), ...twin.polyakovLoop()];
    const measured = async () => [await plaquette(gauge), ...(await polyakovLoop(gauge))];
    expect(largestDifference(await measured(), expected)).toBeLessThan(4 * tolerance);

    await loadPlain(gauge, twin.transformed((await plainTwinOf(hotField(device, UNEVEN, 2))).links));
    expect(largestDifference(await linkReals(gauge), twin.links.flat(3))).toBeGreaterThan(1);
    expect(largestDifference(await measured(), expected)).toBeLessThan(4 * tolerance);
  });

  it.each([0, 1e-4, 0.1, -1, 8])('exponentiates %f times a Gaussian element of the algebra', async (size) => {
    const components = upTo(20).map((item) => upTo(8).map(seededNormals(item)));
    const [p, out] = [device.array('f64', 160).write(components.flat()), device.array('f64', 20 * 18)];
    device.launch(exponentiate, 20, { p, size, out });

    const parts = Math.ceil(1 + 4 * Math.abs(size));
    const expected = components.map((element) => {
      const root = exponential(
        sum(...element.map((value, a) => scaled([0, (value * size) / (2 * parts)], GELL_MANN[a]))),
      );
      return product(...upTo(parts).map(() => root));
    });
    expect(largestDifference(await out.read(), expected.flat(3))).toBeLessThan(2 * parts * tolerance);
  });
});

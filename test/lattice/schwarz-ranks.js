/** The same Schwarz blocks on a split lattice, and on the whole one. */
import { GaugeField } from '../../dist/src/lattice/gauge/field.js';
import { Geometry } from '../../dist/src/lattice/geometry.js';
import { QuarkLinks } from '../../dist/src/lattice/quarks/links.js';
import { AdditiveSchwarz } from '../../dist/src/lattice/schwarz/preconditioner.js';
import { WilsonOperator } from '../../dist/src/lattice/wilson/operator.js';
import { schurSolver } from '../../dist/src/lattice/wilson/solvers.js';
import { vectorIn } from '../../dist/src/linalg/operator.js';
import { realDot } from '../../dist/src/linalg/vectors.js';

const COLUMNS = 2;

async function trafficOf(device, work) {
  const before = { ...device.traffic };
  await work();
  const { exchanges, sums } = device.traffic;
  return { exchanges: exchanges - before.exchanges, sums: sums - before.sums };
}

/** A field is known by its product with noise that does not depend on the split. */
async function solveOn(device, { quark, schwarz, ...stated }) {
  const gauge = new GaugeField(device, Geometry.of(stated, device.ranks));
  gauge.setHot(1);
  const M = new WilsonOperator(new QuarkLinks(gauge, { unitary: true }), quark, COLUMNS);
  await M.update();
  const [b, probe, x] = [0, 1, 2].map((step) => {
    const noise = vectorIn(M.space, 'double');
    M.setNoise(
      noise,
      Array.from({ length: COLUMNS }, (_, purpose) => ({ seed: 1, step, purpose })),
    );
    return noise;
  });

  const blocks = new AdditiveSchwarz(M, schwarz);
  blocks.load(M);
  const { exchanges, sums } = await trafficOf(device, () => blocks.preconditionerOf(M).apply(x, b));
  const preconditioned = await realDot(probe, x);

  const inverse = schurSolver({ method: 'schwarz', precision: 'mixed', schwarz }, COLUMNS)(M);
  const { stop, iterations } = await inverse.solve(x, b, { tolerance: 1e-11, maxIterations: 200 });
  return { exchanges, sums, preconditioned, stop, iterations, solution: await realDot(probe, x) };
}

export default async function compare(device, setting) {
  const solve = () => device.scope(() => solveOn(device, setting));
  const split = await solve();
  return { split, whole: await device.ranks.lead(() => device.alone(solve)) };
}

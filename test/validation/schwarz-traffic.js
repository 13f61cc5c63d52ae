/** Thermalises a quenched field on the ranks, and gives what each solver exchanges and sums in a solve on it. */
import { GaugeField } from '../../dist/src/lattice/gauge/field.js';
import { heatbath } from '../../dist/src/lattice/gauge/heatbath.js';
import { plaquette } from '../../dist/src/lattice/gauge/observables.js';
import { Geometry } from '../../dist/src/lattice/geometry.js';
import { QuarkLinks } from '../../dist/src/lattice/quarks/links.js';
import { WilsonOperator } from '../../dist/src/lattice/wilson/operator.js';
import { schurSolver } from '../../dist/src/lattice/wilson/solvers.js';
import { vectorIn } from '../../dist/src/linalg/operator.js';
import { solveOrFail } from '../../dist/src/linalg/solver.js';

async function thermalised(device, { lattice, beta, steps }) {
  const gauge = new GaugeField(device, Geometry.of({ lattice, boundary: 'periodic' }, device.ranks));
  gauge.setCold();
  const action = { action: 'wilson', beta, boundaryWeight: 1 };
  const update = heatbath(gauge, action, { sweeps: 1, overrelaxation: 2 });
  for (let step = 1; step <= steps; step++) await update({ seed: 1, step });
  return gauge;
}

/** A first, rough solve compiles the kernels. */
async function costOf(M, choice, tolerance) {
  const { device } = M.space;
  const [x, b] = [vectorIn(M.space, 'double'), vectorIn(M.space, 'double')];
  M.setNoise(b, [{ seed: 1, step: 1, purpose: 0 }]);
  const inverse = schurSolver(choice)(M);
  await inverse.solve(x, b, { tolerance, maxIterations: 2 });

  Object.assign(device.traffic, { exchanges: 0, sums: 0, bytes: 0 });
  const start = performance.now();
  const { iterations, residual } = await solveOrFail(inverse, x, b, { tolerance, maxIterations: 10_000 });
  return { iterations, residual, ...device.traffic, seconds: (performance.now() - start) / 1000 };
}

export default async function measure(device, { ensemble, quarks, solvers, tolerance }) {
  const gauge = await thermalised(device, ensemble);
  const links = new QuarkLinks(gauge, { unitary: true });
  const costs = [];
  for (const quark of quarks) {
    const M = new WilsonOperator(links, quark);
    await M.update();
    const ofQuark = [];
    for (const choice of solvers) ofQuark.push(await device.scope(() => costOf(M, choice, tolerance)));
    costs.push(ofQuark);
  }
  return { domains: gauge.geometry.domains, plaquette: await plaquette(gauge), costs };
}

/** What the Schwarz solver saves in exchanges and sums, counted on real ranks. It prints the table of docs/lattice/schwarz.md. */
import { expect, it } from 'vitest';
import { CLOVER } from '../lattice/wilson-checks.js';
import { onRanks } from '../support/ranks.js';

const RANKS = Number(process.env.ERGODIC_VALIDATE_RANKS ?? 2);

/** On 16 ranks each domain is one block. Fewer ranks hold several, which changes no iteration. */
const block = [8, 8, 8, 8];

/** The critical κ are about 0.1571 and 0.1352. */
const QUARKS = [
  { ...CLOVER, kappa: 0.1555, csw: 0 },
  { ...CLOVER, kappa: 0.1342, csw: 1.769 },
];

const SOLVERS = {
  BiCGStab: { method: 'bicgstab', precision: 'mixed' },
  'Schwarz, no overlap': { method: 'schwarz', precision: 'mixed', schwarz: { block, overlap: 0 } },
  Schwarz: { method: 'schwarz', precision: 'mixed', schwarz: { block } },
  'Schwarz, in 16 bits': { method: 'schwarz', precision: 'half', schwarz: { block } },
};

it('cuts exchanges and sums threefold against BiCGStab, for light quarks on a thermalised field', async () => {
  const { domains, plaquette, costs } = await onRanks(RANKS, new URL('schwarz-traffic.js', import.meta.url), {
    ensemble: { lattice: [16, 16, 16, 16], beta: 6, steps: 100 },
    quarks: QUARKS,
    solvers: Object.values(SOLVERS),
    tolerance: 1e-10,
  });
  console.log(`${domains.join('×')} domains, plaquette ${plaquette.toFixed(5)}`);
  expect(Math.abs(plaquette - 0.5937)).toBeLessThan(1e-3);

  QUARKS.forEach(({ kappa, csw }, k) => {
    Object.keys(SOLVERS).forEach((name, s) => {
      const { iterations, exchanges, sums, bytes, seconds } = costs[k][s];
      console.log(
        `κ = ${kappa}, c_sw = ${csw}, ${name}: ${iterations} iterations, ${exchanges} exchanges, ${sums} sums, ` +
          `${(bytes / 1e6).toFixed(0)} MB sent by a rank, ${seconds.toFixed(3)} s`,
      );
    });
    const [bicgstab, , schwarz] = costs[k];
    expect.soft(bicgstab.exchanges / schwarz.exchanges).toBeGreaterThan(3);
    expect.soft(bicgstab.sums / schwarz.sums).toBeGreaterThan(3);
  });
});

/** The staggered operator on random links. */
import { EVEN } from '../src/lattice/geometry.js';
import { setColourNoise } from '../src/lattice/staggered/field.js';
import { StaggeredOperator } from '../src/lattice/staggered/operator.js';
import { vectorIn } from '../src/linalg/operator.js';
import { type Bench, besideCopy, type Figure, timed } from './benchmark.js';
import { randomLinks } from './lattice-fields.js';

/** K, which is two hops. Every quark runs the same kernel, whatever its phases. */
export async function staggered(bench: Bench): Promise<Figure[]> {
  const { device, geometry } = bench;
  const K = new StaggeredOperator(
    randomLinks(bench),
    { action: 'staggered', mass: 0.01, imaginaryMu: 1, charge: 2 / 3, timeBoundary: 'antiperiodic' },
    1,
  );

  const figures = [];
  for (const precision of ['single', 'double'] as const) {
    const [source, result] = [vectorIn(K.space, precision), vectorIn(K.space, precision)];
    setColourNoise(source, geometry, EVEN, { seed: 1, step: 1, purpose: 0 });
    const time = await timed(device, () => K.apply(result, source));
    const note = `${time.bytes / geometry.halfVolume} bytes a site`;
    figures.push({ ...besideCopy(`staggered operator, ${precision}`, time, bench), note });
  }
  return figures;
}

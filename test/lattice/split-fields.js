/** A program for `onRanks`: what only quarks ask of a split gauge field, reduced to numbers that no split may change. */
import { reads } from '../../dist/src/compute/kernel.js';
import { select } from '../../dist/src/compute/language/index.js';
import { reduction } from '../../dist/src/compute/reduce.js';
import { gaugeTerm } from '../../dist/src/lattice/gauge/action.js';
import { CoulombGauge, rotationIndex } from '../../dist/src/lattice/gauge/coulomb.js';
import { GaugeField, linkField } from '../../dist/src/lattice/gauge/field.js';
import { Geometry, geometryParameter, TIME } from '../../dist/src/lattice/geometry.js';
import { Momenta } from '../../dist/src/lattice/hmc/momenta.js';
import { StoutSmearing } from '../../dist/src/lattice/smearing/stout.js';

const SLICE = 3;

/** Each site has a weight of its own, so that a rotation in the wrong place shows. */
const rotationTraces = reduction({
  name: 'rotationTraces',
  terms: 1,
  parameters: { geometry: geometryParameter, g: reads(linkField) },
  cost: () => ({ flops: 0, bytes: 0 }),
  body(item, { geometry, g }) {
    const x = geometry.siteOfItem(item);
    const term = g.at(rotationIndex(geometry, x)).trace().re.mul(x.globalIndex.toReal('double').sin());
    return [select(x.coordinate(TIME).eq(SLICE), term, term.like(0))];
  },
});

export default async function splitFields(device, { lattice, domains }) {
  const geometry = Geometry.of({ lattice, boundary: 'periodic', domains }, device.ranks);
  const gauge = new GaugeField(device, geometry);
  gauge.setHot(1);

  const smearing = new StoutSmearing(gauge, { steps: 3, rho: 0.1 });
  const term = smearing.pullBack(
    gaugeTerm(smearing.smeared, { action: 'wilson', beta: 5, boundaryWeight: 1 }),
  );
  const momenta = new Momenta(gauge);
  await momenta.refresh({ seed: 1, step: 1 });
  await term.kick(momenta, 0.5);

  const coulomb = new CoulombGauge(smearing.smeared);
  await coulomb.fix(SLICE);
  const [rotations] = await rotationTraces.total(device, geometry.volume, { geometry, g: coulomb.rotations });
  return { smearedAction: await term.action(), kickedEnergy: await momenta.kineticEnergy(), rotations };
}

/** Does each task on the ranks' domains, and on the whole lattice on one rank alone. */
import { Instrument } from '../../../dist/src/kinds/lattice/measurements/instrument.js';
import { measurementSchema } from '../../../dist/src/kinds/lattice/measurements/specs.js';
import { validated } from '../../../dist/src/kinds/validation.js';
import { imposeBoundaries } from '../../../dist/src/lattice/gauge/boundaries.js';
import { GaugeField } from '../../../dist/src/lattice/gauge/field.js';
import { EVEN, Geometry } from '../../../dist/src/lattice/geometry.js';
import { Momenta } from '../../../dist/src/lattice/hmc/momenta.js';
import { seaTerms } from '../../../dist/src/lattice/hmc/sea-terms.js';
import { sumOfTerms } from '../../../dist/src/lattice/hmc/term.js';
import { QuarkLinks } from '../../../dist/src/lattice/quarks/links.js';
import { PURPOSE, purposesFrom } from '../../../dist/src/lattice/random-purposes.js';
import { setColourNoise } from '../../../dist/src/lattice/staggered/field.js';
import { StaggeredOperator } from '../../../dist/src/lattice/staggered/operator.js';
import { cloverDeterminant } from '../../../dist/src/lattice/wilson/clover/determinant.js';
import { WilsonOperator } from '../../../dist/src/lattice/wilson/operator.js';
import { vectorIn } from '../../../dist/src/linalg/operator.js';

const DRAW = { seed: 1, step: 1 };
const upTo = (count) => Array.from({ length: count }, (_, k) => k);

/** The reals at the even sites of `domain`, from a block that lives on `geometry`. */
async function realsOn(domain, geometry, block, reals, columns) {
  const values = await block.read();
  const { lanes } = block.device.target;
  const width = reals % 4 === 0 ? 4 : 2;
  const found = [];
  for (const place of upTo(domain.volume)) {
    const strides = upTo(4).map((mu) => domain.local.slice(0, mu).reduce((a, b) => a * b, 1));
    const site = upTo(4).map(
      (mu) => (Math.floor(place / strides[mu]) % domain.local[mu]) + domain.origin[mu],
    );
    if (site.reduce((a, b) => a + b) % 2 === 1) continue;
    const index =
      site.reduceRight((slower, x, mu) => slower * geometry.local[mu] + x - geometry.origin[mu], 0) >> 1;
    for (const column of upTo(columns)) {
      const first =
        (column * values.length) / columns + (index - (index % lanes)) * reals + (index % lanes) * width;
      found.push(...upTo(reals).map((k) => values[first + (k - (k % width)) * lanes + (k % width)]));
    }
  }
  return found;
}

const TASKS = {
  /** The even-odd operator on noise, twice: launched, and then replayed. */
  async operator(gauge, { quark, precision, columns = 1, magneticFlux = 0 }, domain) {
    const { device, geometry } = gauge;
    const links = new QuarkLinks(gauge);
    const isWilson = quark.action === 'wilson';
    const M = isWilson
      ? new WilsonOperator(links, quark, columns)
      : new StaggeredOperator(links, quark, magneticFlux);
    const [x, y] = [vectorIn(M.space, precision), vectorIn(M.space, precision)];
    const streams = upTo(columns).map((purpose) => ({ ...DRAW, purpose }));
    if (isWilson) M.setNoise(x, streams);
    else setColourNoise(x, geometry, EVEN, streams[0]);
    await (isWilson ? M : links).update();
    M.apply(y, x);
    device.record(() => (M.adjoint ?? M).apply(x, y)).replay();
    return { values: await realsOn(domain, geometry, x, isWilson ? 24 : 6, columns) };
  },

  /** The sea's action, and the kinetic energy that its force gives to random momenta. */
  async sea(gauge, { quarks, solver, forcePrecision = 'double', magneticFlux = 0 }) {
    const goal = { tolerance: 1e-12, maxIterations: 2000 };
    const nextPurpose = purposesFrom(PURPOSE.pseudofermions);
    const shared = { magneticFlux, solver, actionGoal: goal, forceGoal: goal, forcePrecision, nextPurpose };
    const sea = sumOfTerms(
      seaTerms(gauge, quarks, { ...shared, onSolved: () => {} }).map(({ term }) => term),
    );
    const momenta = new Momenta(gauge, forcePrecision);
    await momenta.refresh(DRAW);
    const drawn = await sea.refresh(DRAW);
    await sea.kick(momenta, 1);
    return { drawn: [drawn], action: [await sea.action()], kinetic: [await momenta.kineticEnergy()] };
  },

  async determinant(gauge, { quark }) {
    const M = new WilsonOperator(new QuarkLinks(gauge), quark);
    return { action: [await cloverDeterminant(M, 1).action()] };
  },

  /** The numbers in the error that another task ends with. */
  async refusal(gauge, { of, cause, ...settings }) {
    const { message = 'there was no error' } = await TASKS[of](gauge, settings).catch((error) => error);
    if (!message.includes(cause)) throw new Error(`expected "${cause}", but ${message}`);
    return { numbers: message.match(/\d+(\.\d+)?/g).map(Number) };
  },

  async measurement(gauge, { measurement, theory }) {
    const { global, boundary } = gauge.geometry;
    const bare = { lattice: Geometry.latticeOf(global, boundary), boundary, quarks: [], magneticFlux: 0 };
    const spec = validated(measurementSchema(), measurement);
    const [instrument] = await Instrument.forAll([spec], gauge, { ...bare, ...theory }, () => {});
    const families = {};
    for (const [name, value] of Object.entries(await instrument.observables(DRAW)))
      (families[name.replace(/\.\d+$/, '')] ??= []).push(value);
    return families;
  },
};

/** The largest difference, as a share of the largest expected value. */
function deviation(found, expected) {
  const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return largest(expected.map((value, k) => found[k] - value)) / largest(expected);
}

/** Gives, for each task and each of its results, the largest deviation on any rank from that of the whole lattice. */
export default async function compare(device, { lattice, boundary = 'periodic', domains, tasks }) {
  const { ranks } = device;
  const domain = Geometry.of({ lattice, boundary, domains }, ranks);
  const deviations = {};
  for (const [name, { task, ...settings }] of Object.entries(tasks)) {
    const on = (geometry) =>
      device.scope(() => {
        const gauge = new GaugeField(device, geometry);
        gauge.setHot(1);
        imposeBoundaries(gauge, {});
        return TASKS[task](gauge, settings, domain);
      });
    const found = await on(domain);
    const whole = () => device.alone(() => on(Geometry.of({ lattice, boundary })));
    // Only an operator's result differs from rank to rank.
    const expected = task === 'operator' ? await whole() : await ranks.lead(whole);
    deviations[name] = {};
    for (const result of Object.keys(expected)) {
      const own = Float64Array.of(deviation(found[result], expected[result]));
      deviations[name][result] = Math.max(...ranks.gatherAll(own));
    }
  }
  return deviations;
}

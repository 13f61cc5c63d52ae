/** The links and the quark that the lattice benchmarks share. */
import { GaugeField } from '../src/lattice/gauge/field.js';
import { heatbath } from '../src/lattice/gauge/heatbath.js';
import { QuarkLinks } from '../src/lattice/quarks/links.js';
import type { GaugeAction, WilsonQuark } from '../src/lattice/theory.js';
import type { Bench } from './benchmark.js';

/** Read as two rows, as in a chain. */
export function randomLinks({ device, geometry }: Pick<Bench, 'device' | 'geometry'>): QuarkLinks {
  const links = new QuarkLinks(new GaugeField(device, geometry), { unitary: true });
  links.gauge.setHot(1);
  links.update();
  return links;
}

/** From a cold start, by this many sweeps of the heat bath, each with one of overrelaxation. */
export function thermalize(gauge: GaugeField, gluons: GaugeAction, sweeps: number): Promise<unknown> {
  gauge.setCold();
  return gauge.device.scope(() =>
    heatbath(gauge, gluons, { sweeps, overrelaxation: 1 })({ seed: 1, step: 1 }),
  );
}

/** A quenched field of Wilson's action at β = 6, where the lattice spacing is 0.093 fm. */
export async function quenchedLinks({ device, geometry }: Bench, sweeps: number): Promise<QuarkLinks> {
  const gauge = new GaugeField(device, geometry);
  await thermalize(gauge, { action: 'wilson', beta: 6, boundaryWeight: 1 }, sweeps);
  return new QuarkLinks(gauge, { unitary: true });
}

export function wilsonQuark(kappa: number, csw = 0): WilsonQuark {
  return {
    action: 'wilson',
    kappa,
    csw,
    twistedMass: 0,
    timeBoundary: 'antiperiodic',
    theta: 0,
    boundaryWeight: 1,
  };
}

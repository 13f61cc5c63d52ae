/** The links and the quark that the lattice benchmarks share. */
import { GaugeField } from '../src/lattice/gauge/field.js';
import { QuarkLinks } from '../src/lattice/quarks/links.js';
import type { WilsonQuark } from '../src/lattice/theory.js';
import type { Bench } from './benchmark.js';

/** Read as two rows, as in a chain. */
export function randomLinks({ device, geometry }: Pick<Bench, 'device' | 'geometry'>): QuarkLinks {
  const links = new QuarkLinks(new GaugeField(device, geometry), { unitary: true });
  links.gauge.setHot(1);
  links.update();
  return links;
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

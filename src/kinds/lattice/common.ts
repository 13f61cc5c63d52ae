/** The glue that the lattice kinds share: configuration files, tolerances and the basic observables. */
import type { Extents } from '../../lattice/extents.js';
import type { Configuration } from '../../lattice/formats/configuration.js';
import { openConfiguration } from '../../lattice/formats/read.js';
import type { GaugeField } from '../../lattice/gauge/field.js';
import { plaquette } from '../../lattice/gauge/observables.js';
import { polyakovMeter } from '../../lattice/gauge/polyakov.js';
import type { WholeField } from '../../lattice/gauge/whole-field.js';
import type { Boundary } from '../../lattice/geometry.js';
import { attainableTolerance } from '../../linalg/attainable.js';
import { withInput } from '../inputs.js';
import type { Inputs, SimulationContext } from '../kind.js';

/** Reads the headers of the file that `field` names. `slices` are the extents that it should store, where known. */
export function configurationAt(
  field: string,
  inputs: Inputs,
  slices: Extents | undefined,
): Promise<Configuration> {
  return withInput(inputs, field, (source) => openConfiguration(source, slices));
}

/** Collective. The first rank reads the file that `field` names, through `checked`. */
export function loadFile(
  whole: WholeField,
  field: string,
  inputs: Inputs,
  checked = (slices: AsyncIterable<Float64Array>) => slices,
): Promise<void> {
  const { global } = whole.gauge.geometry;
  return withInput(inputs, field, (source) =>
    whole.load(async () => checked((await openConfiguration(source, global)).slices())),
  );
}

/** The nearest tolerance that the device can meet. The log says so where it is not the one asked. */
export function attainable(
  tolerance: number,
  { device, log }: Pick<SimulationContext, 'device' | 'log'>,
): number {
  const nearest = attainableTolerance(tolerance, device);
  if (nearest !== tolerance)
    log('info', `on this device, solves stop at a residual of ${nearest} and not ${tolerance}`);
  return nearest;
}

/** No Polyakov loop closes on a lattice that ends in time. */
export function gaugeObservableNames(boundary: Boundary): string[] {
  return boundary === 'periodic' ? ['plaquette', 'polyakovRe', 'polyakovIm', 'polyakovAbs'] : ['plaquette'];
}

/** Allocates, and gives the function that measures them. */
export function gaugeObserver(gauge: GaugeField): () => Promise<Record<string, number>> {
  const polyakovLoop = gauge.geometry.boundary === 'periodic' ? polyakovMeter(gauge) : undefined;
  async function observe(): Promise<Record<string, number>> {
    const mean = await plaquette(gauge);
    if (!polyakovLoop) return { plaquette: mean };
    const [polyakovRe, polyakovIm] = await polyakovLoop();
    return { plaquette: mean, polyakovRe, polyakovIm, polyakovAbs: Math.hypot(polyakovRe, polyakovIm) };
  }
  return () => gauge.device.phase('measure', observe);
}

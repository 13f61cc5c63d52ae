/** The temperatures that a job does not give: at the start, and of fluid that enters. */
import type { Given } from '../../../fem/flow/given.js';
import { pointAt } from '../../../fem/mesh/mesh.js';
import { gather, indicesWhere } from '../../../fem/mesh/sorting.js';
import { given } from '../feature.js';
import type { FlowSpec } from '../spec.js';
import type { HeatSite } from './problem.js';

export interface Fallback {
  temperature: Given;
  /** Where it is taken from, unless that is surely meant. */
  origin: string | undefined;
}

/** Of one boundary's temperature, or that of its surroundings, at t = 0. */
function meanOn(
  { boundaries }: FlowSpec,
  { given: mesh, owners }: HeatSite,
  index: number,
): number | undefined {
  const { temperature, heatTransfer, inflowTemperature } = boundaries[index] ?? {};
  const written = temperature ?? heatTransfer?.ambient ?? inflowTemperature;
  if (typeof written !== 'string') return written;
  const formula = given(`spec.boundaries.${index}`, written);
  const nodes = gather(
    mesh.facets,
    mesh.dimension,
    indicesWhere(owners.length, (facet) => owners[facet] === index),
  );
  return nodes.reduce((total, node) => total + formula.at(pointAt(mesh, node), 0), 0) / nodes.length;
}

export function fallbacksOf(spec: FlowSpec, site: HeatSite): Record<'initial' | 'entering', Fallback> {
  const { heat: { reference, expansion } = {}, boundaries, initial, time } = spec;
  const from = (value: string | number | undefined, origin?: string): Fallback | undefined =>
    value === undefined ? undefined : { temperature: given('spec.initial.temperature', value), origin };

  const inlet = boundaries.findIndex(
    ({ type, temperature }, index) =>
      type === 'velocity' && temperature !== undefined && site.open.has(index),
  );
  const ofInlet = from(meanOn(spec, site, inlet), 'that of the first inlet');
  const ofStart = from(initial.temperature, 'initial.temperature') ?? from(reference, 'heat.reference');
  const zero = from(0, 'for want of any other') as Fallback;
  // Around a buoyant flow is fluid at the reference temperature.
  const entering = (expansion ? from(reference) : undefined) ?? ofInlet ?? ofStart ?? zero;

  const levels = time === 'steady' ? boundaries.flatMap((_, index) => meanOn(spec, site, index) ?? []) : [];
  const guess = levels.length > 0 ? from(levels.reduce((a, b) => a + b) / levels.length) : undefined;
  return { initial: ofStart ?? ofInlet ?? guess ?? zero, entering };
}

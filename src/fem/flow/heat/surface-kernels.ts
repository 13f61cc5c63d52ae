/** The kernels of surfaces.ts: what a boundary adds to the equations of its nodes, and the sums of the heat that crosses it. */
import {
  integers,
  kernel,
  optional,
  reads,
  real,
  reals,
  struct,
  type Views,
  writes,
} from '../../../compute/kernel.js';
import { type Int, Real } from '../../../compute/language/index.js';
import { reduction } from '../../../compute/reduce.js';
import { sum, Vec } from '../../elements/vec.js';
import { dimensionParameter, velocityAt } from '../state.js';

const patch = {
  nodes: reads(integers()),
  /** ∫ φ dS and ∫ φ n dS */
  sizes: reads(reals()),
  vectors: reads(reals()),
  dimension: dimensionParameter,
  stream: optional(struct({ wind: reads(reals()), capacity: real(), spill: optional(reads(reals())) })),
  /** The flux, the coefficient of transfer and the ambient temperature. */
  exchange: optional(struct({ values: reads(reals()), heatsInflow: real() })),
};
type Patch = Views<typeof patch>;

/** −ρc ∫ φ a·n dS */
function inflowAt(item: Int, { nodes, vectors, dimension, stream }: Patch): Real {
  if (!stream) return Real.of('double', 0);
  const area = Vec.load(vectors, item.mul(dimension), dimension);
  const node = nodes.at(item);
  const outflow = velocityAt(stream.wind, node, dimension)
    .dot(area)
    .add(stream.spill?.at(node) ?? 0);
  return outflow.mul(stream.capacity).neg();
}

/** Fluid that enters is brought to the ambient temperature by Danckwerts's condition, k ∂T/∂n = ρc |a·n| (ambient − T). */
function exchangeAt(item: Int, views: Patch): Record<'sink' | 'supply', Real> {
  const { sizes, exchange } = views;
  if (!exchange) return { sink: Real.of('double', 0), supply: Real.of('double', 0) };
  const [flux, transfer, ambient] = Vec.load(exchange.values, item.mul(3), 3).parts as [Real, Real, Real];
  const sink = transfer.fma(sizes.at(item), inflowAt(item, views).max(0).mul(exchange.heatsInflow));
  return { sink, supply: sink.fma(ambient, flux.mul(sizes.at(item))) };
}

export const addExchange = kernel({
  name: 'addHeatExchange',
  parameters: { sink: writes(reals()), supply: writes(reals()), on: struct(patch) },
  cost: () => ({ flops: 14, bytes: 116 }),
  body(item, { sink, supply, on }) {
    const [node, added] = [on.nodes.at(item), exchangeAt(item, on)];
    sink.set(node, sink.at(node).add(added.sink));
    supply.set(node, supply.at(node).add(added.supply));
  },
});

export const sumConducted = reduction({
  name: 'sumConductedHeat',
  terms: 1,
  parameters: {
    on: struct(patch),
    temperature: reads(reals()),
    /** A node's reaction is shared by area among the boundaries that give it a temperature. */
    held: optional(
      struct({
        imbalance: reads(reals()),
        sink: reads(reals()),
        supply: reads(reals()),
        sizes: reads(reals()),
      }),
    ),
  },
  cost: () => ({ flops: 20, bytes: 120 }),
  body(item, { on, temperature, held }) {
    const node = on.nodes.at(item);
    const T = temperature.at(node);
    if (!held) {
      const { sink, supply } = exchangeAt(item, on);
      return [supply.sub(sink.mul(T))];
    }
    const reaction = held.sink.at(node).fma(T, held.imbalance.at(node)).sub(held.supply.at(node));
    return [reaction.mul(on.sizes.at(item).div(held.sizes.at(item)))];
  },
});

/** ∫ (T − reference) a·n dS. On a facet of d nodes, ∫ φᵢφⱼ = A (1 + δᵢⱼ) / (d (d + 1)). */
export const sumCarried = reduction({
  name: 'sumCarriedHeat',
  terms: 1,
  parameters: {
    corners: reads(integers()),
    areas: reads(reals()),
    wind: reads(reals()),
    wallLayer: optional(reads(reals())),
    temperature: reads(reals()),
    reference: real(),
    dimension: dimensionParameter,
  },
  cost: ({ dimension }) => ({ flops: 4 * dimension ** 2, bytes: 20 * dimension }),
  body(facet, { corners, areas, wind, wallLayer, temperature, reference, dimension }) {
    const first = facet.mul(dimension);
    const area = Vec.load(areas, first, dimension);
    const nodes = area.parts.map((_, corner) => corners.at(first.add(corner)));
    const excess = nodes.map((node) =>
      temperature
        .at(node)
        .add(wallLayer?.at(node.mul(2)) ?? 0)
        .sub(reference),
    );
    const outflow = nodes.map((node) => velocityAt(wind, node, dimension).dot(area));
    return [
      sum(excess)
        .fma(sum(outflow), new Vec(excess).dot(new Vec(outflow)))
        .mul(1 / (dimension * (dimension + 1))),
    ];
  },
});

export const sumSpilt = reduction({
  name: 'sumSpiltHeat',
  terms: 1,
  parameters: {
    nodes: reads(integers()),
    spill: reads(reals()),
    wallLayer: optional(reads(reals())),
    temperature: reads(reals()),
    reference: real(),
  },
  cost: () => ({ flops: 3, bytes: 28 }),
  body(item, { nodes, spill, wallLayer, temperature, reference }) {
    const node = nodes.at(item);
    const carried = temperature.at(node).add(wallLayer?.at(node.mul(2)) ?? 0);
    return [carried.sub(reference).mul(spill.at(node))];
  },
});

/** What enters, and what would if the wind all blew inward. */
export const sumInflow = reduction({
  name: 'sumHeatedInflow',
  terms: 2,
  parameters: { on: struct(patch) },
  cost: () => ({ flops: 16, bytes: 60 }),
  body(item, { on }) {
    const { stream, nodes, sizes, dimension } = on;
    const a = stream
      ? velocityAt(stream.wind, nodes.at(item), dimension).times(stream.capacity)
      : Vec.zero(dimension);
    return [inflowAt(item, on).max(0), a.dot(a).sqrt().mul(sizes.at(item))];
  },
});

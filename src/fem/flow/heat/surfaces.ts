/**
 * What heat does at one boundary, lumped at its nodes, and how much enters there. Where the temperature is given, that is
 * the nodes' reaction: what their equations lack. It converges far faster than the gradient at the wall.
 */
import type { DeviceArray } from '../../../compute/device-array.js';
import type { RealArray } from '../../../compute/kernel.js';
import type { FacetSums } from '../../elements/facet-sums.js';
import type { Geometry } from '../../elements/geometry.js';
import { NodalFormulas } from '../nodal-formulas.js';
import type { Surface } from './problem.js';
import { addExchange, sumCarried, sumConducted, sumInflow, sumSpilt } from './surface-kernels.js';

type Nodal = DeviceArray<'f64'>;

/** A node's own terms, sink · T − supply. */
export interface Lumped {
  sink: Nodal;
  supply: Nodal;
}

/** The wind, and the capacity of what it carries. */
export interface Stream {
  wind: RealArray;
  capacity: number;
  wallLayer: RealArray | undefined;
  /** See ../spill.ts. */
  spill: RealArray | undefined;
}

/** An inflow below this share of the wind on a boundary is not worth a word. */
const TRICKLE = 1e-3;

type Facets = { nodes: readonly number[] }[];

function facetsByNode(surfaces: readonly Surface[]): Map<number, Facets> {
  const found = new Map<number, Facets>();
  for (const nodes of surfaces.flatMap(({ facets }) => facets)) {
    for (const node of nodes) found.set(node, [...(found.get(node) ?? []), { nodes }]);
  }
  return found;
}

export class HeatSurface {
  readonly name: string | undefined;
  private readonly nodes: DeviceArray<'u32'>;
  private readonly areas: FacetSums;
  private readonly crossed: { corners: DeviceArray<'u32'>; areas: DeviceArray<'f64'> } | undefined;
  private readonly exchange: NodalFormulas | undefined;
  private readonly held: { temperatures: NodalFormulas; areas: FacetSums } | undefined;

  /** `held` has the facets with a temperature around each node. The nodes that are not yet `fixed` become this one's. */
  private constructor(
    private readonly geometry: Geometry,
    private readonly surface: Surface,
    held: ReadonlyMap<number, Facets>,
    fixed: Uint32Array,
  ) {
    const { name, temperature, exchange } = surface;
    const around = facetsByNode([surface]);
    const nodes = [...around.keys()];
    this.name = name;
    this.nodes = geometry.mesh.device.array('u32', nodes.length).write(nodes);
    this.areas = geometry.around([...around.values()]);
    this.exchange =
      exchange && new NodalFormulas(geometry, nodes, [exchange.flux, exchange.transfer, exchange.ambient]);
    if (surface.isOpen && name !== undefined) {
      const corners = surface.facets.flat();
      this.crossed = {
        corners: geometry.mesh.device.array('u32', corners.length).write(corners),
        areas: geometry.sums(surface.facets.map((nodes) => [{ nodes, weight: 1 }])).vectors,
      };
    }
    if (!temperature) return;
    const own = nodes.filter((node) => fixed[node] === 0 && !surface.spared.has(node));
    for (const node of own) fixed[node] = 1;
    this.held = {
      temperatures: new NodalFormulas(geometry, own, [temperature]),
      areas: geometry.around(nodes.map((node) => held.get(node) ?? [])),
    };
  }

  /** With a mark for each node of the mesh whose temperature is given. */
  static all(
    geometry: Geometry,
    surfaces: readonly Surface[],
  ): { surfaces: HeatSurface[]; fixed: Uint32Array } {
    const fixed = new Uint32Array(geometry.mesh.nodeCount);
    const held = facetsByNode(surfaces.filter(({ temperature }) => temperature));
    const active = surfaces.filter(({ name, temperature, exchange }) => name ?? temperature ?? exchange);
    return { surfaces: active.map((surface) => new HeatSurface(geometry, surface, held, fixed)), fixed };
  }

  async impose(temperature: Nodal, time: number): Promise<void> {
    await this.held?.temperatures.update(time);
    this.held?.temperatures.writeTo(temperature);
  }

  async addTo({ sink, supply }: Lumped, time: number, stream: Stream | undefined): Promise<void> {
    if (!this.exchange) return;
    await this.exchange.update(time);
    sink.device.launch(addExchange, this.nodes.length, { sink, supply, on: this.patch(stream) });
  }

  /** What is conducted in, and what the fluid carries in above the reference temperature. */
  async heatFlow(
    solved: Lumped & { temperature: Nodal; imbalance: Nodal; reference: number },
    stream: Stream | undefined,
  ): Promise<number> {
    const held = this.held && { ...solved, sizes: this.held.areas.sizes };
    const args = { ...solved, on: this.patch(stream), held };
    const { device, dimension } = this.geometry.mesh;
    const [conducted = NaN] = await sumConducted.total(device, this.nodes.length, args);
    if (!this.crossed || !stream) return conducted;
    const across = { ...solved, ...this.crossed, ...stream, dimension };
    const [leaving = NaN] = await sumCarried.total(device, this.surface.facets.length, across);
    const { nodes } = this;
    const { spill } = stream;
    const [spilt = NaN] = spill
      ? await sumSpilt.total(device, nodes.length, { ...across, nodes, spill })
      : [0];
    return conducted - stream.capacity * (leaving + spilt);
  }

  /** The warning, if fluid enters at a temperature that the job does not give. */
  async doubt(stream: Stream | undefined): Promise<string[]> {
    const assumption = this.surface.exchange?.assumption;
    if (!assumption) return [];
    const [inflow = 0, most = 0] = await sumInflow.total(this.nodes.device, this.nodes.length, {
      on: this.patch(stream),
    });
    return inflow > TRICKLE * most ? [assumption] : [];
  }

  private patch(stream: Stream | undefined) {
    const { nodes, areas, exchange, surface } = this;
    return {
      nodes,
      sizes: areas.sizes,
      vectors: areas.vectors,
      dimension: this.geometry.mesh.dimension,
      stream: surface.isOpen ? stream : undefined,
      exchange: exchange && { values: exchange.values, heatsInflow: Number(surface.exchange?.heatsInflow) },
    };
  }
}

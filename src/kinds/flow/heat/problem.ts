/** From the spec of `cfd.flow` and its mesh to the problem of its heat. */
import type { Numbering } from '../../../fem/flow/fields.js';
import type { Exchange, HeatProblem, Material, Solid, Surface } from '../../../fem/flow/heat/problem.js';
import { momentsOf } from '../../../fem/flow/heat/scales.js';
import type { FlowProblem } from '../../../fem/flow/model.js';
import { grazingFacets } from '../../../fem/flow/turbulence/inflow.js';
import { Corners } from '../../../fem/mesh/corners.js';
import { describePoint } from '../../../fem/mesh/describe.js';
import { type Mesh, nodeCount, pointAt, simplexAt } from '../../../fem/mesh/mesh.js';
import type { FoldedMesh } from '../../../fem/mesh/periodic.js';
import { piecesOf } from '../../../fem/mesh/pieces.js';
import { gather, indicesWhere } from '../../../fem/mesh/sorting.js';
import { times, type Vector } from '../../../fem/mesh/vectors.js';
import { InputError } from '../../../io/input-error.js';
import { sortedByKey } from '../../../linalg/host/counting-sort.js';
import { given } from '../feature.js';
import type { BoundarySpec, FlowSpec } from '../spec.js';
import { isOpen, isThermal } from './checks.js';
import { type Fallback, fallbacksOf } from './defaults.js';
import { nameOf, nodesIn, type SolidSpec } from './solids.js';

/** The whole mesh: as it was given, and with its periodic sides joined. */
export interface HeatSite {
  given: Mesh;
  mesh: FoldedMesh;
  numbering: Numbering;
  owners: Int32Array;
  regions: Uint32Array | undefined;
  /** The boundaries that fluid may cross. */
  open: ReadonlySet<number>;
}

/** A given velocity that runs along its boundary lets nothing through, though the facets' normals may say so. */
export function openBoundaries(
  { boundaries, time }: FlowSpec,
  { boundaryNodes, owners }: FlowProblem,
): Set<number> {
  const grazing = grazingFacets(boundaryNodes, momentsOf(time === 'steady' ? 0 : time.end));
  const closed = new Set(grazing.map(({ index }) => owners[index]));
  return new Set(
    boundaries.flatMap((boundary, index) =>
      isOpen(boundary) && (boundary.displacement ?? !closed.has(index)) ? index : [],
    ),
  );
}

/** A steady run has no use for what it stores. */
function materialOf(
  field: string,
  { conductivity, capacity = 1, density = 1, source }: Omit<SolidSpec, 'name'>,
): Material {
  return {
    conductivity,
    capacity: density * capacity,
    source: source === undefined ? undefined : given(`${field}.source`, source),
  };
}

function solidsOf({ solids = [], fluid }: FlowSpec, { given: whole, mesh, regions }: HeatSite): Solid[] {
  if (!regions) return [];
  const corners = new Corners(whole);
  const inFluid = fluid && nodesIn(mesh, regions, 0);
  const { start, items } = sortedByKey(regions, solids.length + 1);
  return solids.map((solid, index) => {
    const volumes = new Float64Array(nodeCount(mesh));
    for (const cell of items.subarray(start[index + 1], start[index + 2])) {
      const share = corners.measure(cell).volume / corners.count;
      for (const node of simplexAt(mesh.cells, corners.count, cell))
        volumes[node] = (volumes[node] ?? 0) + share;
    }
    const nodes = indicesWhere(volumes.length, (node) => volumes[node] !== 0);
    // A node between several solids and the fluid counts once.
    const wetted = nodes.filter((node) => inFluid?.[node] === 1);
    if (inFluid) for (const node of wetted) inFluid[node] = 0;
    return {
      ...materialOf(`spec.solids.${index}`, solid),
      name: nameOf(solid),
      nodes,
      volumes: gather(volumes, 1, nodes),
      wetted,
    };
  });
}

function exchangeOf(
  field: string,
  boundary: BoundarySpec,
  isCrossed: boolean,
  fallback: Fallback,
  place: Vector,
): Exchange | undefined {
  const { temperature, heatFlux, heatTransfer, inflowTemperature } = boundary;
  const conducts = (heatFlux ?? heatTransfer) !== undefined;
  if (temperature !== undefined || !(conducts || isCrossed)) return undefined;
  const isAssumed = !conducts && inflowTemperature === undefined;
  const ambient = heatTransfer
    ? given(`${field}.heatTransfer.ambient`, heatTransfer.ambient)
    : inflowTemperature === undefined
      ? fallback.temperature
      : given(`${field}.inflowTemperature`, inflowTemperature);
  return {
    flux: given(`${field}.heatFlux`, heatFlux ?? 0),
    transfer: given(`${field}.heatTransfer.coefficient`, heatTransfer?.coefficient ?? 0),
    ambient,
    heatsInflow: !conducts,
    anchors: !conducts || Boolean(heatTransfer?.coefficient),
    assumption:
      isAssumed && fallback.origin
        ? `fluid enters through ${field}, which has no thermal condition, and was given the temperature ` +
          `${Number(ambient.at(place, 0).toPrecision(6))} (${fallback.origin}): set its inflowTemperature`
        : undefined,
  };
}

/** The nodes of solids that these facets touch without covering any of the solid. */
function rimOf(facets: readonly number[][], inSolid: Uint8Array): Set<number> {
  const covered = new Set(facets.filter((nodes) => nodes.every((node) => inSolid[node])).flat());
  return new Set(facets.flat().filter((node) => inSolid[node] && !covered.has(node)));
}

/** Walls come first, as they have the nodes that they share. */
function surfacesOf(
  { boundaries, solids = [] }: FlowSpec,
  { mesh, owners, open }: HeatSite,
  entering: Fallback,
  inSolid: Uint8Array,
): Surface[] {
  const taken = new Set([...boundaries.map(({ name }) => name), ...solids.map(nameOf)]);
  const { start, items } = sortedByKey(
    Uint32Array.from(owners, (owner) => owner + 1),
    boundaries.length + 1,
  );
  const surfaces = boundaries.flatMap((boundary, index) => {
    if (boundary.type === 'periodic') return [];
    const field = `spec.boundaries.${index}`;
    const implied = isThermal(boundary) && !taken.has(nameOf(boundary)) ? nameOf(boundary) : undefined;
    taken.add(implied);
    const facets = Array.from(items.subarray(start[index + 1], start[index + 2]), (facet) =>
      simplexAt(mesh.facets, mesh.dimension, facet),
    );
    return {
      name: boundary.name ?? implied,
      facets,
      spared: rimOf(open.has(index) ? facets : [], inSolid),
      isOpen: open.has(index),
      temperature:
        boundary.temperature === undefined ? undefined : given(`${field}.temperature`, boundary.temperature),
      exchange: exchangeOf(field, boundary, open.has(index), entering, pointAt(mesh, facets[0]?.[0] ?? 0)),
    };
  });
  return surfaces.sort((a, b) => Number(a.isOpen) - Number(b.isOpen));
}

/** A steady temperature needs a level in each separate part of the mesh. */
function checkAnchors(mesh: Mesh, surfaces: readonly Surface[]): void {
  const { all, holding } = piecesOf(mesh);
  const anchors = surfaces.filter(({ temperature, exchange }) => temperature ?? exchange?.anchors);
  const anchored = new Set(anchors.flatMap(({ facets }) => facets.map(([node = 0]) => holding(node))));
  const adrift = all.find((piece) => !anchored.has(piece));
  if (adrift === undefined) return;
  const remedy = 'a boundary with a "temperature" or a "heatTransfer"';
  const message =
    all.length === 1
      ? `has no steady temperature without ${remedy}`
      : `is in ${all.length} separate parts, and the one at ${describePoint(pointAt(mesh, adrift))} has no steady temperature ` +
        `without ${remedy}. Parts that touch must share their nodes: in Gmsh, use BooleanFragments`;
  throw new InputError([{ field: 'spec.mesh', message }]);
}

export function heatProblem(spec: FlowSpec, site: HeatSite): HeatProblem {
  const { heat, fluid, time } = spec;
  const { reference = 0, expansion = 0, gravity = [], turbulentPrandtl = 1 } = heat ?? {};
  const { initial, entering } = fallbacksOf(spec, site);
  const solids = solidsOf(spec, site);
  const inSolid = new Uint8Array(nodeCount(site.mesh));
  for (const { nodes } of solids) for (const node of nodes) inSolid[node] = 1;
  const surfaces = surfacesOf(spec, site, entering, inSolid);
  if (time === 'steady') checkAnchors(site.mesh, surfaces);
  const buoyancy = times(-expansion, gravity);
  return {
    mesh: site.mesh,
    material: heat
      ? materialOf('spec.heat', { ...heat, ...(fluid && { density: fluid.density }) })
      : { ...(solids[0] as Solid), source: undefined },
    solids,
    regions: site.regions,
    surfaces,
    initial: initial.temperature,
    reference,
    buoyancy: buoyancy.some((part) => part !== 0) ? buoyancy : undefined,
    turbulentPrandtl,
    duration: time === 'steady' ? 0 : time.end,
  };
}

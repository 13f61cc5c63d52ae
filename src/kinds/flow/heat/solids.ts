/** Shares the cells of a mesh out among the solids of a job and its fluid. */
import { describeGroup } from '../../../fem/mesh/describe.js';
import { cellCount, type Group, type Mesh, nodeCount, pointAt, simplexAt } from '../../../fem/mesh/mesh.js';
import { ABSENT, indicesWhere } from '../../../fem/mesh/sorting.js';
import { submesh, type Submesh } from '../../../fem/mesh/submesh.js';
import { centreOf } from '../../../fem/mesh/vectors.js';
import { compileFormula } from '../../../formula/compile.js';
import { InputError } from '../../../io/input-error.js';
import { quoted } from '../../../io/quoted.js';
import { selectorOf } from '../../mesh/fields.js';
import type { FlowSpec } from '../spec.js';

export type SolidSpec = NonNullable<FlowSpec['solids']>[number];

const MOST_LISTED = 40;

/** Its own name, or else that of the one group that it is. */
export function nameOf({
  name,
  group,
  where,
}: Pick<SolidSpec, 'name' | 'group' | 'where'>): string | undefined {
  return (
    name ?? (typeof group === 'string' && group !== '__proto__' && where === undefined ? group : undefined)
  );
}

function cellsOf(mesh: Mesh, solid: SolidSpec, refuse: (message: string) => never): Iterable<number> {
  const { group, where } = selectorOf(solid);
  const regions = mesh.groups.filter(({ dimension }) => dimension === mesh.dimension);
  const members = [group ?? []].flat().flatMap((key) => {
    const meant =
      regions.find(({ name }) => name === key) ?? regions.find(({ tag }) => String(tag) === String(key));
    const known =
      regions.slice(0, MOST_LISTED).map(describeGroup).join(', ') || 'none, so pick cells with "where"';
    return meant
      ? [...meant.members]
      : refuse(`there is no group of cells ${quoted(String(key))}: the mesh has ${known}`);
  });
  const candidates =
    group === undefined ? indicesWhere(cellCount(mesh), () => true) : Uint32Array.from(members);
  if (!where) return candidates;
  const holds = compileFormula(where);
  return candidates.filter((cell) => {
    const [x = 0, y = 0, z = 0] = centreOf(
      simplexAt(mesh.cells, mesh.dimension + 1, cell).map((node) => pointAt(mesh, node)),
    );
    return Boolean(holds(x, y, z, 0));
  });
}

/** The usual advice for a group inside the mesh, to cut the mesh there, would be wrong for one around a solid. */
export function refuseInterfaces({ boundaries, solids = [] }: FlowSpec, { groups }: Mesh): void {
  const inner = groups.filter(({ innerFacets, members }) => innerFacets && members.length === 0);
  const index = boundaries.findIndex(({ group = [] }) =>
    [group].flat().some((key) => inner.some(({ name, tag }) => key === name || key === tag)),
  );
  if (solids.length === 0 || index < 0) return;
  const message =
    'has a group inside the mesh. Where a solid meets the fluid is a wall already, and takes no condition: ' +
    'leave it out, and find its force and heat flow under the solid’s name';
  throw new InputError([{ field: `spec.boundaries.${index}`, message }]);
}

/** For each cell 0, or its solid counted from 1. */
export function regionsOf({ solids = [], heat, fluid }: FlowSpec, mesh: Mesh): Uint32Array | undefined {
  if (solids.length === 0) return undefined;
  const regions = new Uint32Array(cellCount(mesh));
  solids.forEach((solid, index) => {
    const refuse = (message: string): never => {
      throw new InputError([{ field: `spec.solids.${index}`, message: `matches no cell: ${message}` }]);
    };
    for (const cell of cellsOf(mesh, solid, refuse)) regions[cell] ||= index + 1;
    if (!regions.includes(index + 1))
      refuse('"where" is false at every centre, or earlier solids have them all');
  });
  if (fluid && !regions.includes(0))
    throw new InputError([
      { field: 'spec.solids', message: 'leave no cell to the fluid: to conduct alone, leave "fluid" out' },
    ]);
  if (!heat && regions.includes(0))
    throw new InputError([
      { field: 'spec.solids', message: 'leave some cells over: give their properties in "heat"' },
    ]);
  return regions;
}

/** Those of the cells in one region. */
export function nodesIn(mesh: Mesh, regions: Uint32Array, region: number): Uint8Array {
  const isIn = new Uint8Array(nodeCount(mesh));
  for (let at = 0; at < mesh.cells.length; at++)
    if (regions[Math.floor(at / (mesh.dimension + 1))] === region) isIn[mesh.cells[at] ?? 0] = 1;
  return isIn;
}

/** What it shares with a solid is a wall, and a group with that solid's name. */
export function fluidPart({ solids = [] }: FlowSpec, whole: Mesh, regions: Uint32Array): Submesh {
  const part = submesh(
    whole,
    indicesWhere(regions.length, (cell) => regions[cell] === 0),
  );
  const { mesh, facets, nodes } = part;
  const wetted = solids.flatMap((solid, index): Group | [] => {
    const name = nameOf(solid);
    if (name === undefined) return [];
    const isIn = nodesIn(whole, regions, index + 1);
    const isWetted = (facet: number) =>
      facets[facet] === ABSENT &&
      simplexAt(mesh.facets, mesh.dimension, facet).every((node) => isIn[nodes[node] ?? 0]);
    return {
      dimension: mesh.dimension - 1,
      tag: -(index + 1),
      name,
      members: indicesWhere(facets.length, isWetted),
    };
  });
  return { ...part, mesh: { ...mesh, groups: [...mesh.groups, ...wetted] } };
}

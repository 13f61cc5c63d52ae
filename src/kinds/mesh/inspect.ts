/** What `ergodic inspect` says of a mesh. */
import { describeFolds, foldedCells } from '../../fem/elements/cell-map.js';
import { elementMesh } from '../../fem/elements/element-mesh.js';
import { isGmsh } from '../../fem/formats/gmsh-file.js';
import { readGmsh } from '../../fem/formats/gmsh.js';
import { facetsIn } from '../../fem/mesh/boundaries.js';
import { describeBounds, describeGroup, describePlace, entitiesOf } from '../../fem/mesh/describe.js';
import {
  boundsOf,
  cellCount,
  facetCount,
  type Group,
  type Mesh,
  nodeCount,
  simplexAt,
} from '../../fem/mesh/mesh.js';
import { describeQuality, meshQuality, qualityWarnings } from '../../fem/mesh/quality.js';
import { worstCell } from '../../fem/mesh/shape.js';
import { ABSENT } from '../../fem/mesh/sorting.js';
import type { ByteSource } from '../../io/byte-source.js';
import type { Inspection, Inspector } from '../inspector.js';

type Line = Inspection['lines'][number];

function sizeOf(mesh: Mesh, { dimension, members }: Group): number {
  return dimension < mesh.dimension - 1 ? members.length / (dimension + 1) : members.length;
}

function groupLine(mesh: Mesh, group: Group): Line {
  const unit =
    ['cell', 'boundary facet'][mesh.dimension - group.dimension] ?? (group.dimension ? 'edge' : 'node');
  const size = sizeOf(mesh, group);
  const inner = group.innerFacets ? `, and ${group.innerFacets} inside the domain` : '';
  return [
    `Group of ${entitiesOf(group.dimension)}`,
    `${describeGroup(group)}: ${size} ${unit}${size === 1 ? '' : 's'}${inner}`,
  ];
}

function ungroupedFacets(mesh: Mesh): number {
  const groups = mesh.groups.filter(({ dimension }) => dimension === mesh.dimension - 1);
  return facetCount(mesh) - facetsIn(mesh, groups).length;
}

/** What quadratic elements would make of the curved edges. */
function curvatureOf(mesh: Mesh) {
  if (!mesh.curvedEdges) return { curved: null, folds: [] };
  const quadratic = elementMesh(mesh, 2);
  const folded = foldedCells(quadratic);
  const middles = quadratic
    .nodesOf(mesh.curvedEdges.ends, 1)
    .filter((node, at) => at % 3 === 2 && node !== ABSENT);
  return {
    curved: { edges: middles.length, nodes: nodeCount(quadratic), invertedCells: folded.length },
    folds: folded.length > 0 ? [`with quadratic elements, ${describeFolds(quadratic, folded)}`] : [],
  };
}

async function inspectMesh(source: ByteSource): Promise<Inspection> {
  const { mesh, format, listed, notes, warnings: faults } = await readGmsh(source);
  const quality = meshQuality(mesh);
  const { curved, folds } = curvatureOf(mesh);
  const warnings = [...faults, ...qualityWarnings(quality), ...folds];
  const { dimension } = mesh;
  const counts = { nodes: nodeCount(mesh), cells: cellCount(mesh), facets: facetCount(mesh) };
  const ungrouped = ungroupedFacets(mesh);
  const worst = worstCell(mesh);
  const worstPlace = describePlace(mesh, simplexAt(mesh.cells, dimension + 1, worst.cell));
  const groups = mesh.groups.map((group) => ({
    dimension: group.dimension,
    tag: group.tag,
    name: group.name ?? null,
    size: sizeOf(mesh, group),
    innerFacets: group.innerFacets ?? 0,
  }));

  const cells = `${counts.cells} ${dimension === 3 ? 'tetrahedra' : 'triangles'}`;
  const elements = Object.entries(listed.cells)
    .map(([kind, count]) => `${count} ${kind}`)
    .join(' and ');
  const orFrom = (used: string, given: string) =>
    used === given ? used : `${used}, from ${given} in the file`;
  return {
    facts: {
      content: 'mesh',
      format: 'gmsh',
      bytes: source.size,
      ...format,
      dimension,
      ...counts,
      ungroupedFacets: ungrouped,
      listed,
      groups,
      ...boundsOf(mesh),
      worstQuality: worst.quality,
      quality,
      curved,
      notes,
      warnings,
    },
    lines: [
      ['Format', `Gmsh ${format.version} mesh, ${format.binary ? 'binary' : 'ASCII'}`],
      ['Extent', `${dimension}D, ${describeBounds(mesh)}`],
      ['Nodes', orFrom(`${counts.nodes}`, `${listed.nodes}`)],
      ['Cells', orFrom(cells, elements)],
      ['Boundary', `${counts.facets} facets, ${ungrouped || 'none'} of them in no group`],
      ['Worst cell', `quality ${worst.quality.toPrecision(3)} (1 is regular), at ${worstPlace}`],
      ...describeQuality(quality),
      ...(curved
        ? [['Curved', `${curved.edges} edges; quadratic elements have ${curved.nodes} nodes`] satisfies Line]
        : []),
      ...mesh.groups.map((group) => groupLine(mesh, group)),
      ...warnings.map((warning): Line => ['Warning', warning]),
    ],
  };
}

export const meshInspector: Inspector = {
  description: 'a Gmsh mesh',
  recognises: isGmsh,
  inspect: inspectMesh,
};

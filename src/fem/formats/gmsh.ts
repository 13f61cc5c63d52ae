/** Gmsh meshes, versions 2.2 and 4.1, as text or binary. */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { buildMesh } from '../mesh/build.js';
import { cellCount, type Mesh, type MeshSize, nodeCount } from '../mesh/mesh.js';
import { distinct, joinedLists } from '../mesh/sorting.js';
import { blocksOf, isFlat, listedCells, rawMeshOf } from './gmsh-cells.js';
import type { GmshContent } from './gmsh-content.js';
import { type GmshFormat, readGmshFile } from './gmsh-file.js';
import { warningsOf } from './gmsh-warnings.js';

/** A file up to this size is counted. The size of a larger one is estimated from so much of its beginning. */
const COUNTED_BYTES = 2 ** 24;
/** Up to here, cells are built to be counted, so that those listed twice count once. That is done without a pause. */
const BUILT_ELEMENTS = 2 ** 15;
/** As text, a node has at least four digits and a blank after each. */
const LEAST_NODE_BYTES = 8;
/** With its six cells, a node of linear tetrahedra takes more than this, and one of quadratic ones less. */
const LINEAR_SOLID_NODE_BYTES = 170;

export interface GmshMesh {
  mesh: Mesh;
  format: GmshFormat;
  /** What the file itself lists: its nodes, used or not, and its cells by kind. */
  listed: { nodes: number; cells: Record<string, number> };
  /** What was changed on the way in, and what may not be as the user meant. */
  notes: string[];
  warnings: string[];
}

/** `order` is that of the elements that will be built on it. It decides only the notes. */
export async function readGmsh(source: ByteSource, order = 1): Promise<GmshMesh> {
  const { format, content } = await readGmshFile(source);
  const mesh = naming(source, () => buildMesh(rawMeshOf(content)));
  return { mesh, format, ...accountOf(content, mesh, order), warnings: warningsOf(content, mesh) };
}

export async function gmshSize(source: ByteSource, limit = COUNTED_BYTES): Promise<MeshSize> {
  const { content, isWhole } = await readGmshFile(source, limit);
  if (isWhole) return naming(source, () => countedSize(content));

  const { declaredNodes, points } = content;
  const mostNodes = Math.floor(source.size / LEAST_NODE_BYTES);
  if (declaredNodes > mostNodes) {
    throw new InputError(
      `${source.name} is truncated: its ${source.size} bytes cannot hold ${declaredNodes} nodes`,
    );
  }
  // A large mesh has about 2 triangles or 6 tetrahedra a node, and with them some 100 bytes.
  const nodes = declaredNodes || Math.ceil(source.size / 100);
  const isSolid = !isFlat(points.values);
  const doubt =
    isSolid && source.size > LINEAR_SOLID_NODE_BYTES * nodes ? {} : { mayCountMiddles: true as const };
  if (isSolid) return { dimension: 3, nodes, cells: 6 * nodes, ...doubt };
  return { dimension: points.length === 3 * nodes ? 2 : undefined, nodes, cells: 2 * nodes, ...doubt };
}

function countedSize(content: GmshContent): MeshSize {
  const { dimension, cells } = listedCells(content);
  const elements = blocksOf(content).reduce((sum, { tags }) => sum + tags.length, 0);
  if (elements > BUILT_ELEMENTS) {
    const corners = joinedLists(blocksOf(content).map((block) => block.corners.values));
    return { dimension, nodes: distinct(corners, content.points.length / 3).length, cells };
  }
  const raw = rawMeshOf(content);
  return { dimension, nodes: distinct(raw.cells, nodeCount(raw)).length, cells: cellCount(raw) };
}

function naming<T>(source: ByteSource, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${source.name}: ${error.message}`) : error;
  }
}

function accountOf(content: GmshContent, mesh: Mesh, usedOrder: number): Pick<GmshMesh, 'listed' | 'notes'> {
  const cells: Record<string, number> = {};
  const notes = new Set<string>();
  for (const { shape, order, nodes, tags } of blocksOf(content)) {
    if (shape.dimension !== mesh.dimension) continue;
    const kind = nodes > shape.corners ? `${nodes}-node ${shape.name}` : shape.name;
    cells[kind] = (cells[kind] ?? 0) + tags.length;
    if (order > usedOrder) {
      const use =
        usedOrder === 1
          ? 'linear elements use only the corners'
          : 'quadratic elements use only the corners and the middles of the edges';
      notes.add(`${use} of the mesh's ${kind}`);
    }
    const simplices = mesh.dimension === 3 ? 'tetrahedra' : 'triangles';
    if (shape.faces) notes.add(`the mesh's ${shape.name} are split into ${simplices}`);
  }
  return { listed: { nodes: content.points.length / 3, cells }, notes: [...notes] };
}

/** From the `mesh` of a spec to the mesh itself. */
import { gmshSize, readGmsh } from '../../fem/formats/gmsh.js';
import { boxMesh, boxSize } from '../../fem/mesh/box.js';
import type { Mesh, MeshSize } from '../../fem/mesh/mesh.js';
import { oncePerSource } from '../../io/byte-source.js';
import { withInput } from '../inputs.js';
import type { FileReference, Inputs, SimulationContext } from '../kind.js';
import { blamed } from './refusal.js';
import { MESH_FIELD, type MeshSpec } from './schema.js';

export function meshFiles(spec: MeshSpec): Map<string, FileReference> {
  return new Map('file' in spec ? [[MESH_FIELD, spec]] : []);
}

const sizeOfFile = oncePerSource((source) => gmshSize(source));

/** Quick, as it builds no mesh. The counts of a large file are estimates. */
export async function meshSize(spec: MeshSpec, inputs: Inputs): Promise<MeshSize> {
  return 'box' in spec ? boxSize(spec.box) : withInput(inputs, MESH_FIELD, sizeOfFile);
}

/** `log` hears what was changed on the way, such as cells that were split, for elements of this `order`. */
export async function loadMesh(
  spec: MeshSpec,
  inputs: Inputs,
  log?: SimulationContext['log'],
  order = 1,
): Promise<Mesh> {
  if ('box' in spec) return blamed(`${MESH_FIELD}.box`, () => boxMesh(spec.box));
  const { mesh, notes, warnings } = await withInput(inputs, MESH_FIELD, (source) => readGmsh(source, order));
  for (const note of notes) log?.('info', note);
  for (const warning of warnings) log?.('warning', warning);
  return mesh;
}

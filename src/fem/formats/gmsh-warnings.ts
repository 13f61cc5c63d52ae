/** What may not be as the user meant in a Gmsh file that can be read. */
import { describeGroup } from '../mesh/describe.js';
import type { Mesh } from '../mesh/mesh.js';
import { seamWarnings } from '../mesh/seams.js';
import { blocksOf, SAVE_HINT } from './gmsh-cells.js';
import type { GmshContent } from './gmsh-content.js';

export function warningsOf(content: GmshContent, mesh: Mesh): string[] {
  const warnings = [...seamWarnings(mesh), ...innerFacetWarnings(mesh)];
  if (content.names.length > 0 && blocksOf(content).every(({ physicals }) => physicals.length === 0)) {
    warnings.push(
      'the mesh names groups, but puts no element in them, as -save_all does in format 2.2. ' +
        'Save it without that option, or in format 4.1',
    );
  }
  if (content.hasVolumes && mesh.dimension === 2) {
    warnings.push(
      'the geometry has volumes, but the file has only a flat surface, which is read as a 2D mesh. ' +
        `For a 3D mesh, run gmsh -3. ${SAVE_HINT}, so the domain needs a Physical Volume`,
    );
  }
  const { declared, found } = content.partitions;
  if (found.size < declared) {
    warnings.push(
      `the file holds only ${found.size} of the mesh's ${declared} partitions, so a boundary runs where the others ` +
        'would join. Save the whole mesh in one file, without -part_split',
    );
  }
  return warnings;
}

/** A group that is wholly inside is often only an interface, and is refused if a boundary picks it. */
function innerFacetWarnings({ groups }: Mesh): string[] {
  return groups
    .filter(({ members, innerFacets }) => members.length > 0 && innerFacets)
    .map(
      (group) =>
        `the group ${describeGroup(group)} lies partly inside the domain, and only its facets on the boundary count. ` +
        'A thin wall must be a slit in the mesh',
    );
}

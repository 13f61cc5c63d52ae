/** A plain writer of every layout of a Gmsh file, from the format's description. */
import { readGmsh } from '../../../src/fem/formats/gmsh.js';
import type { Mesh } from '../../../src/fem/mesh/mesh.js';
import { memorySource } from '../../../src/io/byte-source.js';
import { rowsOf } from '../mesh/plain.js';

export interface Layout {
  version: '2.2' | '4.1';
  order?: 'LE' | 'BE';
  sizeBytes?: 4 | 8;
  parametric?: boolean;
  /** Between the tags of one node and the next. */
  gap?: number;
}

export const read = (file: string | Uint8Array) =>
  readGmsh(memorySource('a.msh', new Uint8Array(Buffer.from(file))));

/** Each group of facets is an entity. The cells are another, which is in the groups 1 and 2. */
export function gmshFile(mesh: Mesh, { version, order, sizeBytes = 8, parametric, gap = 1 }: Layout): Buffer {
  const parts: Buffer[] = [];
  const text = (line: string) => parts.push(Buffer.from(`${line}\n`));
  /** `types` has a letter for each value, or for the last and all after it: int, size or double. */
  function record(types: string, values: number[]) {
    if (!order) return text(values.join(' '));
    values.forEach((value, index) => {
      const type = types[index] ?? types.at(-1);
      const bytes = Buffer.alloc(type === 'd' ? 8 : type === 's' ? sizeBytes : 4);
      if (type === 'd') bytes[`writeDouble${order}`](value);
      else if (bytes.length === 8) bytes[`writeBigUInt64${order}`](BigInt(value));
      else bytes[`writeInt32${order}`](value);
      parts.push(bytes);
    });
  }
  function section(name: string, write: () => void) {
    text(`$${name}`);
    write();
    text(`${order ? '\n' : ''}$End${name}`);
  }

  const { dimension } = mesh;
  const tagOf = (node: number) => 1 + gap * node;
  const points = rowsOf(mesh.points, dimension).map(([x, y, z = -4]) => [x, y, z]);
  const facets = rowsOf(mesh.facets, dimension);
  const entities = [
    ...mesh.groups.map(({ dimension, tag, members }) => ({
      dimension,
      physicals: [version === '4.1' ? -tag : tag],
      elements: Array.from(members, (facet) => facets[facet]),
    })),
    { dimension, physicals: [1, 2], elements: rowsOf(mesh.cells, dimension + 1) },
  ];
  const typeOf = (entity) => [15, 1, 2, 4][entity.dimension];
  let element = 0;

  section('MeshFormat', () => {
    text(`${version} ${order ? 1 : 0} ${sizeBytes}`);
    if (order) record('i', [1]);
  });
  section('Comments', () => text('$Nodes come later'));
  section('PhysicalNames', () => {
    text(`${mesh.groups.length}`);
    for (const group of mesh.groups) text(`${group.dimension} ${group.tag} "${group.name}"`);
  });

  if (version === '2.2') {
    section(parametric ? 'ParametricNodes' : 'Nodes', () => {
      text(`${points.length}`);
      const extra = parametric ? [2, 1, 0.5, 0.25] : [];
      points.forEach((point, node) => record('idddiid', [tagOf(node), ...point, ...extra]));
    });
    section('Elements', () => {
      text(`${facets.length + 2 * entities.at(-1).elements.length}`);
      for (const entity of entities) {
        for (const physical of entity.physicals) {
          if (order) record('i', [typeOf(entity), entity.elements.length, 2]);
          const type = order ? [] : [typeOf(entity), 2];
          for (const nodes of entity.elements)
            record('i', [++element, ...type, physical, 7, ...nodes.map(tagOf)]);
        }
      }
    });
    return Buffer.concat(parts);
  }

  section('Entities', () => {
    const counts = [0, 1, 2, 3].map((d) => entities.filter((entity) => entity.dimension === d).length);
    record('s', counts);
    entities.forEach(({ physicals }, index) => {
      record('iddddddsi', [index + 1, 0, 0, 0, 1, 1, 1, physicals.length, ...physicals]);
      record('si', [1, -3]);
    });
  });
  section('Nodes', () => {
    record('s', [1, points.length, 1, tagOf(points.length - 1)]);
    record('iiis', [2, 1, parametric ? 1 : 0, points.length]);
    points.forEach((_, node) => record('s', [tagOf(node)]));
    for (const point of points) record('d', parametric ? [...point, 0.5, 0.25] : point);
  });
  section('Elements', () => {
    const count = facets.length + entities.at(-1).elements.length;
    record('s', [entities.length, count, 1, count]);
    entities.forEach((entity, index) => {
      record('iiis', [entity.dimension, index + 1, typeOf(entity), entity.elements.length]);
      for (const nodes of entity.elements) record('s', [++element, ...nodes.map(tagOf)]);
    });
  });
  return Buffer.concat(parts);
}

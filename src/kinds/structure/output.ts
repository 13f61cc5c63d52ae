/** What the kinds on a structure share in their output. */
import { type ElementMesh, type Elements, linearTriangles } from '../../fem/elements/element-mesh.js';
import { fieldPicture, surfacePicture } from '../../fem/formats/picture.js';
import { type PointField, vtuFile } from '../../fem/formats/vtu.js';
import type { Body } from '../../fem/structure/body.js';
import type { OutputFile } from '../kind.js';

/** `shown` has the body's cells, and perhaps more nodes. */
export function vtuOutput(
  name: string,
  body: Body,
  shown: Elements,
  fields: readonly PointField[],
): OutputFile {
  const { dimension, order, points, elements } = shown;
  const labels = [{ name: 'material', values: body.materialOf }];
  return {
    name,
    role: 'output',
    content: vtuFile({ dimension, order, points, cells: elements }, fields, labels),
  };
}

/** A solid is seen from outside, as its stresses are greatest there. `shown` begins with the nodes of `mesh`. */
export function pictureOutput(
  name: string,
  mesh: ElementMesh,
  shown: Elements,
  field: PointField,
): OutputFile {
  const { dimension, order, points, elements } = shown;
  async function* content() {
    const triangles = linearTriangles(
      dimension === 2 ? elements : mesh.nodesOf(mesh.linear.facets, 2),
      order,
    );
    yield await (dimension === 2
      ? fieldPicture({ dimension, points, cells: triangles }, field.name, field.values)
      : surfacePicture(points, triangles, field.name, field.values));
  }
  return { name, role: 'output', content: content() };
}

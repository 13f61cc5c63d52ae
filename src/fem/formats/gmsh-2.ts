/** The sections of version 2.2. Their leading counts are text even in a binary file. */
import type { Block, GmshContent } from './gmsh-content.js';
import type { GmshReader } from './gmsh-reader.js';
import type { ElementType } from './gmsh-types.js';

export function sectionsOfVersion2(reader: GmshReader, content: GmshContent) {
  function readCount(): number {
    const count = reader.textSize();
    reader.restOfLine();
    return count;
  }

  /** tag x y z, and where `parametric`: the dimension and tag of its entity, with u on a curve and u v on a surface. */
  function readNodes(parametric: boolean): Promise<void> {
    const count = readCount();
    content.declaredNodes += count;
    return reader.lines(count, () => {
      content.readPoint(reader.size());
      if (!parametric) return;
      const dimension = reader.int();
      reader.int();
      if (dimension < 3) for (let axis = 0; axis < dimension; axis++) reader.real();
    });
  }

  const blocks = new Map<ElementType, Map<number, Block>>();

  /** The first label is the physical group. An element of several groups is repeated for each. */
  function readElement(tag: number, type: ElementType, labels: number): void {
    const physical = labels > 0 ? reader.int() : 0;
    for (let label = 1; label < labels; label++) reader.int();
    let block = blocks.get(type)?.get(physical);
    if (!block) {
      block = content.blockOf(type, [physical]);
      blocks.set(type, (blocks.get(type) ?? new Map<number, Block>()).set(physical, block));
    }
    content.readElement(block, tag);
  }

  /** Each run of elements has a header: type, count, labels. Gmsh itself writes runs of one. */
  function readBinaryElements(): Promise<void> {
    let run: { type: ElementType; left: number; labels: number } | undefined;
    return reader.repeat(readCount(), () => {
      while (!run?.left) run = { type: content.readType(), left: reader.size(), labels: reader.size() };
      run.left--;
      readElement(reader.size(), run.type, run.labels);
    });
  }

  function readTextElements(): Promise<void> {
    return reader.lines(readCount(), () => readElement(reader.size(), content.readType(), reader.size()));
  }

  return {
    $Nodes: () => readNodes(false),
    $ParametricNodes: () => readNodes(true),
    $Elements: reader.binary ? readBinaryElements : readTextElements,
  };
}

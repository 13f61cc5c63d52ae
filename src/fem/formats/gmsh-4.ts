/** The sections of version 4.1. Nodes and elements come in a block for each entity, and the entity has the groups. */
import { List } from '../mesh/list.js';
import type { GmshContent } from './gmsh-content.js';
import type { GmshReader } from './gmsh-reader.js';

interface Entity {
  physicals: number[];
  /** Several, if it is a seam between them. */
  partitions: number[];
}

export function sectionsOfVersion4(reader: GmshReader, content: GmshContent) {
  const entities = new Map<string, Entity>();

  async function readList(): Promise<number[]> {
    const items: number[] = [];
    const count = content.checkCount(reader.size(), 'groups or partitions on one entity');
    await reader.repeat(count, () => items.push(reader.int()));
    return items;
  }

  const skipList = (width = 1) => reader.repeat(width * reader.size(), () => reader.int());

  /** The dimension of the entity that a partition's entity is part of, and its partitions. */
  async function readParent(): Promise<[dimension: number, partitions: number[]]> {
    const dimension = reader.int();
    reader.int();
    return [dimension, await readList()];
  }

  async function readEntities(partitioned: boolean): Promise<void> {
    const counts = [0, 1, 2, 3].map(() => reader.size());
    content.checkCount(
      counts.reduce((sum, count) => sum + count, entities.size),
      'entities',
    );
    for (const [dimension, count] of counts.entries()) {
      for (let entity = 0; entity < count; entity++) {
        const tag = reader.int();
        const [parentDimension, partitions] = partitioned ? await readParent() : [dimension, []];
        if (dimension === 3) content.hasVolumes = true;
        // The place of a point, or else a bounding box. As text, that of an empty entity may be no number.
        await reader.repeat(dimension === 0 ? 3 : 6, () => (reader.binary ? reader.real() : reader.word()));
        const physicals = await readList();
        if (dimension > 0) await skipList();
        // The seam between two partitions carries the groups of the larger entity that it cuts.
        if (parentDimension === dimension) entities.set(`${dimension} ${tag}`, { physicals, partitions });
      }
    }
  }

  async function readPartitions(): Promise<void> {
    content.partitions.declared = reader.size();
    await skipList(2);
    await readEntities(true);
  }

  /** The header ends with the least and the greatest tag, which are not needed. */
  function readHeader(): { blocks: number; items: number } {
    const [blocks = 0, items = 0] = [0, 1, 2, 3].map(() => reader.size());
    return { blocks, items };
  }

  async function readNodes(): Promise<void> {
    const { blocks, items } = readHeader();
    content.declaredNodes += items;
    for (let block = 0; block < blocks; block++) {
      await reader.fill();
      const dimension = reader.int();
      reader.int();
      const parameters = reader.int() ? dimension : 0;
      const list = new List(Float64Array);
      await reader.repeat(reader.size(), () => list.push(reader.size()));
      const tags = list.values;
      await reader.lines(tags.length, (node) => {
        content.readPoint(tags[node] ?? 0);
        for (let parameter = 0; parameter < parameters; parameter++) reader.real();
      });
    }
  }

  async function readElements(): Promise<void> {
    for (let { blocks } = readHeader(); blocks > 0; blocks--) {
      await reader.fill();
      const { physicals = [], partitions = [] } = entities.get(`${reader.int()} ${reader.int()}`) ?? {};
      const [partition, other] = partitions;
      if (partition !== undefined && other === undefined) content.partitions.found.add(partition);
      const block = content.blockOf(content.readType(), physicals);
      await reader.lines(reader.size(), () => content.readElement(block, reader.size()));
    }
  }

  return {
    $Entities: () => readEntities(false),
    $PartitionedEntities: readPartitions,
    $Nodes: readNodes,
    $Elements: readElements,
  };
}

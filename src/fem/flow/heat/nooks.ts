/**
 * A nook is a cell whose corners are all on walls, as along a concave edge. Under wall functions it has no node that
 * could take the heat which it carries, so it hands that to a neighbouring cell, and none is lost.
 */
import type { DeviceArray } from '../../../compute/device-array.js';
import { integers, kernel, reads, reals, writes } from '../../../compute/kernel.js';
import { forRange, type Int, Real, variable } from '../../../compute/language/index.js';
import { sortedByKey } from '../../../linalg/host/counting-sort.js';
import { readsCells } from '../../elements/device-mesh.js';
import { cellCount, nodeCount, simplexAt } from '../../mesh/mesh.js';
import { ABSENT, gather } from '../../mesh/sorting.js';
import { isWall } from '../conditions.js';
import type { FlowModel, FlowProblem } from '../model.js';
import { sourcePlace } from './carriage.js';

const handOver = kernel({
  name: 'handOverNooks',
  parameters: {
    carriages: writes(reals()),
    takers: reads(integers()),
    starts: reads(integers()),
    nooks: reads(integers()),
    mesh: readsCells(),
  },
  cost: () => ({ flops: 100, bytes: 260 }),
  body(item, { carriages, takers, starts, nooks, mesh }) {
    const placeOf = (cell: Int) => sourcePlace(cell, mesh.dimension);
    const total = variable(Real.of('double', 0));
    forRange({ from: starts.at(item), below: starts.at(item.add(1)) }, (index) => {
      const nook = nooks.at(index);
      total.update((heat) => mesh.cell(nook).volume.fma(carriages.at(placeOf(nook)), heat));
    });
    const taker = takers.at(item);
    carriages.set(placeOf(taker), carriages.at(placeOf(taker)).add(total.get().div(mesh.cell(taker).volume)));
  },
});

/** Each nook that has such a neighbour, and a cell at one of its corners that is no nook. */
function nooksOf({ mesh, boundaryNodes }: FlowProblem): { nook: number; taker: number }[] {
  const corners = mesh.dimension + 1;
  const isOnWall = new Uint8Array(nodeCount(mesh));
  for (const { node, facets } of boundaryNodes)
    isOnWall[node] = Number(facets.some(({ condition }) => isWall(condition)));

  const takers = new Uint32Array(nodeCount(mesh)).fill(ABSENT);
  const nooks = [];
  for (let cell = 0; cell < cellCount(mesh); cell++) {
    let onWall = 0;
    for (let at = corners * cell; at < corners * (cell + 1); at++)
      onWall += isOnWall[mesh.cells[at] ?? 0] ?? 0;
    if (onWall === corners) nooks.push(cell);
    else if (onWall > 0) for (const node of simplexAt(mesh.cells, corners, cell)) takers[node] = cell;
  }
  return nooks.flatMap((nook) => {
    const taker = simplexAt(mesh.cells, corners, nook)
      .map((node) => takers[node])
      .find((cell) => cell !== ABSENT);
    return taker === undefined ? [] : { nook, taker };
  });
}

/** Gives the function that moves the sources of the nooks, once the carriages have been found. */
export function nookRelief({ device, mesh, problem }: FlowModel): (carriages: DeviceArray<'f64'>) => void {
  const pairs = nooksOf(problem);
  const places = new Map([...new Set(pairs.map(({ taker }) => taker))].map((taker, place) => [taker, place]));
  const { start, items } = sortedByKey(
    Uint32Array.from(pairs, ({ taker }) => places.get(taker) ?? 0),
    places.size,
  );
  const upload = (indices: ArrayLike<number>) => device.array('u32', indices.length).write(indices);
  const lists = {
    takers: upload([...places.keys()]),
    starts: upload(start),
    nooks: upload(
      gather(
        Uint32Array.from(pairs, ({ nook }) => nook),
        1,
        items,
      ),
    ),
  };
  return (carriages) => device.launch(handOver, places.size, { ...lists, carriages, mesh });
}

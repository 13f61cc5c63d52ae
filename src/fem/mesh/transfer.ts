/** Carries fields at the nodes of one mesh to the nodes of another, by linear interpolation. */
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { BoxTree } from './box-tree.js';
import { Corners } from './corners.js';
import { nodesAlongCurve } from './curve.js';
import { cellCount, type Cells, nodeCount, pointAt } from './mesh.js';
import { ABSENT, gather, placesIn } from './sorting.js';

/** As a share of a cell's size. */
const ROUNDING = 1e-9;
/** Two meshes of one curved domain differ along its boundary. A node this many cell sizes outside still gets a value. */
const REACH = 0.5;

export interface Transfer {
  /** The nodes that lie too far outside the first mesh. */
  missed: number;
  /** A field with any count of numbers a node. It is NaN at the nodes that were missed. */
  carry(field: Float64Array): Float64Array;
}

/** A `BoxTree` is only quick if neighbours in the list are neighbours in space. */
function alongCurve(mesh: Cells): Cells {
  const corners = mesh.dimension + 1;
  const places = placesIn(nodesAlongCurve(mesh), nodeCount(mesh));
  const keys = new Uint32Array(cellCount(mesh)).map(
    (_, cell) => places[mesh.cells[corners * cell] ?? 0] ?? 0,
  );
  return { ...mesh, cells: gather(mesh.cells, corners, sortedByKey(keys, places.length).items) };
}

class Search {
  readonly weights: Float64Array;
  private readonly corners: Corners;
  private readonly tight: BoxTree;
  private loose: BoxTree | undefined;

  constructor(private readonly mesh: Cells) {
    this.corners = new Corners(mesh);
    this.weights = new Float64Array(this.corners.count);
    this.tight = new BoxTree(mesh, mesh.cells, this.corners.count, ROUNDING);
  }

  /** The cell that holds the point or is nearest to it, or ABSENT. It leaves the point's `weights` in that cell. */
  cellOf(point: readonly number[]): number {
    const holder = this.tight
      .near(point)
      .find((cell) => this.spans(cell, point) && this.weigh(cell, point) < ROUNDING);
    if (holder !== undefined) return holder;

    this.loose ??= new BoxTree(this.mesh, this.mesh.cells, this.corners.count, REACH);
    let [nearest, least] = [ABSENT, Infinity];
    for (const cell of this.loose.near(point)) {
      const gap = this.squaredGap(cell, point);
      if (gap < least) [nearest, least] = [cell, gap];
    }
    if (nearest !== ABSENT) this.weigh(nearest, point);
    return nearest;
  }

  /** A quick test that rules most cells out: the point is within the cell's bounding box. */
  private spans(cell: number, point: readonly number[]): boolean {
    const { dimension, points, cells } = this.mesh;
    for (let axis = 0; axis < dimension; axis++) {
      let sides = 0;
      for (let at = (dimension + 1) * cell; at < (dimension + 1) * (cell + 1); at++)
        sides += Math.sign((points[dimension * (cells[at] ?? 0) + axis] ?? 0) - (point[axis] ?? 0));
      if (Math.abs(sides) > dimension) return false;
    }
    return true;
  }

  /** Negative weights are dropped, which moves the point onto the cell. Gives their size. */
  private weigh(cell: number, point: readonly number[]): number {
    const { weights } = this;
    const corners = this.corners.measure(cell);
    let total = 0;
    for (let k = 0; k < weights.length; k++) total += weights[k] = Math.max(0, corners.weight(k, point));
    for (let k = 0; k < weights.length; k++) weights[k] = (weights[k] ?? 0) / total;
    return total - 1;
  }

  /** Infinite if the cell is out of reach. */
  private squaredGap(cell: number, point: readonly number[]): number {
    const { weights, corners } = this;
    this.weigh(cell, point);
    const gap = point.reduce((sum, x, axis) => {
      const foot = weights.reduce((at, weight, k) => at + weight * (corners.points[3 * k + axis] ?? 0), 0);
      return sum + (x - foot) ** 2;
    }, 0);
    const size = weights.reduce((most, _, k) => Math.max(most, corners.squaredEdge(0, k)), 0);
    return gap <= REACH ** 2 * size ? gap : Infinity;
  }
}

export function transferBetween(from: Cells, to: Pick<Cells, 'dimension' | 'points'>): Transfer {
  if (from.points.length === to.points.length && from.points.every((x, at) => x === to.points[at]))
    return { missed: 0, carry: (field) => field };

  const source = alongCurve(from);
  const search = new Search(source);
  const [count, corners] = [to.points.length / to.dimension, from.dimension + 1];
  const [nodes, weights] = [new Uint32Array(corners * count), new Float64Array(corners * count).fill(NaN)];
  let missed = 0;
  for (let node = 0; node < count; node++) {
    const cell = search.cellOf(pointAt({ ...from, points: to.points }, node));
    if (cell === ABSENT) {
      missed++;
      continue;
    }
    nodes.set(source.cells.subarray(corners * cell, corners * (cell + 1)), corners * node);
    weights.set(search.weights, corners * node);
  }

  function carry(field: Float64Array): Float64Array {
    const width = field.length / nodeCount(from);
    return new Float64Array(width * count).map((_, place) => {
      const node = Math.floor(place / width);
      let sum = 0;
      for (let at = corners * node; at < corners * (node + 1); at++)
        sum += (weights[at] ?? 0) * (field[width * (nodes[at] ?? 0) + (place % width)] ?? 0);
      return sum;
    });
  }
  return { missed, carry };
}

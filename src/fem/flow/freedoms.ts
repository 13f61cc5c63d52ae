/**
 * The directions in which the velocity is free at each node, as a projector  Pu = αu + β (v·u) v:
 * all of them inside the domain and at outlets, none at walls and inlets, and on a slip boundary its plane, or its
 * edge where two planes meet.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { constant, integers, type Parameter, reads, reals, struct } from '../../compute/kernel.js';
import { type Bool, type Int, variable, when } from '../../compute/language/index.js';
import { Vec } from '../elements/vec.js';
import { dot, norm, normalOf, plusMultiple, type Vector } from '../mesh/vectors.js';
import { type BoundaryNode, isFixed } from './conditions.js';

/** Any later code is a row of the table, counted from `FIRST_SLIP`. */
const [FREE, FIXED, FIRST_SLIP] = [0, 1, 2];

/** Facets whose normals differ by more than 40° form an edge, not a curved surface. */
const SMOOTH = Math.cos((40 * Math.PI) / 180);

export interface Freedoms {
  dimension: number;
  codes: DeviceArray<'u32'>;
  /** α, β and v. */
  table: DeviceArray<'f64'>;
}

function unit(vector: Vector): Vector {
  const length = norm(vector);
  return vector.map((part) => part / length);
}

/** Weighted by area, so that a velocity in the plane carries nothing through the boundary. */
function slipNormals({ facets }: BoundaryNode): Vector[] {
  const planes: Vector[] = [];
  for (const { area } of facets.filter(({ condition }) => condition.type === 'slip')) {
    const index = planes.findIndex((plane) => dot(unit(plane), unit(area)) > SMOOTH);
    if (index < 0) planes.push(area);
    else planes[index] = plusMultiple(planes[index] as Vector, 1, area);
  }
  return planes.map(unit);
}

/** A row of the table, or nothing in a corner, where no direction is free. */
function slipProjector(node: BoundaryNode): number[] | undefined {
  const [first = [], second, third] = slipNormals(node);
  if (!second) return [1, -1, ...first];
  if (third || first.length === 2) return undefined;
  const edge = normalOf([[0, 0, 0], first, second]);
  return norm(edge) > 1e-6 ? [0, 1, ...unit(edge)] : undefined;
}

export function freedomsOf(
  device: Device,
  { dimension, nodeCount }: { dimension: number; nodeCount: number },
  boundary: readonly BoundaryNode[],
): Freedoms {
  const codes = new Uint32Array(nodeCount).fill(FREE);
  const rows: number[][] = [];
  for (const node of boundary) {
    if (isFixed(node)) codes[node.node] = FIXED;
    if (node.condition.type !== 'slip') continue;
    const row = slipProjector(node);
    codes[node.node] = row ? FIRST_SLIP + rows.push(row) - 1 : FIXED;
  }
  return {
    dimension,
    codes: device.array('u32', nodeCount).write(codes),
    table: device.array('f64', rows.length * (dimension + 2)).write(rows.flat()),
  };
}

export interface FreedomsView {
  dimension: number;
  isFixed(node: Int): Bool;
  slips(node: Int): Bool;
  project(node: Int, velocity: Vec): Vec;
}

export function readsFreedoms(): Parameter<Freedoms, FreedomsView> {
  const parts = struct({ dimension: constant<number>(), codes: reads(integers()), table: reads(reals()) });
  return {
    ...parts,
    declare(freedoms) {
      const { dimension, codes, table } = parts.declare(freedoms);
      return {
        dimension,
        isFixed: (node) => codes.at(node).eq(FIXED),
        slips: (node) => codes.at(node).ge(FIRST_SLIP),
        project(node, velocity) {
          const { precision } = velocity.at(0);
          const code = codes.at(node);
          const projected = variable(velocity);
          when(code.eq(FIXED), () => projected.set(Vec.zero(dimension, precision)));
          when(code.ge(FIRST_SLIP), () => {
            const row = code.sub(FIRST_SLIP).mul(dimension + 2);
            const [alpha, beta] = [table.at(row).to(precision), table.at(row.add(1)).to(precision)];
            const v = Vec.load(table, row.add(2), dimension).to(precision);
            projected.set(velocity.times(alpha).plus(beta.mul(v.dot(velocity)), v));
          });
          return projected.get();
        },
      };
    },
  };
}

/**
 * The directions in which the velocity is free at each node, as a projector  Pu = αu + β (v·u) v:
 * all of them inside the domain and at outlets, none at walls and inlets, and on a slip boundary its plane, or its
 * edge where two planes meet.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { constant, integers, type Parameter, reads, reals, struct } from '../../compute/kernel.js';
import { type Bool, type Int, type Real, variable, when } from '../../compute/language/index.js';
import { Vec } from '../elements/vec.js';
import { type Cells, nodeCount } from '../mesh/mesh.js';
import { norm, normalOf, unit } from '../mesh/vectors.js';
import { type BoundaryNode, isFixed } from './conditions.js';
import { convexity, slipFaces } from './slip.js';

/** Any later code is a row of the table, counted from `FIRST_SLIP`. */
const [FREE, FIXED, FIRST_SLIP] = [0, 1, 2];

export interface Freedoms {
  dimension: number;
  codes: DeviceArray<'u32'>;
  /** For each node that slips: its convexity, α, β and v. */
  table: DeviceArray<'f64'>;
}

/** α, β and v, or nothing in a corner, where no direction is free. */
function slipProjector(node: BoundaryNode): number[] | undefined {
  const [first = [], second, third] = slipFaces(node).map(({ area }) => unit(area));
  if (!second) return [1, -1, ...first];
  if (third || first.length === 2) return undefined;
  const edge = normalOf([[0, 0, 0], first, second]);
  return norm(edge) > 1e-6 ? [0, 1, ...unit(edge)] : undefined;
}

export function freedomsOf(device: Device, mesh: Cells, boundary: readonly BoundaryNode[]): Freedoms {
  const { dimension } = mesh;
  const codes = new Uint32Array(nodeCount(mesh)).fill(FREE);
  const rows: number[][] = [];
  for (const at of boundary.filter(({ condition }) => condition.type !== 'outlet')) {
    const projector = isFixed(at) ? undefined : slipProjector(at);
    codes[at.node] = projector ? FIRST_SLIP + rows.length : FIXED;
    if (projector) rows.push([convexity(mesh, at), ...projector]);
  }
  return {
    dimension,
    codes: device.array('u32', codes.length).write(codes),
    table: device.array('f64', rows.length * (dimension + 3)).write(rows.flat()),
  };
}

export interface FreedomsView {
  dimension: number;
  isFixed(node: Int): Bool;
  slips(node: Int): Bool;
  /** Only of a node that slips: see slip.ts. */
  convexity(node: Int): Real;
  project(node: Int, velocity: Vec): Vec;
}

export function readsFreedoms(): Parameter<Freedoms, FreedomsView> {
  const parts = struct({ dimension: constant<number>(), codes: reads(integers()), table: reads(reals()) });
  return {
    ...parts,
    declare(freedoms) {
      const { dimension, codes, table } = parts.declare(freedoms);
      const rowOf = (code: Int) => code.sub(FIRST_SLIP).mul(dimension + 3);
      return {
        dimension,
        isFixed: (node) => codes.at(node).eq(FIXED),
        slips: (node) => codes.at(node).ge(FIRST_SLIP),
        convexity: (node) => table.at(rowOf(codes.at(node))),
        project(node, velocity) {
          const { precision } = velocity.at(0);
          const code = codes.at(node);
          const projected = variable(velocity);
          when(code.eq(FIXED), () => projected.set(Vec.zero(dimension, precision)));
          when(code.ge(FIRST_SLIP), () => {
            const row = rowOf(code).add(1);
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

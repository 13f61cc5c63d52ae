/** Gaussian noise in a field of Wilson quarks. */
import { integer, kernel, writes } from '../../compute/kernel.js';
import { select } from '../../compute/language/index.js';
import { randomStream, type Stream } from '../../compute/random.js';
import type { Vector } from '../../linalg/operator.js';
import { type Geometry, geometryParameter, type Parity } from '../geometry.js';
import { inColumn } from './columns.js';
import { Spinor, SPINOR_REALS, spinorField } from './spinor.js';

const drawNoise = kernel({
  name: 'quarkNoise',
  parameters: {
    geometry: geometryParameter,
    field: writes(spinorField),
    column: integer(),
    parity: integer(),
    random: randomStream(),
  },
  cost: ({ field }) => ({ flops: 0, bytes: SPINOR_REALS * field.elementBytes }),
  body(item, { geometry, field, column, parity, random }) {
    const x = geometry.site(parity, item);
    const normals = random.normals(x.globalIndex, SPINOR_REALS);
    const noise = Spinor.fromReals(normals.map((normal) => normal.mul(Math.SQRT1_2)));
    field.set(inColumn(geometry, column, item), select(x.onBoundary, Spinor.zero('double'), noise));
  },
});

/** Draws η from exp(−η†η), for one column of a block. It is zero on a boundary. */
export function setNoise(
  field: Vector,
  geometry: Geometry,
  parity: Parity,
  random: Stream,
  column = 0,
): void {
  field.device.launch(drawNoise, geometry.halfVolume, { geometry, field, column, parity, random });
}

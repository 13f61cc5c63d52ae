/**
 * ∂M/∂flux, in the gauge where its trace by noise is the most precise. For any λ(x, y), the operator
 *
 *   ∂M/∂flux + i (Dλ − λD)
 *
 * has the same trace with M⁻¹, and is the derivative for angles whose slopes are a′ + ∇λ in place of a′. The noise's
 * variance follows Σ|a′ + ∇λ|². That grows as N_y for λ = 0, and only as ln N_y at its minimum, the Landau gauge.
 */
import { integer, kernel, reads, real, reals, writes } from '../../compute/kernel.js';
import { Complex } from '../../compute/language/index.js';
import { type Vector, vectorIn } from '../../linalg/operator.js';
import { EVEN, type Geometry, geometryParameter, ODD, type Parity } from '../geometry.js';
import { opposite } from '../quarks/even-odd.js';
import { COLOUR_REALS, colourField } from '../staggered/field.js';
import type { StaggeredOperator } from '../staggered/operator.js';
import { magneticAngles } from '../staggered/phases.js';
import type { Insertion } from './traces.js';

/** Solves Δλ = −∇·a′ by overrelaxation, for λ at x + N_x y. It need not converge, as any λ gives the same mean. */
function landauGauge(geometry: Geometry, charge: number): Float64Array {
  const [nx, ny] = geometry.global;
  const lambda = new Float64Array(nx * ny);
  const at = (x: number, y: number) => lambda[((x + nx) % nx) + nx * ((y + ny) % ny)] ?? NaN;
  // a_y does not change along y, so only the last links along x have a divergence, at their two ends.
  const { roundX } = magneticAngles(geometry, charge, 1);
  const divergence = (x: number, y: number) => (Number(x === nx - 1) - Number(x === 0)) * (roundX[y] ?? NaN);

  const size = Math.max(nx, ny);
  const overshoot = 2 / (1 + Math.PI / size);
  for (let sweep = 0; sweep < 2 * size; sweep++) {
    for (let site = 0; site < lambda.length; site++) {
      const [x, y] = [site % nx, Math.floor(site / nx)];
      const best = (at(x + 1, y) + at(x - 1, y) + at(x, y + 1) + at(x, y - 1) + divergence(x, y)) / 4;
      lambda[site] = at(x, y) + overshoot * (best - at(x, y));
    }
  }
  return lambda;
}

/** result += factor · iλ source */
const addTurned = kernel({
  name: 'addTurned',
  parameters: {
    geometry: geometryParameter,
    lambda: reads(reals()),
    result: writes(colourField),
    parity: integer(),
    factor: real(),
    source: reads(colourField),
  },
  cost: () => ({ flops: 2 * COLOUR_REALS, bytes: 3 * 8 * COLOUR_REALS }),
  body(item, { geometry, lambda, result, parity, factor, source }) {
    const site = geometry.site(parity, item);
    const angle = lambda.at(site.coordinate(1).mul(geometry.global[0]).add(site.coordinate(0)));
    result.set(item, result.at(item).plus(new Complex(angle.mul(factor)).timesI(), source.at(item)));
  },
});

export function fluxInsertion(K: StaggeredOperator): Insertion {
  const { device, geometry } = K.links.gauge;
  const derivative = K.derivative('magneticFlux');
  const lambda = device.array('f64', geometry.global[0] * geometry.global[1]);
  const [turned, hopped] = [vectorIn(K.space, 'double'), vectorIn(K.space, 'double')];
  let hasLambda = false;

  function add(result: Vector, parity: Parity, factor: number, source: Vector): void {
    device.launch(addTurned, geometry.halfVolume, { geometry, lambda, result, parity, factor, source });
  }

  function applyTo(result: Vector, parity: Parity, source: Vector): void {
    turned.clear();
    add(turned, opposite(parity), 1, source);
    K.D.hop(hopped, parity, [1, turned]);
    derivative.hop(result, parity, [1, source], [1, hopped]);
    K.D.hop(hopped, parity, [1, source]);
    add(result, parity, -1, hopped);
  }

  return {
    apply(result, source) {
      // Not before now, so that an estimate of the memory does not pay for it.
      if (!hasLambda) lambda.write(landauGauge(geometry, K.quark.charge));
      hasLambda = true;
      applyTo(result.even, EVEN, source.odd);
      applyTo(result.odd, ODD, source.even);
    },
  };
}

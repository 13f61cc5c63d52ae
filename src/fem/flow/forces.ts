/**
 * The fluid's force on a part of the boundary, from nodal reactions, which converge far faster than surface stresses.
 * The residual R of a node's momentum equation is minus the force on all the facets around it, outlets apart. So at
 * the rim of the part, the pressure's share is taken out facet by facet, and the viscous rest goes by area to the
 * boundaries that have the node:
 *
 *   F = Σ_part ∫ p n dS + Σ_nodes share · (−R − Σ_facets ∫ φ p n dS).
 */
import type { Device } from '../../compute/device.js';
import { constant, integers, type RealArray, reads, reals } from '../../compute/kernel.js';
import { reduction } from '../../compute/reduce.js';
import { Vec } from '../elements/vec.js';
import { norm, plusMultiple, times, type Vector } from '../mesh/vectors.js';
import { type BoundaryNode, type Facet, nodalArea, type Part } from './conditions.js';
import type { PressureUnits } from './state.js';

/** What a node adds to the force: pressureArea · p − share · R. */
interface Weights {
  share: number;
  pressureArea: Vector;
}

function shareOf({ facets, condition }: BoundaryNode, isInPart: Part): number {
  if (condition.type === 'outlet') return 0;
  const owners = facets.filter((facet) => facet.condition.type === condition.type);
  const size = (some: Facet[]) => some.reduce((total, { area }) => total + norm(area), 0);
  return size(owners.filter(isInPart)) / size(owners);
}

function weightsOf(
  dimension: number,
  boundary: readonly BoundaryNode[],
  isInPart: Part,
): Map<number, Weights> {
  const weights = new Map<number, Weights>();
  function weightsAt(node: number): Weights {
    const known = weights.get(node) ?? { share: 0, pressureArea: Array<number>(dimension).fill(0) };
    weights.set(node, known);
    return known;
  }

  for (const at of boundary.filter(({ facets }) => facets.some(isInPart))) {
    const share = shareOf(at, isInPart);
    weightsAt(at.node).share = share;
    for (const facet of at.facets) {
      const factor = Number(isInPart(facet)) - (facet.condition.type === 'outlet' ? 0 : share);
      if (factor === 0) continue;
      // On a facet of d nodes, ∫ φᵢφⱼ = A (1 + δᵢⱼ) / (d (d + 1)).
      for (const target of [at.node, ...facet.nodes].map(weightsAt)) {
        target.pressureArea = plusMultiple(
          target.pressureArea,
          factor / (dimension * (dimension + 1)),
          facet.area,
        );
      }
    }
  }
  return weights;
}

/** Always with three components. */
const sumOfReactions = reduction({
  name: 'sumOfReactions',
  terms: 3,
  parameters: {
    dimension: constant<number>(),
    nodes: reads(integers()),
    weights: reads(reals()),
    state: reads(reals()),
    residual: reads(reals()),
  },
  cost: ({ dimension }) => ({ flops: 4 * dimension, bytes: 20 + 16 * dimension }),
  body(item, { dimension, nodes, weights, state, residual }) {
    const [own, first] = [item.mul(dimension + 1), nodes.at(item).mul(dimension + 1)];
    const pressure = Vec.load(weights, own.add(1), dimension).times(state.at(first.add(dimension)));
    const force = pressure.plus(weights.at(own).neg(), Vec.load(residual, first, dimension));
    return [...force.parts, ...Vec.zero(3 - dimension).parts];
  },
});

/** In physical units, from a state and its residual. */
export type ForceGauge = (state: RealArray, residual: RealArray) => Promise<number[]>;

export function forceOn(
  { device, dimension }: { device: Device; dimension: number },
  { density, reference }: PressureUnits,
  boundary: readonly BoundaryNode[],
  isInPart: Part,
): ForceGauge {
  const found = weightsOf(dimension, boundary, isInPart);
  const area = boundary.reduce<Vector>((total, at) => plusMultiple(nodalArea(at, isInPart), 1, total), []);
  const numbers = [...found.values()].flatMap(({ share, pressureArea }) => [share, ...pressureArea]);
  const nodes = device.array('u32', found.size).write([...found.keys()]);
  const weights = device.array('f64', numbers.length).write(numbers);
  return async (state, residual) => {
    const force = await sumOfReactions.total(device, found.size, {
      dimension,
      nodes,
      weights,
      state,
      residual,
    });
    return plusMultiple(times(reference, area), density, force);
  };
}

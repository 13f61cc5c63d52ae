/**
 * Lagrangian perturbation theory (Scoccimarro 1998, appendix D): the particle of lattice site q is at
 * x = q − D ∇φ + D₂ ∇φ₂, where ∇²φ = δ and ∇²φ₂ = Σ_{a<b} (φ,aa φ,bb − φ,ab²). Zel'dovich's approximation omits φ₂.
 */
import type { Device } from '../../compute/device.js';
import { cellElement, FourierGrid } from '../../compute/fft.js';
import { integer, kernel, reads, real, reals, writes } from '../../compute/kernel.js';
import type { Int } from '../../compute/language/index.js';
import type { Background } from '../cosmology/background.js';
import { HUBBLE_CONSTANT } from '../cosmology/units.js';
import { fetchPlanes } from '../domains/planes.js';
import { homeOf, type Particles } from '../particles.js';
import { loadFour, storeFour, Vector, wrapped } from '../vector.js';
import { AXES, potentialDerivative } from './potential.js';

export interface Perturbation {
  /** In Mpc/h. */
  box: number;
  background: Background;
  scaleFactor: number;
  order: 1 | 2;
}

/** The last coordinate runs fastest. */
function siteOf(particle: Int, side: Int): [Int, Int, Int] {
  const row = particle.div(side);
  return [row.div(side), row.rem(side), particle.rem(side)];
}

const addSquare = kernel({
  name: 'addSquare',
  parameters: { side: integer(), weight: real(), term: reads(reals()), sum: writes(reals()) },
  cost: ({ sum }) => ({ flops: 3, bytes: 3 * sum.elementBytes }),
  body(site, { side, weight, term, sum }) {
    const cell = cellElement(...siteOf(site, side), side);
    const value = term.at(cell);
    sum.set(cell, value.mul(value).fma(weight.to(sum.precision), sum.at(cell)));
  },
});

/** The modes of ∇²φ₂, as (δ² − Σ_ab φ,ab²)/2, which needs only one derivative at a time. */
function secondOrderSource(device: Device, density: FourierGrid, work: FourierGrid): FourierGrid {
  const { side, values } = density;
  const source = new FourierGrid(device, side, values.precision);
  const sites = side ** 3;
  const addSquareOfWork = (weight: number) =>
    device.launch(addSquare, work.planes.count * side ** 2, {
      side,
      weight: weight / sites,
      term: work.values,
      sum: source.values,
    });

  work.values.copyFrom(values);
  work.inverse();
  addSquareOfWork(1 / 2);
  for (const a of AXES) {
    for (const b of AXES.slice(a)) {
      potentialDerivative(device, density, [a, b], work);
      addSquareOfWork(a === b ? -1 / 2 : -1);
    }
  }
  source.forward();
  return source;
}

const displace = kernel({
  name: 'displaceAlongAxis',
  parameters: {
    side: integer(),
    /** The site of the first particle, counted from the first plane of `gradient`. */
    first: integer(),
    axis: integer(),
    toLength: real(),
    toVelocity: real(),
    gradient: reads(reals()),
    bodies: writes(reals()),
    velocities: writes(reals()),
  },
  cost: ({ gradient }) => ({ flops: 4, bytes: 32 + gradient.elementBytes }),
  body(particle, { side, first, axis, toLength, toVelocity, gradient, bodies, velocities }) {
    const slope = gradient.at(cellElement(...siteOf(first.add(particle), side), side)).to('double');
    const [x, v] = [particle.mul(4).add(axis), particle.mul(3).add(axis)];
    bodies.set(x, slope.fma(toLength, bodies.at(x)));
    velocities.set(v, slope.fma(toVelocity, velocities.at(v)));
  },
});

const addSites = kernel({
  name: 'addLatticeSites',
  parameters: { side: integer(), first: integer(), spacing: real(), box: real(), bodies: writes(reals(4)) },
  cost: () => ({ flops: 18, bytes: 64 }),
  body(particle, { side, first, spacing, box, bodies }) {
    const site = siteOf(first.add(particle), side);
    const [displacement] = loadFour(bodies, particle);
    const position = Vector.from((axis) => site[axis].toReal('double')).fma(spacing, displacement);
    storeFour(bodies, particle, wrapped(position, box), 1);
  },
});

/** Those that have the sites of a rank's particles, which need not be its own planes of a grid. */
function homePlanes(side: number, ranks: { rank: number; size: number }): number[] {
  const { first, count } = homeOf(side ** 3, ranks);
  const [lowest, end] = [Math.floor(first / side ** 2), Math.ceil((first + count) / side ** 2)];
  return Array.from({ length: end - lowest }, (_, plane) => lowest + plane);
}

/**
 * Fills newly allocated particles, one for each cell of `density`, which holds the modes δₖ of the linear density
 * contrast at a = 1, with no mean and no Nyquist waves. It allocates `order` more grids in the current scope.
 */
export async function perturbLattice(
  device: Device,
  { count, bodies, velocities }: Particles,
  density: FourierGrid,
  { box, background, scaleFactor: a, order }: Perturbation,
): Promise<void> {
  const { side } = density;
  const work = new FourierGrid(device, side, density.values.precision);
  const { ranks } = device;
  const { first } = homeOf(side ** 3, ranks);
  const fetched =
    ranks.size > 1 && device.array(work.values.type, homePlanes(side, ranks).length * work.slabs.planeLength);

  /** A displacement Ψ that grows at the rate f has a² dx/dt = a² H f Ψ. */
  async function addDisplacement(field: FourierGrid, growth: number, growthRate: number): Promise<void> {
    const toLength = (growth * box) / (2 * Math.PI);
    const toVelocity = a * a * HUBBLE_CONSTANT * background.expansion(a) * growthRate * toLength;
    for (const axis of AXES) {
      potentialDerivative(device, field, [axis], work);
      if (fetched) await fetchPlanes(work, (rank) => homePlanes(side, { rank, size: ranks.size }), fetched);
      device.launch(displace, count, {
        side,
        first: first % side ** 2,
        axis,
        toLength,
        toVelocity,
        gradient: fetched || work.values,
        bodies,
        velocities,
      });
    }
  }

  await addDisplacement(density, -background.growth(a), background.growthRate(a));
  if (order === 2) {
    const { growth, growthRate } = background.secondOrder(a);
    await addDisplacement(secondOrderSource(device, density, work), growth, growthRate);
  }
  device.launch(addSites, count, { side, first, spacing: box / side, box, bodies });
}

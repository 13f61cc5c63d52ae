/**
 * Plummer's sphere with isotropic velocities, in Hénon's units: G = M = 1 and E = −1/4.
 * With a scale radius of 1, the mass within r is s³, where s = r/√(1 + r²), and the potential is −√(1 − s²).
 */
import type { Device } from '../../compute/device.js';
import { integer, kernel, reads, reals, type Views, writes } from '../../compute/kernel.js';
import { type Int, Real } from '../../compute/language/index.js';
import { type Random, randomStream } from '../../compute/random.js';
import { reduction } from '../../compute/reduce.js';
import { integral } from '../cosmology/quadrature.js';
import { allocateParticles, homeOf, type Particles } from '../particles.js';
import { loadFour, storeFour, Vector } from '../vector.js';
import { PURPOSE } from './random-purposes.js';

/** The rest would lie beyond 38.7 scale radii. */
const MASS_KEPT = 0.999;

/** The mean over the kept mass of a function of s. Its integrand is smooth in θ, where s = sin θ. */
function meanOverMass(f: (s: number) => number): number {
  const integrand = (theta: number) => f(Math.sin(theta)) * 3 * Math.sin(theta) ** 2 * Math.cos(theta);
  return integral(integrand, 0, Math.asin(Math.cbrt(MASS_KEPT)), 0.1) / MASS_KEPT;
}

/** W = −⟨M(r)/r⟩ and K = ⟨v²/2⟩ = ⟨−φ/4⟩ of the cut sphere, and the units that make them −1/2 and 1/4. */
const POTENTIAL_ENERGY = -meanOverMass((s) => (s * s * Math.sqrt(1 - s * s)) / MASS_KEPT);
const KINETIC_ENERGY = meanOverMass((s) => Math.sqrt(1 - s * s) / 4);
const LENGTH_SCALE = -2 * POTENTIAL_ENERGY;
const SPEED_SCALE = Math.sqrt(1 / (4 * KINETIC_ENERGY));

/**
 * The distribution function is ∝ (−E)^(7/2), so q = v/v_escape has the density (1 − q²)^(7/2) in the unit ball.
 * That is the density of three coordinates of a random unit vector in 12 dimensions, so nothing is rejected.
 */
const VELOCITY_DIMENSIONS = 12;

/** Three coordinates of the unit vector along some normal numbers. */
function projectedDirection(normals: Real[]): Vector {
  const squaredLength = normals.reduce((sum, normal) => normal.fma(normal, sum), Real.of('double', 0));
  return Vector.from((axis) => normals[axis] as Real).times(squaredLength.rsqrt());
}

function drawParticle(particle: Int, radii: Random, directions: Random): [Vector, Vector] {
  const [massFraction] = radii.uniformPair(particle, 0);
  const s = massFraction.mul(MASS_KEPT).log().div(3).exp();
  const depth = s.neg().fma(s, 1).sqrt();
  const escapeSpeed = depth.mul(2).sqrt();
  const normals = directions.normals(particle, VELOCITY_DIMENSIONS + 4);
  return [
    projectedDirection(normals.slice(-3)).times(s.div(depth)),
    projectedDirection(normals.slice(0, VELOCITY_DIMENSIONS)).times(escapeSpeed),
  ];
}

const STREAMS = { radii: randomStream(), directions: randomStream() };

function scaledParticle(number: Int, { radii, directions }: Views<typeof STREAMS>): [Vector, Vector] {
  const [position, velocity] = drawParticle(number, radii, directions);
  return [position.times(LENGTH_SCALE), velocity.times(SPEED_SCALE)];
}

const drawSphere = kernel({
  name: 'drawPlummerSphere',
  parameters: { ...STREAMS, first: integer(), bodies: writes(reals(4)), velocities: writes(reals()) },
  cost: () => ({ flops: 800, bytes: 56 }),
  body(particle, { first, bodies, velocities, ...streams }) {
    const [position, velocity] = scaledParticle(first.add(particle), streams);
    storeFour(bodies, particle, position, 1);
    velocity.storeIn(velocities, particle);
  },
});

const sumPhaseSpace = reduction({
  name: 'sumPhaseSpace',
  terms: 6,
  parameters: { bodies: reads(reals(4)), velocities: reads(reals()) },
  cost: () => ({ flops: 6, bytes: 56 }),
  body: (particle, { bodies, velocities }) => [
    ...loadFour(bodies, particle)[0].components,
    ...Vector.at(velocities, particle).components,
  ],
});

/** Each of several ranks draws all particles once more and keeps none, so its sums have the bits of one rank's. */
const sumAsDrawn = reduction({
  name: 'sumAsDrawn',
  terms: 6,
  parameters: STREAMS,
  cost: () => ({ flops: 800, bytes: 0 }),
  body: (number, streams) => scaledParticle(number, streams).flatMap(({ components }) => components),
});

const subtractMeans = kernel({
  name: 'subtractMeans',
  parameters: { means: reads(reals()), bodies: writes(reals(4)), velocities: writes(reals()) },
  cost: () => ({ flops: 6, bytes: 112 }),
  body(particle, { means, bodies, velocities }) {
    const [position, mass] = loadFour(bodies, particle);
    storeFour(bodies, particle, position.sub(Vector.at(means, 0)), mass);
    Vector.at(velocities, particle).sub(Vector.at(means, 1)).storeIn(velocities, particle);
  },
});

/** With the centre of mass at rest at the origin. Both energies fall short by 1/count of themselves, on average. */
export async function plummerSphere(
  device: Device,
  { count, seed }: { count: number; seed: number },
): Promise<Particles> {
  const particles = allocateParticles(device, count, 1 / count);
  const { bodies, velocities } = particles;
  const radii = { seed, step: 0, purpose: PURPOSE.plummerRadius };
  const directions = { seed, step: 0, purpose: PURPOSE.plummerNormals };
  const { first } = homeOf(count, device.ranks);
  device.launch(drawSphere, particles.count, { radii, directions, first, bodies, velocities });

  const sums = particles.share
    ? await device.alone(() => sumAsDrawn.total(device, count, { radii, directions }))
    : await sumPhaseSpace.total(device, count, { bodies, velocities });
  await device.scope(() => {
    const means = device.array('f64', sums.length).write(sums.map((sum) => sum / count));
    device.launch(subtractMeans, particles.count, { means, bodies, velocities });
    return device.synchronize();
  });
  return particles;
}

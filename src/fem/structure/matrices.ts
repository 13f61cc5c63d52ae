/**
 * The stiffness and the consistent mass of a body. For the nodes a and b,
 *
 *   Kᵢⱼ = ∫ λ ∂ᵢφa ∂ⱼφb + μ ∂ⱼφa ∂ᵢφb + μ δᵢⱼ ∇φa·∇φb,   Mᵢⱼ = δᵢⱼ ∫ ρ φa φb.
 *
 * The device sees lengths in cells, and moduli and densities near 1, so that any units fit the range of `webgpu`.
 */
import type { Device } from '../../compute/device.js';
import type { Real } from '../../compute/language/index.js';
import { powerOfTwoNear } from '../../linalg/host/matrices.js';
import { blockAssembly, uploadElements } from '../elements/block-assembly.js';
import type { BlockMatrix } from '../elements/block-matrix.js';
import { elementCount, type ElementMesh } from '../elements/element-mesh.js';
import { quadrature } from '../elements/quadrature.js';
import { sum } from '../elements/vec.js';
import { boundsOf } from '../mesh/mesh.js';
import { type Body, lameConstants } from './body.js';

const assembleStiffness = blockAssembly({
  name: 'assembleStiffness',
  of: 'gradient',
  coefficients: 2,
  block(integral, coefficients, size) {
    const [λ, μ] = coefficients as [Real, Real];
    const axes = Array.from({ length: size }, (_, axis) => axis);
    const shear = μ.mul(sum(axes.map((k) => integral(k, k))));
    const entry = (i: number, j: number) => λ.fma(integral(i, j), μ.mul(integral(j, i)));
    return axes.flatMap((i) => axes.map((j) => (i === j ? entry(i, j).add(shear) : entry(i, j))));
  },
});

const assembleMass = blockAssembly({
  name: 'assembleMass',
  of: 'value',
  coefficients: 1,
  block: (integral, [density]) => [integral(0, 0).mul(density as Real)],
});

/** The matrix in the user's units is `unit` times this one. */
export interface ScaledMatrix extends BlockMatrix {
  unit: number;
}

export interface Matrices {
  stiffness: ScaledMatrix;
  /** If it was asked for. */
  mass: ScaledMatrix | undefined;
}

/** A curved cell passes the patch test only if ∇φ det J is integrated exactly, which is cubic in 3D. */
function stiffnessDegree({ order, isCurved }: Pick<ElementMesh, 'order' | 'isCurved'>): number {
  return isCurved ? 4 : 2 * (order - 1);
}

function inCells(mesh: ElementMesh): { points: Float64Array; length: number } {
  const { dimension } = mesh;
  const { min, max } = boundsOf(mesh);
  const extent = min.reduce(
    (product, low, axis) => product * ((max[axis] ?? low) - low) ** (1 / dimension),
    1,
  );
  const length = powerOfTwoNear(extent / elementCount(mesh) ** (1 / dimension));
  return { points: mesh.points.map((x, at) => (x - (min[at % dimension] ?? 0)) / length), length };
}

export function matricesOf(
  device: Device,
  body: Body,
  { withMass }: { withMass: boolean },
): Promise<Matrices> {
  const { mesh, materials, plane, thickness } = body;
  const { dimension, order } = mesh;
  const { points, length } = inCells(mesh);
  return device.scope(async () => {
    const elements = await uploadElements(device, { ...mesh, points });

    async function scaled(assemble: typeof assembleMass, degree: number, given: number[], power: number) {
      const typical = powerOfTwoNear(Math.max(...given));
      const regions = { ofCell: body.materialOf, coefficients: given.map((value) => value / typical) };
      const matrix = await assemble(elements, quadrature(dimension, degree), regions);
      return { ...matrix, unit: typical * thickness * length ** power };
    }

    const moduli = materials.flatMap((material) => lameConstants(material, plane));
    const densities = materials.map(({ density = 0 }) => density);
    return {
      stiffness: await scaled(assembleStiffness, stiffnessDegree(mesh), moduli, dimension - 2),
      mass: withMass ? await scaled(assembleMass, 2 * order, densities, dimension) : undefined,
    };
  });
}

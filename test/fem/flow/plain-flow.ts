/**
 * The plain, slow twin of the flow solver: a loop over cells, a quadrature rule and dense elimination.
 * The side of largest x is an outlet, and the velocity is given on the rest of the boundary.
 */
import { denseSolve } from '../../support/dense.js';
import { rowsOf, sum, volumesOf } from '../mesh/plain.js';

const dot = (a: number[], b: number[]) => sum(a.map((part, axis) => part * b[axis]));
const mix = (weights: number[], vectors: number[][]) =>
  vectors[0].map((_, axis) => sum(weights.map((weight, k) => weight * vectors[k][axis])));

/** Barycentric points of equal weight, exact to degree two. */
function quadrature(corners: number): number[][] {
  const far = corners === 3 ? 1 / 6 : (5 - Math.sqrt(5)) / 20;
  const ones = Array(corners).fill(far);
  return ones.map((_, point) => ones.with(point, 1 - (corners - 1) * far));
}

function gradientsOf(corners: number[][]): number[][] {
  const vandermonde = corners.map((point) => [...point, 1]);
  const hat = (k: number) => corners.map((_, corner) => Number(corner === k));
  return corners.map((_, k) => denseSolve(vandermonde, hat(k)).slice(0, -1));
}

export class PlainFlow {
  constructor(mesh, viscosity: number, velocityAt: (point: number[], time: number) => number[]) {
    const { dimension } = mesh;
    const points = rowsOf(mesh.points, dimension);
    const isOutlet = (facet: number[]) => facet.every((node) => points[node][0] > 1 - 1e-9);
    const closedFacets = rowsOf(mesh.facets, dimension).filter((facet) => !isOutlet(facet));
    const volumes = volumesOf(mesh);
    const cells = rowsOf(mesh.cells, dimension + 1).map((nodes, cell) => ({
      nodes,
      volume: volumes[cell],
      gradients: gradientsOf(nodes.map((node) => points[node])),
    }));
    Object.assign(this, {
      dimension,
      points,
      cells,
      fixed: new Set(closedFacets.flat()),
      viscosity,
      velocityAt,
    });
  }

  /** A level has the velocity and then the pressure at each node, and the subscale on each cell. */
  rest() {
    const zeros = (count: number) => Array(count).fill(0);
    return {
      nodal: this.points.map(() => zeros(this.dimension + 1)),
      subscales: this.cells.map(() => zeros(this.dimension)),
    };
  }

  /** The level that has ∂ₜ = σ · level − past, in the wind of `guess` with its boundary values imposed. */
  solve(guess, time: number, sigma: number, past) {
    const { dimension, points, viscosity } = this;
    const width = dimension + 1;
    const winds = points.map((point, node) =>
      this.fixed.has(node) ? this.velocityAt(point, time) : guess.nodal[node].slice(0, dimension),
    );
    const A = points.flatMap(() => Array.from({ length: width }, () => Array(width * points.length).fill(0)));
    const b = A.map(() => 0);

    const subscaleMaps = this.cells.map(({ nodes, volume, gradients }, cell) => {
      const at = (weights: number[], field) =>
        mix(
          weights,
          nodes.map((node) => field[node]),
        );
      const centre = nodes.map(() => 1 / width);
      const crossings = gradients.map((gradient) => dot(at(centre, winds), gradient));
      const diffusion = 3 * viscosity * sum(gradients.map((gradient) => dot(gradient, gradient)));
      const response = 1 / (sigma + Math.sqrt(2 * dot(crossings, crossings) + diffusion ** 2));

      // Component c of the subscale is known[c] + Σⱼ (byVelocity[j] uⱼc + byPressure[j][c] pⱼ).
      const known = past.subscales[cell].map((old, c) => response * (old + at(centre, past.nodal)[c]));
      const byVelocity = crossings.map((crossing) => -response * (sigma / width + crossing));
      const byPressure = gradients.map((gradient) => gradient.map((part) => -response * part));

      for (const [i, row] of nodes.entries()) {
        for (let c = 0; c < dimension; c++) {
          const [momentum, continuity] = [width * row + c, width * row + dimension];
          b[momentum] += volume * crossings[i] * known[c];
          b[continuity] += volume * gradients[i][c] * known[c];
          for (const phi of quadrature(width))
            b[momentum] += (volume / width) * phi[i] * at(phi, past.nodal)[c];

          for (const [j, column] of nodes.entries()) {
            const [u, p] = [width * column + c, width * column + dimension];
            for (const phi of quadrature(width)) {
              A[momentum][u] +=
                (volume / width) * phi[i] * (sigma * phi[j] + dot(at(phi, winds), gradients[j]));
            }
            A[momentum][u] +=
              volume * (viscosity * dot(gradients[i], gradients[j]) - crossings[i] * byVelocity[j]);
            A[momentum][p] -= volume * (gradients[i][c] / width + crossings[i] * byPressure[j][c]);
            A[continuity][u] += volume * (gradients[j][c] / width - gradients[i][c] * byVelocity[j]);
            A[continuity][p] -= volume * gradients[i][c] * byPressure[j][c];
          }
        }
      }
      const termOf = (values: number[], j: number, c: number) =>
        byVelocity[j] * values[c] + byPressure[j][c] * values[dimension];
      return (nodal) => known.map((part, c) => part + sum(nodes.map((node, j) => termOf(nodal[node], j, c))));
    });

    for (const node of this.fixed) {
      winds[node].forEach((value, c) => {
        A[width * node + c].fill(0)[width * node + c] = 1;
        b[width * node + c] = value;
      });
    }
    const nodal = rowsOf(denseSolve(A, b), width);
    return { nodal, subscales: subscaleMaps.map((subscaleOf) => subscaleOf(nodal)) };
  }

  steady(): number[][] {
    let level = this.rest();
    for (let picard = 0; picard < 60; picard++) level = this.solve(level, 0, 0, this.rest());
    return level.nodal;
  }

  /** From rest, by one step of Euler's and then BDF2. */
  after(steps: number, timeStep: number): number[][] {
    let [previous, present] = [this.rest(), this.rest()];
    for (let step = 1; step <= steps; step++) {
      const blend = (weights: number[]) => {
        const blended = (key: string) =>
          present[key].map((values, k) => mix(weights, [values, previous[key][k]]));
        return { nodal: blended('nodal'), subscales: blended('subscales') };
      };
      const [sigma, weights] = step === 1 ? [1, [1, 0]] : [1.5, [2, -0.5]];
      const past = blend(weights.map((weight) => weight / timeStep));
      [previous, present] = [present, this.solve(blend([2, -1]), step * timeStep, sigma / timeStep, past)];
    }
    return present.nodal;
  }
}

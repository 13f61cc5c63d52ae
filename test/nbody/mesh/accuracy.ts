/** Measures the errors of the mesh's force, for the tests and for the longer validation. */
import { expect } from 'vitest';
import type { Device } from '../../../src/compute/device.js';
import type { Precision } from '../../../src/compute/program.js';
import { cloudPolynomial, cloudTransform, shortRangeIntegral } from '../../../src/nbody/gravity/split.js';
import { LongRangeGravity } from '../../../src/nbody/mesh/long-range.js';
import { roundoff } from '../../support/devices.js';
import { ewaldPair } from '../../support/ewald.js';
import { seededNormals } from '../../support/seeded-normals.js';

const BOX = 70;

export const rms = (values: number[]) => Math.sqrt(values.reduce((sum, x) => sum + x * x, 0) / values.length);

/** Bodies are rows of x, y, z and mass in a unit box, and forces are rows of acceleration and potential. */
export class Mesh {
  readonly gravity: LongRangeGravity;

  constructor(
    readonly device: Device,
    readonly grid: number,
    readonly precision: Precision,
  ) {
    this.gravity = new LongRangeGravity(device, { grid, precision });
  }

  forcesOn(rows: number[][]): Promise<number[][]> {
    const { device, gravity } = this;
    return device.scope(async () => {
      const values = rows.flatMap((row) =>
        row.map((x, column) => (column < 3 ? BOX * (x - Math.floor(x)) : x)),
      );
      const [bodies, forces] = [
        device.array('f64', values.length).write(values),
        device.array('f64', values.length),
      ];
      await gravity.evaluate(bodies, rows.length, BOX, forces);
      const result = await forces.read();
      return rows.map((_, row) => [...result.subarray(4 * row, 4 * row + 4)]);
    });
  }

  /** On a set of particles, and on one alone. A force is a difference of potentials, and is rounded as they are. */
  async expectNoNetForce(): Promise<void> {
    const normal = seededNormals(2);
    for (const count of [20, 1]) {
      const bodies = Array.from({ length: count }, () => [
        normal(),
        normal(),
        normal(),
        2 * Math.sin(normal()) ** 2,
      ]);
      const forces = await this.forcesOn(bodies);
      const net = [0, 1, 2].map((axis) =>
        bodies.reduce((sum, body, row) => sum + body[3] * forces[row][axis], 0),
      );
      const energy = rms(forces.map((force, row) => bodies[row][3] * force[3]));
      expect(Math.hypot(...net)).toBeLessThan(
        roundoff(this.device, this.precision) * this.grid * energy * Math.sqrt(count),
      );
    }
  }

  /** The mesh's field of a unit mass at `source`, completed with the exact short range. */
  async pairFields(source: number[], separations: number[][]) {
    const { order, radius } = this.gravity;
    const probes = separations.map((d) => [...d.map((x, axis) => source[axis] + x), 0]);
    const forces = await this.forcesOn([...probes, [...source, 1]]);
    return separations.map((d, probe) => {
      const r = Math.hypot(...d);
      const shortRange = (k: number) => {
        const cloud = cloudPolynomial(order, k).reduceRight((sum, c) => sum * (1 - (r / radius) ** 2) + c);
        return r < radius ? 1 / r ** (2 * k + 1) - cloud / radius ** (2 * k + 1) : 0;
      };
      return {
        acceleration: d.map((x, axis) => forces[probe][axis] - x * shortRange(1)),
        potential: forces[probe][3] - shortRange(0) + shortRangeIntegral(order) * radius ** 2,
      };
    });
  }

  /** At a separation in cells: the rms errors of the force, relative to itself, and of the potential, relative to 1/r. */
  async pairErrors(cells: number, sources: number) {
    const normal = seededNormals(1);
    const r = cells / this.grid;
    const errors = { force: [] as number[], potential: [] as number[] };
    for (let turn = 0; turn < sources; turn++) {
      const directions = Array.from({ length: 24 }, () => [normal(), normal(), normal()]);
      const separations = directions.map((d) => d.map((x) => (x * r) / Math.hypot(...d)));
      const fields = await this.pairFields([normal(), normal(), normal()], separations);
      fields.forEach(({ acceleration, potential }, probe) => {
        const exact = ewaldPair(separations[probe]);
        const difference = acceleration.map((a, axis) => a - exact.acceleration[axis]);
        errors.force.push(Math.hypot(...difference) / Math.hypot(...exact.acceleration));
        errors.potential.push((potential - exact.potential) * r);
      });
    }
    return { force: rms(errors.force), potential: rms(errors.potential) };
  }

  /**
   * The relative rms error on a lattice that starts `start` cells from the origin and is displaced by ψ along the
   * wave vector 2π·wave, to a density contrast of 1e-3. A fluid would feel 4πρψ, of which the mesh owes S(kR).
   */
  async latticeError(perSide: number, start: number, wave: number[]): Promise<number> {
    const k = 2 * Math.PI * Math.hypot(...wave);
    const line = Array.from({ length: perSide }, (_, index) => index / perSide + start / this.grid);
    const sites = line.flatMap((x) => line.flatMap((y) => line.map((z) => [x, y, z])));
    const displacements = sites.map(([x, y, z]) => {
      const size = (1e-3 / k) * Math.sin(2 * Math.PI * (wave[0] * x + wave[1] * y + wave[2] * z));
      return wave.map((m) => (size * m) / Math.hypot(...wave));
    });
    const forces = await this.forcesOn(
      sites.map((q, site) => [...q.map((x, axis) => x + displacements[site][axis]), 1]),
    );
    const response = 4 * Math.PI * perSide ** 3 * cloudTransform(this.gravity.order, k * this.gravity.radius);
    const errors = displacements.flatMap((psi, site) =>
      psi.map((x, axis) => forces[site][axis] / response - x),
    );
    return rms(errors) / rms(displacements.flat());
  }
}

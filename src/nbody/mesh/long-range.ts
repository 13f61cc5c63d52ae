/** The long-range part of gravity in a periodic box (see gravity/split.ts), by the particle-mesh method. */
import type { MemoryNeed } from '../../compute/description.js';
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { FourierGrid, fourierGridBytes, type Slabs } from '../../compute/fft.js';
import type { Precision } from '../../compute/program.js';
import { fetchPlanes } from '../domains/planes.js';
import { SlabVisits } from '../domains/slab-visits.js';
import { capacityFor } from '../particles.js';
import { MassAssignment } from './assignment.js';
import { Influence } from './influence.js';
import { interpolateForces, MARGIN } from './interpolation.js';

/**
 * With these, the whole force of a pair is off by 0.3% rms at the worst separation, of about 4.5 cells. That error
 * goes as the radius to the power −3.5, and orders 2 and 4 make it a third and a sixth larger.
 */
export const CLOUD_RADIUS_IN_CELLS = 5.25;
export const CLOUD_ORDER = 3;

export const SMALLEST_GRID = 16;

/**
 * In cells. Aliases change the force on a lattice in a long wave by (kh)² (u² − u + ⅙)/2, for particles that lie u
 * cells past the middle between two mesh points. Lattices start at u = 0 or ½; at ¼ or ¾ that is 8 or 4 times smaller.
 */
const SHIFT = 0.25;

const sparePlanesOn = (ranks: number) => (ranks > 1 ? 2 * MARGIN : 0);

/** A rank's slab, and the planes of others that it keeps after its own: those above it, and then those below. */
function widenedSlab(slabs: Slabs, rank: number) {
  const { side } = slabs;
  const { first, count } = slabs.planesOf(rank);
  const [near, skipped] = [count + MARGIN, Math.max(0, side - count - 2 * MARGIN)];
  const places = Array.from({ length: count > 0 ? side - count - skipped : 0 }, (_, ghost) => count + ghost);
  const ghosts = places.map((place) => (first + place + (place < near ? 0 : skipped)) % side);
  return { first, near, skipped, ghosts };
}

export class LongRangeGravity {
  readonly order = CLOUD_ORDER;
  /** Of the cloud, as a share of the box. */
  readonly radius: number;
  private readonly mesh: FourierGrid;
  private readonly assignment: MassAssignment;
  private readonly influence: Influence;
  private readonly onRanks: { visits: SlabVisits; total: number } | undefined;

  /** On several ranks it needs the `total` of their particles. */
  constructor(
    private readonly device: Device,
    { grid, precision, total = 0 }: { grid: number; precision: Precision; total?: number },
  ) {
    if (grid < SMALLEST_GRID)
      throw new RangeError(`a mesh for gravity needs ${SMALLEST_GRID} cells a side, not ${grid}`);
    this.radius = CLOUD_RADIUS_IN_CELLS / grid;
    const { size } = device.ranks;
    this.mesh = new FourierGrid(device, grid, precision, sparePlanesOn(size));
    this.assignment = new MassAssignment(device, grid);
    this.influence = new Influence(device, this.mesh, this);
    if (size > 1)
      this.onRanks = { visits: new SlabVisits(device, this.mesh.slabs, capacityFor(total, size)), total };
  }

  static bytes(grid: number, precision: Precision, total = 0, ranks = 1): MemoryNeed {
    const meshBytes = fourierGridBytes(grid, precision, ranks, sparePlanesOn(ranks));
    const visits = ranks > 1 ? SlabVisits.bytes(capacityFor(total, ranks), grid) : 0;
    return {
      totalBytes:
        meshBytes + MassAssignment.bytes(grid, ranks).totalBytes + Influence.bytes(grid, precision) + visits,
      largestBufferBytes: meshBytes,
    };
  }

  /**
   * Writes each particle's acceleration and potential, for G = 1 and with the box as the unit of length. The potential
   * has zero mean over the box, and includes the particle's own cloud. The mean mass must be at most 2.
   */
  async evaluate(
    bodies: DeviceArray<'f64'>,
    count: number,
    box: number,
    forces: DeviceArray<'f64'>,
  ): Promise<void> {
    const { device, mesh } = this;
    const { visits, total = count } = this.onRanks ?? {};
    const placement = { bodies, side: mesh.side, cellsPerLength: mesh.side / box, shift: SHIFT };
    if (visits) await visits.prepare(placement, count, [{ first: 0, count }]);
    const visitors = visits && (() => visits.touching());
    this.assignment.assign(
      mesh,
      { bodies, ranges: [{ first: 0, count: total }], box, unit: 1, visitors },
      SHIFT,
    );
    mesh.forward();
    this.influence.apply();
    mesh.inverse();

    const field = { forces, potential: mesh.values };
    if (!visits) {
      device.launch(interpolateForces, count, { ...field, placement, slab: undefined });
      return;
    }
    await fetchPlanes(mesh, (rank) => widenedSlab(mesh.slabs, rank).ghosts, mesh.values, mesh.planes.count);
    const slab = widenedSlab(mesh.slabs, device.ranks.rank);
    await visits.fetchForces(forces, (some) =>
      device.launch(interpolateForces, some.count, {
        ...field,
        placement: { ...placement, bodies: some.bodies },
        slab,
      }),
    );
  }
}

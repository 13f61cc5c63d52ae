/**
 * Shares masses out among the points of a mesh. The sums are 64-bit integers, so they do not depend on the order of the
 * threads. Their two halves lie in separate arrays, as most shares touch only the lower one. A large mesh is summed
 * in slabs along x, each with a pass over the particles.
 */
import type { MemoryNeed } from '../../compute/description.js';
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { cellElement, type FourierGrid, Slabs } from '../../compute/fft.js';
import { atomics, constant, integer, integers, kernel, real, reals, writes } from '../../compute/kernel.js';
import { type Real, select, uint, Uint64, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import type { ParticleRange } from '../analysis/ranges.js';
import { footprintOf, placementParameter } from './footprint.js';

/** The sums of a slab take at most 1 GiB. */
const MOST_SLAB_CELLS = 2 ** 27;
const WORD = 2 ** 32;

export type Visitors = ParticleRange & { bodies: DeviceArray<'f64'> };

export interface Masses {
  /** Coordinates in [0, box], and masses. */
  bodies: DeviceArray<'f64'>;
  ranges: readonly ParticleRange[];
  box: number;
  /** The mesh gets masses in this unit. It must be at least half their mean, or a sum may overflow. */
  unit: number;
  /** On several ranks, gives those particles of the `ranges` that touch this rank's planes, wherever they are held. */
  visitors?: (() => Iterable<Visitors>) | undefined;
}

/**
 * The quanta in a unit of mass. In double, all the mass together is at most 2⁶³ of them. In single they need be no
 * finer than its rounding, and then few shares carry into the upper half; a run has under 2³² particles.
 */
function quantaPerUnit(precision: Precision, ranges: readonly ParticleRange[]): number {
  const particles = ranges.reduce((sum, { count }) => sum + count, 1);
  return precision === 'single' ? 2 ** 28 : 2 ** (62 - Math.ceil(Math.log2(particles)));
}

function rounded(quanta: Real): Uint64 {
  const whole = quanta.add(0.5).floor();
  const high = whole.mul(1 / WORD).floor();
  return new Uint64(whole.sub(high.mul(WORD)).truncate('u32'), high.truncate('u32'));
}

const depositMass = kernel({
  name: 'depositMass',
  parameters: {
    low: atomics(),
    high: atomics(),
    placement: placementParameter(),
    precision: constant<Precision>(),
    quantaPerMass: real(),
    firstParticle: integer(),
    firstPlane: integer(),
    planes: integer(),
  },
  // The sums are charged where they are collected.
  cost: ({ placement, planes }) => ({ flops: 40 + (66 * planes) / placement.side, bytes: 32 }),
  body(item, { low, high, placement, precision, quantaPerMass, firstParticle, firstPlane, planes }) {
    const { side } = placement;
    const { splines, mass } = footprintOf(placement, item.add(firstParticle), precision);
    const [x, y, z] = splines;
    const quanta = mass.mul(quantaPerMass).to(precision);
    x.forEach((i, xWeight) => {
      const plane = i.sub(firstPlane);
      when(plane.lt(planes), () =>
        y.forEach((j, yWeight) => {
          const inRow = quanta.mul(xWeight).mul(yWeight);
          z.forEach((k, zWeight) => {
            const cell = plane.mul(side).add(j).mul(side).add(k);
            const share = rounded(inRow.mul(zWeight));
            const before = low.atomic('add', cell, share.low);
            const upper = share.high.add(select(before.add(share.low).lt(before), uint(1), uint(0)));
            when(upper.ne(0), () => high.atomic('add', cell, upper));
          });
        }),
      );
    });
  },
});

/** It leaves the sums at zero for the next slab. */
const collectMass = kernel({
  name: 'collectMass',
  parameters: {
    values: writes(reals()),
    low: writes(integers()),
    high: writes(integers()),
    side: constant<number>(),
    firstPlane: integer(),
    quantum: real(),
  },
  cost: ({ values }) => ({ flops: 3, bytes: 12 + values.elementBytes }),
  body(cell, { values, low, high, side, firstPlane, quantum }) {
    const { precision } = values;
    const sum = new Uint64(low.at(cell), high.at(cell));
    const quanta = sum.high.toReal(precision).fma(WORD, sum.low.toReal(precision));
    const row = cell.div(side);
    const element = cellElement(row.div(side).add(firstPlane), row.rem(side), cell.rem(side), side);
    values.set(element, quanta.mul(quantum.to(precision)));
    low.set(cell, 0);
    when(sum.high.ne(0), () => high.set(cell, 0));
  },
});

function slabPlanes(side: number, ranks: number): number {
  const { planesEach } = new Slabs(side, ranks);
  return Math.ceil(planesEach / Math.ceil((planesEach * side ** 2) / MOST_SLAB_CELLS));
}

export class MassAssignment {
  private readonly sums: { low: DeviceArray<'u32'>; high: DeviceArray<'u32'> };

  constructor(
    private readonly device: Device,
    private readonly side: number,
    private readonly planes = slabPlanes(side, device.ranks.size),
  ) {
    const half = () => device.array('u32', planes * side * side);
    this.sums = { low: half(), high: half() };
  }

  static bytes(side: number, ranks = 1): MemoryNeed {
    const halfBytes = 4 * slabPlanes(side, ranks) * side * side;
    return { totalBytes: 2 * halfBytes, largestBufferBytes: halfBytes };
  }

  /** Sets each cell to the mass that it gets from the particles, moved by `shift` cells along every axis. */
  assign({ values, slabs, planes: own }: FourierGrid, masses: Masses, shift: number): void {
    const { device, side, sums } = this;
    const {
      ranges,
      box,
      unit,
      visitors = () => ranges.map((range) => ({ ...range, bodies: masses.bodies })),
    } = masses;
    const { precision } = values;
    const quanta = quantaPerUnit(precision, ranges);
    const deposit = { ...sums, precision, quantaPerMass: quanta / unit };
    for (let done = 0; done < slabs.planesEach; done += this.planes) {
      const planes = Math.max(0, Math.min(this.planes, own.count - done));
      for (const { bodies, first, count } of visitors()) {
        const placement = { bodies, side, cellsPerLength: side / box, shift };
        device.launch(depositMass, count, {
          ...deposit,
          placement,
          firstParticle: first,
          firstPlane: own.first + done,
          planes,
        });
      }
      device.launch(collectMass, planes * side * side, {
        ...sums,
        values,
        side,
        firstPlane: done,
        quantum: 1 / quanta,
      });
    }
  }
}

/**
 * The power spectrum P(k) = L³ |Σ m e^(−ik·x)|² / (Σ m)², averaged over the shells round(|k| L / 2π) = 1, 2, …
 * The sums come from two meshes, half a cell apart along the diagonal. Their mean lacks the nearest aliases
 * (Hockney and Eastwood's interlacing), and so holds up to the Nyquist frequency.
 */
import type { MemoryNeed } from '../../compute/description.js';
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { FourierGrid, fourierGridBytes, fourierSizeFrom, wavesParameter } from '../../compute/fft.js';
import { integer, kernel, reads, reals, writes } from '../../compute/kernel.js';
import {
  breakIf,
  Complex,
  forRange,
  type Int,
  Real,
  select,
  uint,
  variable,
  when,
} from '../../compute/language/index.js';
import { reduction } from '../../compute/reduce.js';
import { InputError } from '../../io/input-error.js';
import { heldOf } from '../domains/global-order.js';
import { SlabVisits } from '../domains/slab-visits.js';
import { MassAssignment } from '../mesh/assignment.js';
import { footprintTransform } from '../mesh/footprint.js';
import { capacityFor, capacityOf, type Particles, totalIn } from '../particles.js';
import { loadFour, Vector } from '../vector.js';
import { countIn, type ParticleRange } from './ranges.js';

export interface PowerSpectrum {
  /** The mean in each shell. */
  k: number[];
  /** With the shot noise in it. */
  power: number[];
  /** Counting k and −k. */
  modes: number[];
  /** L³ Σ m² / (Σ m)² */
  shotNoise: number;
}

/**
 * In cells. A barely displaced lattice has aliases that add up in phase, to (kh)² (v² − v + ⅙)/8 of its modes, where v is
 * twice its offset from the mesh. This makes that zero for a lattice on the mesh's points or midway between them.
 */
const OFFSET = (1 / 2 - 1 / Math.sqrt(12)) / 2;

const massMoments = reduction({
  name: 'massMoments',
  terms: 2,
  parameters: { bodies: reads(reals(4)), first: integer() },
  cost: () => ({ flops: 3, bytes: 8 }),
  body(item, { bodies, first }) {
    const [, mass] = loadFour(bodies, item.add(first));
    return [mass, mass.mul(mass)];
  },
});

/** A ring is the part of a shell with one x component, of which there are 2 · shells + 1. */
const ringCount = (shells: number) => shells * (2 * shells + 1);

/** For each component m from −shells on: e^(iπm / side), which undoes the shift, and the footprint's transform. */
function axisTable(side: number, shells: number): number[] {
  return Array.from({ length: 2 * shells + 1 }, (_, index) => {
    const angle = (2 * Math.PI * (index - shells)) / side;
    return [Math.cos(angle / 2), Math.sin(angle / 2), footprintTransform(angle), 0];
  }).flat();
}

/** Each thread sums 1, |m| and |Σ m e^(−ik·x)|² over its rank's part of one ring, in a fixed order. */
const sumRings = kernel({
  name: 'sumRings',
  parameters: {
    sums: writes(reals()),
    plain: reads(reals(2)),
    shifted: reads(reals(2)),
    axes: reads(reals(4)),
    side: integer(),
    shells: integer(),
    waves: wavesParameter(),
  },
  cost({ side, shells, waves }) {
    const modes = ((Math.PI / 6) * side ** 2 * waves.count) / ringCount(shells);
    return { flops: 36 * modes, bytes: 16 * modes + 24 };
  },
  body(ring, { sums, plain, shifted, axes, side, shells, waves }) {
    // Components are counted from −shells, to keep them unsigned.
    const squareOf = (component: Int) => component.sub(shells).mul(component.sub(shells));
    const indexOf = (component: Int) => component.add(side).sub(shells).rem(side);

    function powerAt(x: Int, y: Int, z: Int): Real {
      const element = indexOf(x).mul(side).add(indexOf(y)).mul(waves.count).add(z).sub(waves.first);
      let [aligned, window] = [Complex.interleaved(shifted.load(element), 0), Real.of('single', 2)];
      for (const component of [x, y, z.add(shells)]) {
        const [cosine, sine, transform] = axes.load(component) as [Real, Real, Real];
        [aligned, window] = [aligned.mul(new Complex(cosine, sine)), window.mul(transform)];
      }
      return Complex.interleaved(plain.load(element), 0).add(aligned).norm2().div(window.mul(window));
    }

    const [shell, x] = [ring.rem(shells).add(1), ring.div(shells)];
    const [inner, outer] = [shell.mul(shell.sub(1)), shell.mul(shell.add(1))];
    const total = variable(Vector.zero('double'));
    forRange({ from: shells.sub(shell), below: shells.add(shell).add(1) }, (y) => {
      const across = squareOf(x).add(squareOf(y));
      const entry = inner.max(across).sub(across).toReal('single').sqrt().truncate('u32');
      forRange(
        { from: entry.max(waves.first), below: shell.add(1).min(waves.first.add(waves.count)) },
        (z) => {
          const squared = across.add(z.mul(z));
          breakIf(squared.gt(outer));
          when(squared.gt(inner), () => {
            const terms = new Vector(
              Real.of('double', 1),
              squared.toReal('double').sqrt(),
              powerAt(x, y, z).to('double'),
            );
            // The mesh holds only one of k and −k, except where z is 0.
            const copies = select(z.eq(0), uint(1), uint(2)).toReal('double');
            total.update((sum) => terms.fma(copies, sum));
          });
        },
      );
    });
    total.get().storeIn(sums, ring);
  },
});

export function powerSpectrumBytes(grid: number, total = 0, ranks = 1): MemoryNeed {
  const [side, shells] = [fourierSizeFrom(grid), Math.floor(grid / 2)];
  const meshBytes = fourierGridBytes(side, 'single', ranks);
  const visits = ranks > 1 ? SlabVisits.bytes(capacityFor(total, ranks), side) : 0;
  const ringBytes = 3 * 8 * ringCount(shells);
  return {
    totalBytes: 2 * meshBytes + MassAssignment.bytes(side, ranks).totalBytes + visits + ringBytes,
    largestBufferBytes: Math.max(meshBytes, ringBytes),
  };
}

async function totalsOf(device: Device, bodies: DeviceArray<'f64'>, ranges: readonly ParticleRange[]) {
  const totals = { mass: 0, squares: 0 };
  for (const { first, count } of ranges) {
    const [mass, squares] = (await massMoments.total(device, count, { bodies, first })) as [number, number];
    totals.mass += mass;
    totals.squares += squares;
  }
  return totals;
}

/** Of the particles in `ranges`, or of all, in ⌊grid / 2⌋ shells. The mesh is the next size that the FFT takes. */
export function powerSpectrum(
  device: Device,
  subjects: Pick<Particles, 'bodies' | 'count' | 'share'>,
  {
    box,
    grid,
    ranges = [{ first: 0, count: totalIn(subjects) }],
  }: { box: number; grid: number; ranges?: readonly ParticleRange[] },
): Promise<PowerSpectrum> {
  return device.scope(async () => {
    const { bodies, count, share } = subjects;
    const [particles, held] = [countIn(ranges), await heldOf(subjects, ranges)];
    const { mass, squares } = await totalsOf(device, bodies, held);
    if (!(mass > 0)) throw new InputError('the particles chosen for a power spectrum have no mass');

    const [side, shells] = [fourierSizeFrom(grid), Math.floor(grid / 2)];
    const assignment = new MassAssignment(device, side);
    const [plain, shifted] = [
      new FourierGrid(device, side, 'single'),
      new FourierGrid(device, side, 'single'),
    ];
    const visits = share && new SlabVisits(device, plain.slabs, capacityOf(subjects));
    const visitors = visits && (() => visits.touching());
    for (const [mesh, shift] of [
      [plain, OFFSET],
      [shifted, OFFSET + 0.5],
    ] as const) {
      await visits?.prepare({ bodies, side, cellsPerLength: side / box, shift }, count, held);
      assignment.assign(mesh, { bodies, ranges, box, unit: mass / particles, visitors }, shift);
      mesh.forward();
    }
    const table = axisTable(side, shells);
    const axes = device.array('f32', table.length).write(table);
    const sums = device.array('f64', 3 * ringCount(shells));
    const meshes = { plain: plain.values, shifted: shifted.values, waves: plain.waves };
    device.launch(sumRings, ringCount(shells), { ...meshes, sums, axes, side, shells });

    const rings = await sums.read();
    const ownByShell = (term: number) =>
      Array.from({ length: shells }, (_, shell) => {
        let sum = 0;
        for (let ring = shell; ring < ringCount(shells); ring += shells)
          sum += rings[3 * ring + term] as number;
        return sum;
      });
    const byShell = (term: number) => [...device.ranks.sum(ownByShell(term))];
    const modes = byShell(0);
    const means = (term: number, unit: number) =>
      byShell(term).map((sum, shell) => (unit * sum) / (modes[shell] as number));
    return {
      k: means(1, (2 * Math.PI) / box),
      power: means(2, box ** 3 / particles ** 2),
      modes,
      shotNoise: (box ** 3 * squares) / mass ** 2,
    };
  });
}

/**
 * The origin and the unit of length in which forces are summed. They keep single precision accurate and within its
 * range wherever the particles are, and whether their coordinates are in megaparsecs or in centimetres.
 */
import type { Device } from '../../compute/device.js';
import { type Parameter, real, struct } from '../../compute/kernel.js';
import type { Real } from '../../compute/language/index.js';
import { Sample } from '../domains/sample.js';
import { type Particles, totalIn } from '../particles.js';
import { type Triple, Vector } from '../vector.js';

export interface Frame {
  origin: Triple;
  unit: number;
  /** The side of a periodic box, in the frame's unit. */
  period?: number;
  /** Whether some clump is so small beside its distance from the origin that single precision would blur it. */
  hasFarClump?: boolean;
}

export class FrameView {
  constructor(private readonly numbers: Record<'x' | 'y' | 'z' | 'scale' | 'period', Real>) {}

  get period(): Real {
    return this.numbers.period;
  }

  length(length: Real): Real {
    return length.mul(this.numbers.scale);
  }

  place(position: Vector): Vector {
    const { x, y, z, scale } = this.numbers;
    return position.sub(new Vector(x, y, z)).times(scale);
  }
}

export function frameParameter(): Parameter<Frame, FrameView> {
  const numbers = struct({ x: real(), y: real(), z: real(), scale: real(), period: real() });
  const numbersOf = ({ origin: [x, y, z], unit, period = 0 }: Frame) => ({
    x,
    y,
    z,
    scale: 1 / unit,
    period,
  });
  return {
    variant: () => '',
    declare: (frame) => new FrameView(numbers.declare(numbersOf(frame))),
    bind: (frame, bindings) => numbers.bind(numbersOf(frame), bindings),
  };
}

/** The unit is the radius of the cloud, given as a share of the box. */
export function periodicFrame(box: number, cloudRadius: number): Frame {
  return { origin: [0, 0, 0], unit: box * cloudRadius, period: 1 / cloudRadius };
}

const SAMPLE_SIZE = 63;

function median(values: readonly number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)];
}

const distanceBetween = (a: readonly number[], b: readonly number[]) =>
  Math.hypot(...a.map((x, axis) => x - (b[axis] ?? 0)));

/** In a sample of a smooth system, a point is about as far from the next as from the middle. */
const CLUMP_CONTRAST = 100;

function hasFarClump(points: readonly number[][], origin: Triple): boolean {
  const crowded = points.filter((point, index) => {
    const next = points[index + 1];
    return next && CLUMP_CONTRAST * distanceBetween(point, next) < distanceBetween(point, origin);
  });
  return crowded.length > 1;
}

/** Finds the frame of an isolated system from the medians of a sample, which no outlier moves. */
export function frameFinder(device: Device, particles: Particles): () => Promise<Frame> {
  const size = Math.min(totalIn(particles), SAMPLE_SIZE);
  const stride = Math.floor(totalIn(particles) / size);
  const sample = new Sample(
    device,
    particles,
    Array.from({ length: size }, (_, item) => item * stride),
  );
  return async () => {
    const values = await sample.of(particles.bodies);
    const points = Array.from({ length: size }, (_, item) => [...values.subarray(4 * item, 4 * item + 3)]);
    const centre = [0, 1, 2].map((axis) => median(points.map((point) => point[axis] ?? 0)) ?? 0);
    const distances = points.map((point) => distanceBetween(point, centre));

    // A power of two changes no digit, and nor does the origin of a system that lies about zero.
    const typical = median(distances.filter((distance) => distance > 0)) ?? (Math.hypot(...centre) || 1);
    const unit = 2 ** Math.round(Math.log2(typical));
    const [x = 0, y = 0, z = 0] = centre.map((component) => Math.round(component / (4 * unit)) * 4 * unit);
    const alongX = points.toSorted(([a = 0], [b = 0]) => a - b);
    return { origin: [x, y, z], unit, hasFarClump: hasFarClump(alongX, [x, y, z]) };
  };
}

import type { Device } from '../compute/device.js';

/** A double on `webgpu` has 48 bits, and rounding alone leaves a true residual of some 1e-14. */
export function attainableTolerance(tolerance: number, device: Device): number {
  return device.info.backend === 'webgpu' ? Math.max(tolerance, 1e-12) : tolerance;
}

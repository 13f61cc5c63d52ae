/** Lets the device skip a kernel that the host has already queued. */
import type { DeviceArray } from '../compute/device-array.js';
import { type Cost, type Parameter, reads, reals } from '../compute/kernel.js';
import type { Bool } from '../compute/language/index.js';

export interface Gate {
  /** The gate is open while its first number is zero. */
  flag: DeviceArray<'f64'>;
  /** Then the timing breakdown is not charged for the work behind it. */
  isUsuallyShut?: boolean;
}

/** The kernel sees whether the gate is open. */
export function readsGate(): Parameter<Gate, Bool> {
  const array = reads(reals());
  return {
    variant: () => '',
    declare: ({ flag }) => array.declare(flag).at(0).eq(0),
    bind: ({ flag }, bindings) => array.bind(flag, bindings),
  };
}

export function costBehind({ isUsuallyShut }: Gate, cost: Cost): Cost {
  return isUsuallyShut ? { flops: 0, bytes: 0 } : cost;
}

import type { DeviceArray } from '../../compute/device-array.js';
import { kernel, integers, writes } from '../../compute/kernel.js';

const NO_ROW = 2 ** 32 - 1;

const forget = kernel({
  name: 'forgetRows',
  parameters: { firstRows: writes(integers()) },
  cost: () => ({ flops: 0, bytes: 4 }),
  body: (item, { firstRows }) => firstRows.set(item, NO_ROW),
});

/** Prepares an array in which kernels note, by an atomic minimum, the first row with each kind of fault. */
export function forgetFaults(firstRows: DeviceArray<'u32'>): void {
  firstRows.device.launch(forget, firstRows.length, { firstRows });
}

export async function readFaults(firstRows: DeviceArray<'u32'>): Promise<(number | undefined)[]> {
  return Array.from(await firstRows.read(), (row) => (row === NO_ROW ? undefined : row));
}

/** A preconditioner would have to divide by zero. */
export class ZeroPivotError extends Error {
  constructor(
    private readonly method: string,
    /** Counted from 0. */
    private readonly row: number,
    private readonly remedy: string,
  ) {
    super(`${method} met a zero pivot on the diagonal of row ${row + 1}; ${remedy}`);
  }

  /** The same fault, where `parts` rows of the real matrix are one of the user's. */
  inRowsOf(parts: number): ZeroPivotError {
    return new ZeroPivotError(this.method, Math.floor(this.row / parts), this.remedy);
  }
}

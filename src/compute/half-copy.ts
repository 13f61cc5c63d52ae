/** A field's copy in 16 bits. It costs no memory and no time until someone has asked for it. */
import type { FieldFormat } from './field.js';
import { type Kernel, kernel, reads, type RealArray, writes } from './kernel.js';
import { REAL_TYPE } from './program.js';

type Rounding = Kernel<{ to: RealArray; from: RealArray }>;

const roundings = new WeakMap<object, Rounding>();

function roundingOf(format: FieldFormat<unknown>): Rounding {
  const rounding: Rounding =
    roundings.get(format) ??
    kernel({
      name: 'roundToHalf',
      parameters: { to: writes(format), from: reads(format) },
      cost: ({ to, from }) => ({ flops: 0, bytes: format.reals * (to.elementBytes + from.elementBytes) }),
      body: (item, { to, from }) => to.set(item, from.at(item)),
    });
  roundings.set(format, rounding);
  return rounding;
}

export class HalfCopy {
  private copy: RealArray | undefined;

  constructor(
    private readonly format: FieldFormat<unknown>,
    private readonly original: RealArray,
  ) {}

  /** Makes the copy in the present scope, unless there is one. */
  prepare(): void {
    if (this.copy?.isFreed === false) return;
    this.copy = this.original.device.array(REAL_TYPE.half, this.original.length);
    this.update();
  }

  get array(): RealArray {
    if (!this.copy) throw new Error('a field was used in 16 bits before it was prepared for that');
    return this.copy;
  }

  /** Must follow every change of the original. */
  update(): void {
    const { copy: to, original: from, format } = this;
    if (to?.isFreed === false) to.device.launch(roundingOf(format), to.length / format.reals, { to, from });
  }
}

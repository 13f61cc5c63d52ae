/** Gathers dispatches into one compute pass, and their uniforms into one buffer, and submits them together. */
import { GROUPS_PER_ROW } from './dialect.js';
import { STAGE, USAGE } from './flags.js';

/** The largest alignment that WebGPU may ask of a uniform binding, and so the room for one launch's uniforms. */
export const UNIFORM_BYTES = 256;

/** A submission costs as much as several dispatches, but the GPU idles until the first one. */
const DISPATCHES_PER_SUBMISSION = 48;

export interface Dispatch {
  pipeline: GPUComputePipeline;
  arrays: GPUBindGroup;
  uniforms: Uint8Array;
  groups: number;
}

export class CommandStream {
  readonly uniformLayout: GPUBindGroupLayout;
  private readonly hostUniforms = new Uint8Array(DISPATCHES_PER_SUBMISSION * UNIFORM_BYTES);
  private readonly uniformBuffer: GPUBuffer;
  private readonly uniformGroup: GPUBindGroup;
  private openEncoder: GPUCommandEncoder | undefined;
  private pass: GPUComputePassEncoder | undefined;
  private dispatches = 0;

  constructor(private readonly device: GPUDevice) {
    const buffer = device.createBuffer({
      size: this.hostUniforms.length,
      usage: USAGE.UNIFORM | USAGE.COPY_DST,
    });
    this.uniformBuffer = buffer;
    this.uniformLayout = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: STAGE.COMPUTE, buffer: { hasDynamicOffset: true } }],
    });
    this.uniformGroup = device.createBindGroup({
      layout: this.uniformLayout,
      entries: [{ binding: 0, resource: { buffer, size: UNIFORM_BYTES } }],
    });
  }

  /** For commands that cannot be inside a pass. */
  encoder(): GPUCommandEncoder {
    this.pass?.end();
    this.pass = undefined;
    return (this.openEncoder ??= this.device.createCommandEncoder());
  }

  dispatch({ pipeline, arrays, uniforms, groups }: Dispatch): void {
    const pass = (this.pass ??= this.encoder().beginComputePass());
    const offset = this.dispatches++ * UNIFORM_BYTES;
    this.hostUniforms.set(uniforms, offset);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.uniformGroup, [offset]);
    pass.setBindGroup(1, arrays);
    pass.dispatchWorkgroups(Math.min(groups, GROUPS_PER_ROW), Math.ceil(groups / GROUPS_PER_ROW));
    if (this.dispatches === DISPATCHES_PER_SUBMISSION) this.submit();
  }

  submit(): void {
    if (!this.openEncoder) return;
    const { queue } = this.device;
    queue.writeBuffer(this.uniformBuffer, 0, this.hostUniforms, 0, this.dispatches * UNIFORM_BYTES);
    queue.submit([this.encoder().finish()]);
    this.openEncoder = undefined;
    this.dispatches = 0;
  }
}

import type { Backend, CompiledKernel, HostArray } from '../backend.js';
import { OutOfMemoryError, packUniforms, SLOT_BYTES } from '../backend.js';
import type { DeviceInfo } from '../description.js';
import { withEarlyLoads } from '../early-loads.js';
import { type Dialect, print } from '../printer.js';
import { arraysIn, type Program, type Target } from '../program.js';
import { CommandStream, UNIFORM_BYTES } from './command-stream.js';
import { MAP_MODE, STAGE, USAGE } from './flags.js';
import { paced } from './paced.js';
import { decode, encode } from './transfer.js';

/** Reads pass through one buffer of this size, as creating one for each costs a millisecond. */
const STAGING_BYTES = 16 * 2 ** 20;

interface Memory {
  buffer: GPUBuffer;
  id: number;
}

export interface Connection {
  /** Dawn shuts down when this is collected. */
  gpu: GPU;
  device: GPUDevice;
  info: DeviceInfo;
  target: Target;
  dialect: Dialect;
}

export class WebgpuBackend implements Backend<Memory> {
  readonly info: DeviceInfo;
  readonly target: Target;
  private readonly device: GPUDevice;
  private readonly stream: CommandStream;
  private readonly staging: GPUBuffer;
  private readonly bindGroups = new Map<string, GPUBindGroup>();
  private identifiers = 0;
  /** WebGPU throws nothing: it reports errors aside, and the next wait throws the first of them. */
  private failure: Error | undefined;
  private loss: Error | undefined;

  constructor(private readonly connection: Connection) {
    ({ info: this.info, target: this.target, device: this.device } = connection);
    this.device.addEventListener('uncapturederror', (event) => {
      event.preventDefault();
      const Failure = event.error.constructor.name === 'GPUOutOfMemoryError' ? OutOfMemoryError : Error;
      this.failure ??= new Failure(`WebGPU: ${event.error.message}`);
    });
    void this.device.lost.then(({ message }) => {
      this.loss = new Error(`WebGPU lost the device: ${message}`);
    });
    this.stream = new CommandStream(this.device);
    this.staging = this.device.createBuffer({ size: STAGING_BYTES, usage: USAGE.MAP_READ | USAGE.COPY_DST });
  }

  allocate(bytes: number): Memory {
    const usage = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;
    return { buffer: this.device.createBuffer({ size: bytes, usage }), id: this.identifiers++ };
  }

  free({ buffer }: Memory): void {
    this.stream.submit();
    this.bindGroups.clear();
    buffer.destroy();
  }

  write({ buffer }: Memory, offset: number, data: HostArray): void {
    this.stream.submit();
    this.device.queue.writeBuffer(buffer, offset, encode(data));
  }

  async read({ buffer }: Memory, offset: number, into: HostArray): Promise<void> {
    const elements = STAGING_BYTES / into.BYTES_PER_ELEMENT;
    for (let first = 0; first < into.length; first += elements) {
      const part = into.subarray(first, first + elements);
      const from = offset + first * into.BYTES_PER_ELEMENT;
      this.stream.encoder().copyBufferToBuffer(buffer, from, this.staging, 0, part.byteLength);
      this.stream.submit();
      // What the caller queues before it waits then keeps the device busy meanwhile.
      queueMicrotask(() => this.stream.submit());
      await paced(this.staging.mapAsync(MAP_MODE.READ, 0, part.byteLength));
      decode(this.staging.getMappedRange(0, part.byteLength), part);
      this.staging.unmap();
    }
    this.throwAnyFailure();
  }

  copy(to: Memory, from: Memory, bytes: number): void {
    this.stream.encoder().copyBufferToBuffer(from.buffer, 0, to.buffer, 0, bytes);
  }

  clear({ buffer }: Memory): void {
    this.stream.encoder().clearBuffer(buffer);
  }

  /** Compiled shaders are cached on disk by the graphics driver. */
  compile(program: Program): CompiledKernel<Memory> {
    const { device, stream } = this;
    const [declared, most] = [arraysIn(program, 'device'), device.limits.maxStorageBuffersPerShaderStage];
    if (declared.length > most) {
      throw new Error(
        `the kernel ${program.name} takes ${declared.length} arrays, and this WebGPU adapter allows ${most}: use the cuda or cpu back end`,
      );
    }
    const layout = device.createBindGroupLayout({
      entries: declared.map(({ access }, binding) => ({
        binding,
        visibility: STAGE.COMPUTE,
        buffer: { type: access === 'read' ? 'read-only-storage' : 'storage' },
      })),
    });
    const code = print(withEarlyLoads(program), this.connection.dialect);
    const pipeline = device.createComputePipeline({
      label: program.name,
      layout: device.createPipelineLayout({ bindGroupLayouts: [stream.uniformLayout, layout] }),
      compute: { module: device.createShaderModule({ code }) },
    });
    const identifier = this.identifiers++;

    return {
      prepare: ({ arrays, uniforms }) => {
        const dispatch = {
          pipeline,
          arrays: this.bindGroup(identifier, layout, arrays),
          uniforms: uniformSlots(program, uniforms),
          groups: uniforms[0] ?? 0,
        };
        return () => stream.dispatch(dispatch);
      },
    };
  }

  private bindGroup(kernel: number, layout: GPUBindGroupLayout, arrays: readonly Memory[]): GPUBindGroup {
    const key = [kernel, ...arrays.map(({ id }) => id)].join();
    let group = this.bindGroups.get(key);
    if (!group) {
      const entries = arrays.map(({ buffer }, binding) => ({ binding, resource: { buffer } }));
      group = this.device.createBindGroup({ layout, entries });
      this.bindGroups.set(key, group);
    }
    return group;
  }

  async synchronize(): Promise<void> {
    this.stream.submit();
    await paced(this.device.queue.onSubmittedWorkDone());
    this.throwAnyFailure();
  }

  private throwAnyFailure(): void {
    const failure = this.loss ?? this.failure;
    this.failure = undefined;
    if (failure) throw failure;
  }

  close(): void {
    this.device.destroy();
  }
}

function uniformSlots(program: Program, values: readonly number[]): Uint8Array {
  const slots = new Uint8Array(UNIFORM_BYTES);
  packUniforms(new DataView(slots.buffer), 1, program.uniforms, values);
  program.uniforms.forEach(({ type }, index) => {
    if (type === 'f64') slots.set(encode(Float64Array.of(values[index] ?? 0)), (index + 1) * SLOT_BYTES);
  });
  return slots;
}

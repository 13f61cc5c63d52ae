import { readFileSync, writeFileSync } from 'node:fs';
import koffi from 'koffi';
import { bytesOf } from '../../io/typed-arrays.js';
import type {
  Backend,
  Batch,
  Command,
  CompiledKernel,
  HostArray,
  Staging,
  StagingPlace,
} from '../backend.js';
import { packSlots, SLOT_BYTES } from '../backend.js';
import type { DeviceInfo } from '../description.js';
import { loadOrBuild } from '../kernel-cache.js';
import { print } from '../printer.js';
import type { Program } from '../program.js';
import { cudaDialect, entryName } from './dialect.js';
import type { Driver } from './driver.js';
import { EventClock } from './event-clock.js';
import { cString, receive } from './libraries.js';
import { type DeviceMemory, memoryOf } from './memory.js';
import { loadNvrtc, type Nvrtc } from './nvrtc.js';
import { CudaStaging } from './staging.js';
import { CUDA_TARGET } from './target.js';

const COMPUTE_CAPABILITY_MAJOR = 75;
const COMPUTE_CAPABILITY_MINOR = 76;
const STREAM_NON_BLOCKING = 1;
const CAPTURE_THREAD_LOCAL = 1;
const MOST_SLOTS = 512;

/** Small reads pass through pinned memory, as a copy to any other holds the host until it is done. */
const STAGING_BYTES = 4096;

/** The driver takes a kernel's arguments as a list of their addresses, and has copied them when it returns. */
const slotMemory = koffi.alloc('uint64_t', MOST_SLOTS) as bigint;
const slotBytes = new Uint8Array(koffi.view(slotMemory, MOST_SLOTS * SLOT_BYTES));
const slotAddresses = BigUint64Array.from(
  { length: MOST_SLOTS },
  (_, slot) => slotMemory + BigInt(slot * SLOT_BYTES),
);

let currentContext: bigint | undefined;

/** One GPU, and one stream for its kernels. */
export class CudaBackend implements Backend<bigint> {
  readonly info: DeviceInfo;
  readonly target = CUDA_TARGET;
  readonly clock: EventClock;
  private readonly nvrtc: Nvrtc;
  private readonly options: string[];
  private readonly device: number;
  private readonly context: bigint;
  private readonly stream: bigint;
  private readonly memory: DeviceMemory;
  /** For what goes to other ranks and comes from them. */
  private copyStream: bigint | undefined;
  private readonly modules: bigint[] = [];
  private readonly staging: { address: bigint; bytes: Uint8Array; isTaken: boolean };

  constructor(
    private readonly driver: Driver,
    index: number,
  ) {
    this.nvrtc = loadNvrtc(Math.floor(Number(receive(driver.cuDriverGetVersion)) / 1000));
    this.device = Number(receive(driver.cuDeviceGet, index));
    const attribute = (which: number) => receive(driver.cuDeviceGetAttribute, which, this.device);
    const architecture = `sm_${attribute(COMPUTE_CAPABILITY_MAJOR)}${attribute(COMPUTE_CAPABILITY_MINOR)}`;
    this.options = [`--gpu-architecture=${architecture}`, '--fmad=false'];

    const name = Buffer.alloc(256);
    driver.cuDeviceGetName(name, name.length, this.device);
    const memoryBytes = Number(receive(driver.cuDeviceTotalMem_v2, this.device));
    const compiler = `${this.nvrtc.version} ${architecture}`;
    this.info = {
      backend: 'cuda',
      name: cString(name),
      compiler,
      memoryBytes,
      largestBufferBytes: memoryBytes,
    };

    this.context = receive(driver.cuDevicePrimaryCtxRetain, this.device);
    this.stream = receive(this.cuda.cuStreamCreate, STREAM_NON_BLOCKING);
    this.clock = new EventClock(() => this.cuda, this.stream);
    this.memory = memoryOf(() => this.cuda, this.device, this.stream);
    const address = receive(this.cuda.cuMemAllocHost_v2, STAGING_BYTES);
    this.staging = { address, bytes: new Uint8Array(koffi.view(address, STAGING_BYTES)), isTaken: false };
  }

  /** The driver, with this GPU's context made current: a process may hold several GPUs. */
  private get cuda(): Driver {
    if (currentContext !== this.context) this.driver.cuCtxSetCurrent(this.context);
    currentContext = this.context;
    return this.driver;
  }

  allocate(bytes: number): bigint {
    const memory = this.memory.allocate(bytes);
    this.clear(memory, bytes);
    return memory;
  }

  free(memory: bigint): void {
    this.memory.free(memory);
  }

  trim(): void {
    this.memory.trim();
  }

  freeBytes(): number {
    this.trim();
    return Number(receive(this.cuda.cuMemGetInfo_v2, new BigUint64Array(1)));
  }

  /** From pageable memory, the driver has taken its own copy of the data when the call returns. */
  write(memory: bigint, offset: number, data: HostArray): void {
    this.cuda.cuMemcpyHtoDAsync_v2(memory + BigInt(offset), data, data.byteLength, this.stream);
  }

  read(memory: bigint, offset: number, into: HostArray): Promise<void> {
    const from = memory + BigInt(offset);
    if (into.byteLength <= STAGING_BYTES && !this.staging.isTaken)
      return this.readStaged(from, bytesOf(into));
    this.cuda.cuMemcpyDtoHAsync_v2(into, from, into.byteLength, this.stream);
    return this.synchronize();
  }

  private async readStaged(from: bigint, into: Uint8Array): Promise<void> {
    const { staging, clock } = this;
    this.cuda.cuMemcpyDtoHAsync_v2(staging.address, from, into.length, this.stream);
    const copied = clock.mark();
    staging.isTaken = true;
    try {
      // The caller may queue more work before the host blocks.
      await Promise.resolve();
      clock.waitFor(copied);
      into.set(staging.bytes.subarray(0, into.length));
    } finally {
      staging.isTaken = false;
      clock.release(copied);
    }
  }

  stage(bytes: number, place: StagingPlace): Staging<bigint> {
    const copies = (this.copyStream ??= receive(this.cuda.cuStreamCreate, STREAM_NON_BLOCKING));
    return new CudaStaging(() => this.cuda, { kernels: this.stream, copies }, bytes, place);
  }

  copy(to: bigint, from: bigint, bytes: number): void {
    this.cuda.cuMemcpyDtoDAsync_v2(to, from, bytes, this.stream);
  }

  clear(memory: bigint, bytes: number): void {
    this.cuda.cuMemsetD8Async(memory, 0, bytes, this.stream);
  }

  compile(program: Program): CompiledKernel<bigint> {
    const source = print(program, cudaDialect);
    const module = loadOrBuild({
      name: program.name,
      key: [source, this.nvrtc.version, ...this.options],
      build: (path) => writeFileSync(path, this.nvrtc.compile(source, this.options)),
      load: (path) => receive(this.cuda.cuModuleLoadData, readFileSync(path)),
    });
    this.modules.push(module);
    const entry = receive(this.cuda.cuModuleGetFunction, module, entryName(program));
    const { workgroupSize } = program;

    return {
      prepare: (launch) => {
        const slots = packSlots(program, launch);
        const [groups] = launch.uniforms;
        return () => {
          slotBytes.set(slots);
          this.cuda.cuLaunchKernel(
            entry,
            groups,
            1,
            1,
            workgroupSize,
            1,
            1,
            0,
            this.stream,
            slotAddresses,
            null,
          );
        };
      },
    };
  }

  /** Captures the launches into a CUDA graph. */
  batch(commands: readonly Command[]): Batch {
    let graph: bigint;
    this.cuda.cuStreamBeginCapture_v2(this.stream, CAPTURE_THREAD_LOCAL);
    try {
      for (const command of commands) command();
    } finally {
      graph = receive((out) => this.cuda.cuStreamEndCapture(this.stream, out));
    }
    const executable = receive(this.cuda.cuGraphInstantiateWithFlags, graph, 0);
    this.cuda.cuGraphDestroy(graph);
    return {
      replay: () => this.cuda.cuGraphLaunch(executable, this.stream),
      free: () => this.cuda.cuGraphExecDestroy(executable),
    };
  }

  synchronize(): Promise<void> {
    this.cuda.cuStreamSynchronize(this.stream);
    return Promise.resolve();
  }

  close(): void {
    this.trim();
    if (this.copyStream) this.cuda.cuStreamDestroy_v2(this.copyStream);
    for (const module of this.modules) this.cuda.cuModuleUnload(module);
    this.clock.close();
    this.cuda.cuMemFreeHost(this.staging.address);
    this.cuda.cuStreamDestroy_v2(this.stream);
    this.cuda.cuDevicePrimaryCtxRelease_v2(this.device);
    currentContext = undefined;
  }
}

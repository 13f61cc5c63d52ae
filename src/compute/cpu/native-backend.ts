import { availableParallelism } from 'node:os';
import koffi from 'koffi';
import { InputError } from '../../io/input-error.js';
import {
  type Backend,
  type CompiledKernel,
  type HostArray,
  OutOfMemoryError,
  packSlots,
  type Staging,
} from '../backend.js';
import type { DeviceInfo } from '../description.js';
import { print } from '../printer.js';
import type { Program, Target } from '../program.js';
import type { CCompiler } from './c-compiler.js';
import { cDialect } from './c-dialect.js';
import { describeHost, HOST_TARGET } from './host.js';
import { immediateStaging } from './staging.js';
import { printInVectors, runsInVectors } from './vector-printer.js';

/** Flops plus bytes that keep a thread busy for some 30 µs. Waking one for less does not pay. */
const WORK_PER_THREAD = 400_000;
const CACHE_LINE_BYTES = 64;

/** Linux gives pages of this size only where it is asked to. They spare a large array most of its page faults. */
const HUGE_PAGE_BYTES = 2 ** 21;
const MADV_HUGEPAGE = 14;
const LARGE_ARRAY_BYTES = 4 * HUGE_PAGE_BYTES;

/** The first write to a page is the dear one, so the threads share that too. */
const CLEAR_IN_PARALLEL = `#include <string.h>
void clear(char *memory, size_t bytes, int threads) {
  const size_t page = ${HUGE_PAGE_BYTES};
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (size_t first = 0; first < bytes; first += page) memset(memory + first, 0, bytes - first < page ? bytes - first : page);
}`;

const libc = koffi.load(null);
type Address = bigint | HostArray | Uint8Array;
const alignedAlloc = libc.func('void *aligned_alloc(size_t, size_t)') as (
  align: number,
  bytes: number,
) => bigint | null;
const free = libc.func('void free(void *)') as (memory: bigint) => void;
const memcpy = libc.func('void *memcpy(void *, void *, size_t)') as (
  to: Address,
  from: Address,
  bytes: number,
) => void;
const memset = libc.func('void *memset(void *, int, size_t)') as (
  to: bigint,
  value: number,
  bytes: number,
) => void;
const madvise = libc.func('int madvise(void *, size_t, int)') as (
  memory: bigint,
  bytes: number,
  advice: number,
) => number;

function threadLimit(): number {
  const setting = process.env.ERGODIC_THREADS;
  if (!setting) return availableParallelism();
  if (!/^[1-9]\d{0,3}$/.test(setting))
    throw new InputError(`ERGODIC_THREADS must be a count, not "${setting}"`);
  return Number(setting);
}

/** Runs each launch at once, as compiled C. The number of threads never changes a result. */
export class NativeBackend implements Backend<bigint> {
  readonly info: DeviceInfo;
  readonly target: Target;
  private readonly threads: number;
  private clearLarge: ((memory: bigint, bytes: number, threads: number) => void) | undefined;

  constructor(private readonly compiler: CCompiler) {
    this.target = { ...HOST_TARGET, unrolls: ['single', 'double'], hasWideVectors: compiler.hasWideVectors };
    this.threads = compiler.threaded ? threadLimit() : 1;
    this.info = { ...describeHost(compiler.description, Infinity), threads: this.threads };
  }

  allocate(bytes: number): bigint {
    const memory = alignedAlloc(CACHE_LINE_BYTES, Math.ceil(bytes / CACHE_LINE_BYTES) * CACHE_LINE_BYTES);
    if (!memory) throw new OutOfMemoryError('the host is out of memory');
    if (bytes >= LARGE_ARRAY_BYTES && process.platform === 'linux') {
      const toNextPage = HUGE_PAGE_BYTES - Number(memory % BigInt(HUGE_PAGE_BYTES));
      madvise(memory + BigInt(toNextPage), bytes - toNextPage, MADV_HUGEPAGE);
    }
    this.clear(memory, bytes);
    return memory;
  }

  free(memory: bigint): void {
    free(memory);
  }

  write(memory: bigint, offset: number, data: HostArray): void {
    memcpy(memory + BigInt(offset), data, data.byteLength);
  }

  read(memory: bigint, offset: number, into: HostArray): Promise<void> {
    memcpy(into, memory + BigInt(offset), into.byteLength);
    return Promise.resolve();
  }

  stage(bytes: number): Staging<bigint> {
    return immediateStaging(bytes, {
      copyOut: (memory, into) => memcpy(into, memory, into.length),
      copyIn: (memory, from) => memcpy(memory, from, from.length),
    });
  }

  copy(to: bigint, from: bigint, bytes: number): void {
    memcpy(to, from, bytes);
  }

  clear(memory: bigint, bytes: number): void {
    if (bytes < LARGE_ARRAY_BYTES) {
      memset(memory, 0, bytes);
      return;
    }
    this.clearLarge ??= this.compiler
      .load('clear', CLEAR_IN_PARALLEL)
      .func('void clear(void *, size_t, int)');
    this.clearLarge(memory, bytes, this.threads);
  }

  compile(program: Program): CompiledKernel<bigint> {
    const { vectorBytes } = this.compiler;
    const source =
      vectorBytes && runsInVectors(program) ? printInVectors(program, vectorBytes) : print(program, cDialect);
    const library = this.compiler.load(program.name, source);
    const entry = library.func('void launch(void *, int)') as (slots: Uint8Array, threads: number) => void;
    return {
      prepare: (launch) => {
        const slots = packSlots(program, launch);
        const threads = Math.max(1, Math.min(this.threads, Math.floor(launch.work / WORK_PER_THREAD)));
        return () => entry(slots, threads);
      },
    };
  }

  synchronize(): Promise<void> {
    return Promise.resolve();
  }

  close(): void {
    // A library is unloaded when the last kernel that uses it is collected.
  }
}

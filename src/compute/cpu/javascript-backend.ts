import { constants } from 'node:buffer';
import { compileFunction } from 'node:vm';
import { bytesOf } from '../../io/typed-arrays.js';
import {
  type Backend,
  type CompiledKernel,
  type HostArray,
  OutOfMemoryError,
  type Staging,
} from '../backend.js';
import { print } from '../printer.js';
import type { Program, Target } from '../program.js';
import { describeHost, HOST_TARGET } from './host.js';
import { javascriptDialect } from './javascript-dialect.js';
import { immediateStaging } from './staging.js';

type Entry = (buffers: readonly ArrayBuffer[], uniforms: readonly number[]) => void;

/** Runs each launch at once, on this thread. */
export class JavascriptBackend implements Backend<ArrayBuffer> {
  readonly info = {
    ...describeHost(`JavaScript (V8 ${process.versions.v8})`, constants.MAX_LENGTH),
    threads: 1,
  };
  readonly target: Target = { ...HOST_TARGET, unrolls: [] };

  allocate(bytes: number): ArrayBuffer {
    try {
      return new ArrayBuffer(bytes);
    } catch (cause) {
      throw new OutOfMemoryError('the host is out of memory', { cause });
    }
  }

  free(): void {
    // The garbage collector does it.
  }

  write(memory: ArrayBuffer, offset: number, data: HostArray): void {
    new Uint8Array(memory, offset).set(bytesOf(data));
  }

  read(memory: ArrayBuffer, offset: number, into: HostArray): Promise<void> {
    bytesOf(into).set(new Uint8Array(memory, offset, into.byteLength));
    return Promise.resolve();
  }

  stage(bytes: number): Staging<ArrayBuffer> {
    return immediateStaging(bytes, {
      copyOut: (memory, into) => into.set(new Uint8Array(memory, 0, into.length)),
      copyIn: (memory, from) => new Uint8Array(memory).set(from),
    });
  }

  copy(to: ArrayBuffer, from: ArrayBuffer, bytes: number): void {
    new Uint8Array(to).set(new Uint8Array(from, 0, bytes));
  }

  clear(memory: ArrayBuffer): void {
    new Uint8Array(memory).fill(0);
  }

  compile(program: Program): CompiledKernel<ArrayBuffer> {
    const entry = (compileFunction(print(program, javascriptDialect)) as () => Entry)();
    return { prepare: (launch) => () => entry(launch.arrays, launch.uniforms) };
  }

  synchronize(): Promise<void> {
    return Promise.resolve();
  }

  close(): void {
    // It holds nothing.
  }
}

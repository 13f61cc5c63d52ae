/**
 * The thread in which the HDF5 library runs. It is h5wasm's build for browsers, whose file system is in memory and
 * holds only the one file, so that no link in a file can lead to a file of the host.
 */
import type * as Threads from 'node:worker_threads';
import type { Metadata, Module } from 'h5wasm';

type H5Module = typeof Module;

export type Query =
  | { ask: 'object'; path: string }
  | { ask: 'attributes'; path: string }
  | { ask: 'rows'; path: string; first: number; count: number };

/** Numbers are little-endian. */
export interface RawValues {
  metadata: Metadata;
  bytes: Uint8Array<ArrayBuffer>;
}

export type Hdf5Object =
  | { kind: 'absent' | 'link' | 'group' }
  | { kind: 'dataset'; metadata: Metadata; filters: { id: number; name: string }[] };

export interface Answers {
  object: Hdf5Object;
  attributes: Map<string, RawValues | string>;
  rows: RawValues;
}

/** With `newFileSize`, the query is about another file than the last one was. */
export type Request = Query & { newFileSize: number | undefined; largestHeap: number };
export type Reply =
  { loaded: true } | { read: [offset: number, length: number] } | { answer: unknown } | { failure: string[] };

export interface WorkerData {
  /** Bytes of the file arrive here, and then `arrived` is set. */
  bytesPort: Threads.MessagePort;
  arrived: Int32Array;
}

interface Heap {
  buffer: ArrayBuffer;
  grow: (this: Heap, pages: number) => number;
}

type LoadLibrary = (options: { noInitialRun: true; printErr: (line: string) => void }) => Promise<H5Module>;

/** The thread is started from this function's text, so it may use nothing outside itself. */
export function serveHdf5(threads: typeof Threads, loadLibrary: LoadLibrary): void {
  const { bytesPort, arrived } = threads.workerData as WorkerData;
  const reply = (message: Reply) => threads.parentPort?.postMessage(message);
  const LARGEST_ATTRIBUTE = 2 ** 16;
  /** ENOENT, as Emscripten numbers it. */
  const NO_SUCH_FILE = 44;
  const complaints: string[] = [];
  let library: H5Module;
  let file: bigint;
  let largestHeap = 0;

  // HDF5 allocates what a file claims, and inflates a chunk to any size. Past the limit its malloc now fails.
  const { WebAssembly } = globalThis as unknown as { WebAssembly: { Memory: { prototype: Heap } } };
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * 2 ** 16 > largestHeap)
      throw new RangeError('the heap is at its limit');
    return grow.call(this, pages);
  };

  /** The library cannot await, so the thread sleeps while its parent fetches the bytes. */
  function read(_stream: unknown, heap: Int8Array, at: number, length: number, offset: number): number {
    Atomics.store(arrived, 0, 0);
    reply({ read: [offset, length] });
    // The call that wakes the thread for the read before can come late, if that read never had to sleep.
    while (Atomics.load(arrived, 0) === 0) Atomics.wait(arrived, 0, 0);
    const bytes = threads.receiveMessageOnPort(bytesPort)?.message as Uint8Array;
    heap.set(bytes, at);
    return bytes.length;
  }

  /** Each file has a new instance of the library, so that a corrupt one cannot affect the next. */
  async function open(size: number): Promise<void> {
    library = await loadLibrary({ noInitialRun: true, printErr: (line) => complaints.push(line) });
    reply({ loaded: true });
    library.FS.writeFile('/file', '');
    const node = library.FS.lookupPath('/file', {}).node as unknown as { stream_ops: object };
    Object.assign(node, { usedBytes: size, stream_ops: { ...node.stream_ops, read } });
    file = library.open('/file', library.H5F_ACC_RDONLY, false, -1, -1);
    if (file < 0) throw new Error('it cannot be opened');
    // Even here there are devices, such as /dev/urandom, which a dataset could name as its storage.
    library.FS.open = () => {
      throw Object.assign(new Error('no other file may be opened'), {
        name: 'ErrnoError',
        errno: NO_SUCH_FILE,
      });
    };
  }

  function filled(metadata: Metadata, items: number, fill: (pointer: bigint) => number): RawValues {
    const length = items * metadata.size;
    const pointer = library._malloc(length || 1);
    if (pointer === 0 || fill(BigInt(pointer)) < 0) throw new Error('it cannot be read');
    const bytes = library.HEAPU8.slice(pointer, pointer + length);
    library._free(pointer);
    return { metadata, bytes };
  }

  function objectAt(path: string): Hdf5Object {
    const type = library.get_type(file, path);
    if (type === library.H5G_GROUP) return { kind: 'group' };
    if (type !== library.H5G_DATASET) return { kind: type < 0 ? 'absent' : 'link' };
    const metadata = library.get_dataset_metadata(file, path);
    return { kind: 'dataset', metadata, filters: library.get_dataset_filters(file, path) };
  }

  function attributesOf(path: string): Answers['attributes'] {
    const attributes: Answers['attributes'] = new Map();
    for (const name of library.get_attribute_names(file, path)) {
      const metadata = library.get_attribute_metadata(file, path, name);
      if (metadata.total_size === 0 || metadata.total_size * metadata.size > LARGEST_ATTRIBUTE) continue;
      const raw = filled(metadata, metadata.total_size, (to) =>
        library.get_attribute_data(file, path, name, to),
      );
      const pointerToText = metadata.vlen ? new Uint32Array(raw.bytes.buffer)[0] : undefined;
      attributes.set(name, pointerToText === undefined ? raw : library.UTF8ToString(pointerToText));
    }
    return attributes;
  }

  function rowsOf(path: string, first: number, count: number): RawValues {
    const metadata = library.get_dataset_metadata(file, path);
    const shape = [count, ...(metadata.shape ?? []).slice(1)];
    const start = shape.map((_, axis) => BigInt(axis === 0 ? first : 0));
    const strides = shape.map(() => 1n);
    const items = shape.reduce((product, extent) => product * extent);
    return filled(metadata, items, (to) =>
      library.get_dataset_data(file, path, shape.map(BigInt), start, strides, to),
    );
  }

  async function answer(request: Request): Promise<unknown> {
    complaints.length = 0;
    ({ largestHeap } = request);
    if (request.newFileSize !== undefined) await open(request.newFileSize);
    if (request.ask === 'rows') return rowsOf(request.path, request.first, request.count);
    return request.ask === 'object' ? objectAt(request.path) : attributesOf(request.path);
  }

  threads.parentPort?.on('message', (request: Request) => {
    // h5wasm drops the status of many calls, but the library complains of every one that fails.
    answer(request).then(
      (answer) => reply(complaints.length > 0 ? { failure: complaints } : { answer }),
      (error: unknown) => reply({ failure: [String(error), ...complaints] }),
    );
  });
}

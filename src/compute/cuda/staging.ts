/**
 * Copies for other ranks go on a stream of their own, beside the kernels. They go to pinned memory, or to a plain
 * allocation on the GPU, as MPI cannot share the pool's arrays between processes.
 */
import koffi from 'koffi';
import type { Staging, StagingPlace } from '../backend.js';
import type { Driver } from './driver.js';
import { receive } from './libraries.js';

const EVENT_WITHOUT_TIMING = 2;

export class CudaStaging implements Staging<bigint> {
  readonly bytes: Uint8Array;
  readonly isQueued = true;
  private readonly address: bigint;
  private readonly event: bigint;

  constructor(
    private readonly cuda: () => Driver,
    private readonly streams: { kernels: bigint; copies: bigint },
    size: number,
    private readonly place: StagingPlace,
  ) {
    this.address = receive(place === 'host' ? cuda().cuMemAllocHost_v2 : cuda().cuMemAlloc_v2, size);
    this.bytes = new Uint8Array(koffi.view(this.address, size));
    this.event = receive(cuda().cuEventCreate, EVENT_WITHOUT_TIMING);
  }

  private makeWait(stream: bigint, forStream: bigint): void {
    this.cuda().cuEventRecord(this.event, forStream);
    this.cuda().cuStreamWaitEvent(stream, this.event, 0);
  }

  download(memory: bigint, count: number): void {
    const { kernels, copies } = this.streams;
    this.makeWait(copies, kernels);
    this.cuda().cuMemcpyAsync(this.address, memory, count, copies);
  }

  awaitDownload(): void {
    this.cuda().cuStreamSynchronize(this.streams.copies);
  }

  upload(memory: bigint, count: number): void {
    const { kernels, copies } = this.streams;
    this.cuda().cuMemcpyAsync(memory, this.address, count, copies);
    this.makeWait(kernels, copies);
  }

  free(): void {
    this.awaitDownload();
    this.cuda().cuEventDestroy_v2(this.event);
    if (this.place === 'host') this.cuda().cuMemFreeHost(this.address);
    else this.cuda().cuMemFree_v2(this.address);
  }
}

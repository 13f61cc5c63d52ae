/** Halos: stretches of one array on the device go to other ranks, and theirs arrive in another. */
import type { Staging } from '../backend.js';
import type { DeviceArray } from '../device-array.js';
import type { Device } from '../device.js';
import type { Communicator } from './communicator.js';
import { Mailboxes } from './mailboxes.js';
import type { Parcel, Request } from './transport.js';

/**
 * The elements from `first` on go to the rank `to`, and the same stretch comes from the rank `from`.
 * Both ends must have it at the same place in their lists.
 */
export interface Message {
  to: number;
  from: number;
  first: number;
  length: number;
}

/**
 * What is launched between `start` and `finish` runs while the messages travel, and must touch neither array.
 * Both can be recorded. It is among the device's ranks at its making, and lasts as long as the scope.
 */
export class Exchange {
  private readonly device: Device;
  private readonly ranks: Communicator;
  private readonly bytes: number;
  private readonly mailboxes: Mailboxes;
  private staged: { out: Staging; in: Staging; sends: Parcel[]; receives: Parcel[] } | undefined;
  private underWay: Request | undefined;

  constructor(
    private readonly outgoing: DeviceArray,
    private readonly incoming: DeviceArray,
    private readonly messages: readonly Message[],
    shared?: Mailboxes,
  ) {
    const end = Math.max(0, ...messages.map(({ first, length }) => first + length));
    if (incoming.type !== outgoing.type || end > Math.min(outgoing.length, incoming.length))
      throw new RangeError('an exchange needs arrays of one type that hold all its messages');
    this.bytes = end * outgoing.elementBytes;
    this.device = outgoing.device;
    this.ranks = this.device.ranks;
    this.mailboxes = shared ?? new Mailboxes(this.device, this.bytes);
    if (this.mailboxes.bytes < this.bytes) throw new RangeError('an exchange needs larger mailboxes');
  }

  private stage(): NonNullable<Exchange['staged']> {
    const { messages } = this;
    const { elementBytes } = this.outgoing;
    const { out, in: into } = this.mailboxes.open();
    const parcels = ({ bytes }: Staging, end: 'to' | 'from') =>
      messages.map(({ first, length, [end]: rank }, tag) => ({
        rank,
        tag,
        bytes: bytes.subarray(first * elementBytes, (first + length) * elementBytes),
      }));
    return { out, in: into, sends: parcels(out, 'to'), receives: parcels(into, 'from') };
  }

  private post(staged: NonNullable<Exchange['staged']>): Request {
    staged.out.awaitDownload();
    this.mailboxes.areInUse = true;
    return (this.underWay = this.ranks.transfer(staged.sends, staged.receives));
  }

  start(): void {
    if (this.bytes === 0) return;
    const { device } = this;
    device.onHost(() => {
      const staged = (this.staged ??= this.stage());
      device.traffic.exchanges++;
      device.traffic.bytes += staged.sends.reduce((sum, { bytes }) => sum + bytes.length, 0);
      staged.out.download(this.outgoing.memory, this.bytes);
      // A GPU gets its next work first: the host sends while that runs.
      this.underWay = staged.out.isQueued ? undefined : this.post(staged);
    });
  }

  finish(): void {
    if (this.bytes === 0) return;
    this.device.onHost(() =>
      this.device.whileWaiting(() => {
        const { staged } = this;
        if (!staged) throw new Error('an exchange was finished that had not started');
        (this.underWay ?? this.post(staged)).wait();
        this.underWay = undefined;
        this.mailboxes.areInUse = false;
        staged.in.upload(this.incoming.memory, this.bytes);
      }),
    );
  }
}

import type { Staging } from '../backend.js';
import type { DeviceArray } from '../device-array.js';
import type { Device } from '../device.js';

const LEAST_BYTES = 4096;

/** One for each device, as large as its largest sum. */
const stagings = new WeakMap<Device, Staging>();

function stagingFor(device: Device, bytes: number): Staging {
  const known = stagings.get(device);
  if (known && known.bytes.length >= bytes) return known;
  if (known) device.disown(known);
  known?.free();
  const staging = device.staging(Math.max(bytes, LEAST_BYTES), 'host');
  stagings.set(device, staging);
  device.own(staging, 'device');
  return staging;
}

/** Replaces the first `count` numbers by their sums over the device's ranks. It can be recorded. */
export function sumOverRanks(array: DeviceArray<'f64'>, count = array.length): void {
  const { device } = array;
  const { ranks } = device;
  device.countSum();
  if (ranks.size === 1) return;
  const bytes = count * array.elementBytes;
  device.onHost(() =>
    device.whileWaiting(() => {
      const staging = stagingFor(device, bytes);
      staging.download(array.memory, bytes);
      staging.awaitDownload();
      const numbers = new Float64Array(staging.bytes.buffer, staging.bytes.byteOffset, count);
      numbers.set(ranks.sum(numbers));
      staging.upload(array.memory, bytes);
    }),
  );
}

import type { OpenedBackend } from '../backend.js';
import { CudaBackend } from './backend.js';
import { type Driver, loadDriver } from './driver.js';
import { receive } from './libraries.js';

let driver: Driver | undefined;

export function deviceCount(): number {
  driver ??= loadDriver();
  return Number(receive(driver.cuDeviceGetCount));
}

export function open(index: number): Promise<OpenedBackend> {
  driver ??= loadDriver();
  return Promise.resolve({ backend: new CudaBackend(driver, index) });
}

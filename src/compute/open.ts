/** Choosing and opening a device. Back ends load on demand, so a process that opens none loads no GPU library. */
import { InputError } from '../io/input-error.js';
import { type BackendModule, type OpenedBackend, UnavailableError } from './backend.js';
import { BACKEND_NAMES, type BackendName, type DeviceInfo } from './description.js';
import { Device } from './device.js';
import type { Communicator } from './ranks/communicator.js';

const MODULES: Record<BackendName, () => Promise<BackendModule>> = {
  cuda: () => import('./cuda/open.js'),
  webgpu: () => import('./webgpu/open.js'),
  cpu: () => import('./cpu/open.js'),
};

function load(name: BackendName): Promise<BackendModule> {
  return MODULES[name]().catch((error: unknown) => {
    throw new UnavailableError(
      `its libraries do not load: ${(error as Error).message}`,
      'use another back end',
    );
  });
}

async function openAt(module: BackendModule, index: number): Promise<OpenedBackend> {
  const count = module.deviceCount();
  if (index >= count) throw new UnavailableError(`it has ${count} device(s)`, `ask for one below ${count}`);
  return module.open(index);
}

async function openHardware(
  name: BackendName,
  index: number,
  ranks?: Communicator,
): Promise<Device | undefined> {
  const module = await load(name);
  if (module.mayHaveHardware?.() === false) return undefined;
  const { backend, handicap } = await openAt(module, index);
  if (!handicap) return new Device(backend, undefined, ranks);
  backend.close();
  return undefined;
}

/**
 * `auto` takes `cuda`, then a hardware `webgpu` adapter, then `cpu`. `index` chooses among a node's GPUs.
 * Several ranks cannot use `webgpu`, where the host cannot wait for a read in the middle of a replay.
 */
export async function openDevice(
  choice: BackendName | 'auto',
  index = 0,
  ranks?: Communicator,
): Promise<Device> {
  const isShared = ranks !== undefined && ranks.size > 1;
  if (choice === 'webgpu' && isShared)
    throw new InputError('webgpu runs a job on one rank only: use cuda or cpu');
  if (choice === 'auto') {
    const ifAny = (name: BackendName) => openHardware(name, index, ranks).catch(() => undefined);
    return (
      (await ifAny('cuda')) ?? (isShared ? undefined : await ifAny('webgpu')) ?? openDevice('cpu', 0, ranks)
    );
  }
  try {
    const { backend, handicap } = await openAt(await load(choice), index);
    return new Device(backend, handicap, ranks);
  } catch (error) {
    if (!(error instanceof UnavailableError)) throw error;
    throw new InputError(`the ${choice} back end is not available: ${error.message}; ${error.remedy}`);
  }
}

export interface BackendSurvey {
  backend: BackendName;
  devices: DeviceInfo[];
  /** Why it has no device, or only a slow one. */
  problem?: string;
  remedy?: string;
}

async function survey(name: BackendName): Promise<BackendSurvey> {
  const found: BackendSurvey = { backend: name, devices: [] };
  try {
    const module = await load(name);
    for (let index = 0; index < module.deviceCount(); index++) {
      const { backend, handicap } = await module.open(index);
      found.devices.push(backend.info);
      Object.assign(found, handicap);
      backend.close();
    }
  } catch (error) {
    found.problem = (error as Error).message;
    if (error instanceof UnavailableError) found.remedy = error.remedy;
  }
  return found;
}

export async function surveyBackends(): Promise<BackendSurvey[]> {
  const surveys = [];
  for (const name of BACKEND_NAMES) surveys.push(await survey(name));
  return surveys;
}

export async function countDevices(name: BackendName): Promise<number> {
  return (await load(name)).deviceCount();
}

/** Finds an adapter through Dawn, asks it for all that it has, and checks its arithmetic. */
import { existsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { type OpenedBackend, UnavailableError } from '../backend.js';
import type { DeviceInfo } from '../description.js';
import { Device } from '../device.js';
import type { Target } from '../program.js';
import { wgslDialect } from './dialect.js';
import { addsAndMultipliesInDouble } from './probe.js';

/** The guards that a browser needs against hostile shaders. Ours are generated, and run unguarded on cuda too. */
const DAWN_OPTIONS = [
  'enable-dawn-features=disable_robustness,disable_workgroup_init,disable_polyfills_on_integer_div_and_mod',
];

const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
] as const;

const DRIVER_REMEDY =
  'install the GPU’s Vulkan driver and the Vulkan loader (on Debian: libvulkan1 and libegl1)';

/** WebGPU cannot tell equal cards apart, so it offers the one that it prefers. */
export function deviceCount(): number {
  return 1;
}

/** Linux reaches every GPU through one of these: Mesa's drivers, NVIDIA's, and that of WSL. */
const GPU_NODES = ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'];

export function mayHaveHardware(): boolean {
  return process.platform !== 'linux' || GPU_NODES.some((node) => existsSync(node));
}

let gpu: GPU | undefined;

async function requestAdapter(): Promise<{ gpu: GPU; adapter: GPUAdapter }> {
  const dawn = await import('webgpu').catch((error: unknown) => {
    throw new UnavailableError(`Dawn does not load: ${(error as Error).message}`, 'use another back end');
  });
  gpu ??= dawn.create(DAWN_OPTIONS);
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new UnavailableError('no WebGPU adapter was found', DRIVER_REMEDY);
  return { gpu, adapter };
}

/** Where the driver may choose a size for each shader, kernels cannot rely on one, and use subgroups of 1. */
function subgroupSizeOf({ features, info }: GPUAdapter): number {
  const size = info.subgroupMinSize ?? 1;
  return features.has('subgroups') && size === info.subgroupMaxSize && size <= 64 ? size : 1;
}

function describe({ info, limits }: GPUAdapter): DeviceInfo {
  return {
    backend: 'webgpu',
    name: info.device || info.vendor,
    compiler: `Dawn, ${info.description}`,
    // WebGPU does not tell a device's memory. A job that exceeds it is refused when it allocates.
    memoryBytes: totalmem(),
    largestBufferBytes: Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize),
  };
}

export async function open(): Promise<OpenedBackend> {
  for (const fusedMultiplyAdd of [true, false]) {
    const { gpu, adapter } = await requestAdapter();
    const subgroupSize = subgroupSizeOf(adapter);
    const subgroups = subgroupSize > 1;
    const device = await adapter.requestDevice({
      requiredFeatures: subgroups ? ['subgroups'] : [],
      requiredLimits: Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]])),
    });
    const target: Target = {
      workgroupSize: 256,
      subgroupSize,
      lanes: 32,
      itemsPerThread: 4,
      unrolls: ['single'],
    };
    const dialect = wgslDialect({ subgroups, fusedMultiplyAdd });
    const { WebgpuBackend } = await import('./backend.js');
    const backend = new WebgpuBackend({ gpu, device, info: describe(adapter), target, dialect });

    if (await addsAndMultipliesInDouble(new Device(backend))) {
      const handicap = { problem: 'the only WebGPU adapter is emulated in software', remedy: DRIVER_REMEDY };
      return adapter.info.isFallbackAdapter ? { backend, handicap } : { backend };
    }
    backend.close();
  }
  throw new UnavailableError(
    'the WebGPU adapter’s shader compiler loses the rounding errors on which double precision rests',
    'update the graphics driver, or use another back end',
  );
}

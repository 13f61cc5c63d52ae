import { globals } from 'webgpu';

/** The constants that a browser has as globals. */
export const {
  GPUBufferUsage: USAGE,
  GPUMapMode: MAP_MODE,
  GPUShaderStage: STAGE,
} = globals as Pick<typeof globalThis, 'GPUBufferUsage' | 'GPUMapMode' | 'GPUShaderStage'>;

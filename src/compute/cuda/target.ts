import type { Target } from '../program.js';

export const CUDA_TARGET: Target = {
  workgroupSize: 128,
  subgroupSize: 32,
  lanes: 32,
  itemsPerThread: 4,
  unrolls: ['single', 'double'],
};

import type { BlockSettings } from './layout.js';

export interface SchwarzSettings extends BlockSettings {
  /** Of the solver within the blocks. */
  sweeps: number;
  /** The iterations in a cycle of GCR. */
  restart: number;
}

export const SCHWARZ_DEFAULTS: SchwarzSettings = { overlap: 2, sweeps: 12, restart: 16 };

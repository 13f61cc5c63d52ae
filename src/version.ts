import { createRequire } from 'node:module';

const manifest = createRequire(import.meta.url)('ergodic/package.json') as { version: string };

export const VERSION = manifest.version;

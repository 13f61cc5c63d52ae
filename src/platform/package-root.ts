import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('ergodic/package.json'));

/** A path inside the package, the same from the sources as from dist/. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}

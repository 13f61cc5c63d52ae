/** Real files from other codes. Their licences keep them out of the repository, so tests skip without them. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const besideCheckout = fileURLToPath(new URL('../../../shared/data', import.meta.url));
const folder = resolve(process.env.ERGODIC_REFERENCE_DATA || besideCheckout);

export const hasReferenceData: boolean = existsSync(folder);

/** The path of a reference file, such as `gauge/conf.00200`. */
export function referenceFile(relative: string): string {
  return join(folder, relative);
}

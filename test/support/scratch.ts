import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty private folder that goes when the test ends, after whatever the test registers later. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'ergodic-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

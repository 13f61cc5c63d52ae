import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Those that the main thread of process `pid` has started. A minimal Linux has no `pgrep`. */
export function childrenOf(pid) {
  const listing =
    process.platform === 'linux'
      ? readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')
      : execFileSync('pgrep', ['-P', `${pid}`], { encoding: 'utf8' });
  return listing.split(/\s+/).filter(Boolean).map(Number);
}

import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { inTurn } from '../../src/compute/build-claim.js';
import { identify } from '../../src/io/process-identity.js';
import { scratchFolder } from '../support/scratch.js';

it('waits for a process that is building the same file', () => {
  const path = join(scratchFolder(), 'kernel');
  const other = spawn('sh', ['-c', 'sleep 0.2; touch "$0"; rm "$0.building"', path]);
  writeFileSync(`${path}.building`, JSON.stringify(identify(other.pid)));
  let wasBuilt;
  inTurn(path, () => (wasBuilt = existsSync(path)));
  expect(wasBuilt).toBe(true);
});

it('takes over from one that has died, and leaves no claim behind after a failure', () => {
  const folder = scratchFolder();
  const dead = { host: hostname(), pid: spawnSync('true').pid, started: '1' };
  writeFileSync(join(folder, 'kernel.building'), JSON.stringify(dead));
  const fail = () => {
    throw new Error('no space left');
  };
  expect(() => inTurn(join(folder, 'kernel'), fail)).toThrow('no space left');
  expect(readdirSync(folder)).toEqual([]);
});

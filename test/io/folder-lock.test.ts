import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lockFolder } from '../../src/io/folder-lock.js';
import { scratchFolder } from '../support/scratch.js';

test('a locked folder is refused until it is released', async () => {
  const folder = scratchFolder();
  const lock = await lockFolder(folder);
  await expect(lockFolder(folder)).rejects.toThrow(`in use by process ${process.pid}`);
  await lock.release();
  await (await lockFolder(folder)).release();
  expect(readdirSync(folder)).toEqual([]);
});

test('contenders that arrive together never both win', async () => {
  const folder = scratchFolder();
  const outcomes = await Promise.allSettled(Array.from({ length: 8 }, () => lockFolder(folder)));
  expect(outcomes.filter(({ status }) => status === 'fulfilled').length).toBeLessThanOrEqual(1);
});

test('a claim is void when its process id now belongs to another process', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, `.lock.1.${process.pid}.0.${hostname()}`), '');
  await (await lockFolder(folder)).release();
  expect(readdirSync(folder)).toEqual([]);
});

test("another host's claim holds for as long as it is kept fresh", async () => {
  const folder = scratchFolder();
  const claim = join(folder, '.lock.1.42.100.node17.cluster');
  writeFileSync(claim, '');
  await expect(lockFolder(folder)).rejects.toThrow('process 42 on node17.cluster');
  utimesSync(claim, 0, 0);
  await (await lockFolder(folder)).release();
  expect(readdirSync(folder)).toEqual([]);
});

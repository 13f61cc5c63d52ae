import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findOrInstall, ownFolders } from '../../../src/platform/postgres/install.js';
import { findProgram } from '../../../src/platform/postgres/programs.js';
import { scratchFolder } from '../../support/scratch.js';

const SOFTWARE = { title: 'Widget', conda: 'widget=2', apt: 'widget', dnf: 'widget', brew: 'widget' };
const find = async () => ownFolders(SOFTWARE)[0];

/** A machine whose only package manager is the given script, if any. */
function machineWith(micromamba?: string): string {
  const folder = scratchFolder();
  if (micromamba) writeFileSync(join(folder, 'micromamba'), `#!/bin/sh\n${micromamba}\n`, { mode: 0o755 });
  for (const tool of ['chmod', 'mkdir']) {
    writeFileSync(join(folder, tool), `#!/bin/sh\nexec ${findProgram(tool)} "$@"\n`, { mode: 0o755 });
  }
  const settings = { PATH: folder, ERGODIC_TOOLS: join(folder, 'tools'), MAMBA_EXE: '', CONDA_EXE: '' };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  return folder;
}

afterEach(() => void vi.unstubAllEnvs());

test('two callers share one installation, which is announced and comes from conda-forge alone', async () => {
  const folder = machineWith('echo "$@" >> "$0.calls"; mkdir -p "$5/bin"');
  const prefix = join(folder, 'tools', 'widget-2');
  const said: string[] = [];
  const install = () => findOrInstall(SOFTWARE, find, (message) => said.push(message));
  expect(await Promise.all([install(), install()])).toEqual([join(prefix, 'bin'), join(prefix, 'bin')]);
  expect(readFileSync(join(folder, 'micromamba.calls'), 'utf8')).toBe(
    `create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge widget=2\n`,
  );
  expect(said).toEqual([`Widget was not found. Installing it from conda-forge into ${prefix}.`]);
});

test('a half-made installation is not used, and its cause is shown', async () => {
  machineWith('mkdir -p "$5/bin"; echo "no network" >&2; exit 1');
  const said: string[] = [];
  await expect(findOrInstall(SOFTWARE, find, (message) => said.push(message))).rejects.toThrow(
    'Install it with',
  );
  expect(said.at(-1)).toContain('no network');
});

test('with no package manager, the error gives the command', async () => {
  machineWith();
  await expect(findOrInstall(SOFTWARE, find, () => undefined)).rejects.toThrow(
    /Install it with: \w+ install .*widget/,
  );
});

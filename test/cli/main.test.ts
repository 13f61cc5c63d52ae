import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { VERSION } from '../../src/version.js';
import { quenchedJob, workspace } from '../support/command.js';

/** Runs the command under a loader hook, and returns the packages that it imported. */
async function packagesLoadedBy(args: string[]) {
  const { at, write, ergodic } = workspace();
  write('job.json', quenchedJob());
  const hook = `import { appendFileSync } from 'node:fs';
    export function load(url, context, next) {
      appendFileSync(${JSON.stringify(at('loaded'))}, url + '\\n');
      return next(url, context);
    }`;
  writeFileSync(at('hook.mjs'), hook);
  writeFileSync(at('spy.mjs'), `(await import('node:module')).register('./hook.mjs', import.meta.url);`);
  const result = await ergodic(args, { NODE_OPTIONS: `--import ${pathToFileURL(at('spy.mjs'))}` });
  const names = readFileSync(at('loaded'), 'utf8').match(/(?<=node_modules\/)[^/]+/g);
  return { ...result, packages: [...new Set(names)] };
}

test('--help lists every verb, and loads no library but the parser of flags', async () => {
  const { status, stdout, packages } = await packagesLoadedBy(['--help']);
  expect(status).toBe(0);
  for (const verb of ['run', 'up', 'serve', 'runner', 'submit', 'inspect', 'bench', 'doctor']) {
    expect(stdout).toContain(`\n  ${verb} `);
  }
  expect(packages).toEqual(['commander']);
});

test('run loads nothing of the service', async () => {
  const { status, packages } = await packagesLoadedBy(['run', 'job.json', '--device', 'cpu']);
  expect(status).toBe(0);
  expect(packages).toContain('commander');
  expect(packages.filter((name) => /fastify|prisma|bullmq|redis|^pg/.test(name))).toEqual([]);
});

test('--version prints the version', async () => {
  expect(await workspace().ergodic(['--version'])).toMatchObject({ status: 0, stdout: `${VERSION}\n` });
});

test.each([
  [['rnu'], 'Did you mean run?'],
  [['run'], "missing required argument 'job'"],
  [['run', 'a.json', 'b.json'], 'too many arguments'],
  [['run', 'a.json', '--device', 'gpu'], 'auto, cuda, webgpu, cpu'],
  [['run', 'a.json', '--out', ''], 'Name a folder'],
  [['up', '--port', '80x'], 'whole number from 0 to 65535'],
  [[], 'Usage: ergodic'],
])('ergodic %j is bad input', async (args, message) => {
  const { status, stdout, stderr } = await workspace().ergodic(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(message);
});

test('with --json, a bad flag still gives one document', async () => {
  const { status, json } = await workspace().ergodic(['run', 'a.json', '--json', '--fast']);
  expect(status).toBe(2);
  expect(json()).toMatchObject({ state: 'failed', error: { message: expect.stringContaining('--fast') } });
});

/**
 * Makes a checkout ready to run: installs the packages and builds, each only where that is needed.
 * It runs before anything is installed, so it imports only Node's own modules. Standard output stays empty.
 */
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const GENERATED_CLIENT = 'src/platform/store/generated/client.ts';
const BUILD_STAMP = 'dist/.built';
/** The dashboard runs in a browser, so it is compiled apart, against the declarations of the rest. */
const PROJECTS = ['tsconfig.json', 'api/web/tsconfig.json'];

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function filesUnder(folder) {
  return existsSync(folder) ? readdirSync(folder, { recursive: true }).map((name) => join(folder, name)) : [];
}

function requireNode() {
  const oldest = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) >= 0) return;
  console.error(`Ergodic needs Node ${oldest} or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

/** Shows what npm printed only if it fails. The flags undo those of an outer `npm i -g` or `npm pack`. */
function npm(...args) {
  const local = ['--global=false', '--location=project', '--dry-run=false', '--prefix', process.cwd()];
  const { status, stdout, stderr, error } = spawnSync('npm', [...local, ...args], { encoding: 'utf8' });
  if (status === 0) return;
  console.error(`npm ${args.join(' ')} failed:\n${error ?? stdout + stderr}`);
  process.exit(1);
}

function packagesAreCurrent() {
  return Object.entries(readJson('package-lock.json').packages).every(([path, { version, optional }]) => {
    if (path === '') return true;
    const manifest = join(path, 'package.json');
    return existsSync(manifest) ? readJson(manifest).version === version : optional;
  });
}

/** No package needs its install script, and Prisma's would try to download an engine. */
function install() {
  if (packagesAreCurrent()) return;
  console.error('Installing packages…');
  // `npm ci` would first delete node_modules, under any process that is using it.
  const command = existsSync('node_modules') ? ['install', '--no-save'] : ['ci'];
  npm(...command, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}

function generate() {
  if (
    changedAt(GENERATED_CLIENT) > Math.max(...[...filesUnder('prisma'), 'package-lock.json'].map(changedAt))
  )
    return;
  console.error('Generating the database client…');
  npm('run', 'generate');
}

function removeOutputsOfDeletedSources() {
  for (const output of filesUnder('dist').filter((path) => /\.(js|d\.ts)$/.test(path))) {
    if (!existsSync(output.replace(/^dist.(.*?)\.(js|d\.ts)$/, '$1.ts'))) rmSync(output);
  }
}

/** Types are checked by `npm run build`, which takes several times as long. */
function build() {
  const sources = readJson('tsconfig.json').include.flatMap(filesUnder);
  const inputs = [
    ...sources.filter((path) => path.endsWith('.ts')),
    ...PROJECTS,
    'package-lock.json',
    'scripts/bundle.js',
  ];
  const state = JSON.stringify(inputs.sort().map((path) => [path, changedAt(path)]));
  const stamp = createHash('sha256').update(state).digest('hex');
  if (existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === stamp) return;
  console.error('Building…');
  removeOutputsOfDeletedSources();
  for (const project of PROJECTS) npm('exec', '--no', '--', 'tsc', '--noCheck', '--project', project);
  npm('run', 'bundle');
  writeFileSync(BUILD_STAMP, stamp);
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
requireNode();
// An installed package comes built, and has no sources.
if (existsSync('tsconfig.json')) {
  install();
  generate();
  build();
}

/**
 * Installs the last commit outside the checkout, as a user would, and runs it: `npm run check:package [CHECK...]`.
 * It needs the npm registry, and for the other Nodes micromamba, mamba or conda. It leaves nothing behind.
 */
import { spawnSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));

/** Between them they load the native modules, the database client, the queue and the child processes. */
const SAMPLE_OF_TESTS = [
  'test/api/service.test.ts',
  'test/api/monitoring.test.ts',
  'test/cli/up.test.ts',
  'test/io',
  'test/compute/cpu.test.ts',
];

/** One for each field, small enough for JavaScript. The known values only show that a run made sense. */
const SMALL_JOBS = [
  {
    job: {
      kind: 'lattice.hmc',
      seed: 1,
      spec: { lattice: [4, 4, 4, 4], gauge: { beta: 6 }, thermalization: 30, trajectories: 20 },
    },
    figure: ({ observables }) => observables.plaquette.mean,
    expected: 0.594,
  },
  {
    job: {
      kind: 'cfd.flow',
      spec: {
        mesh: { box: { min: [0, 0], max: [1, 1], cells: [24, 24], grading: 2 } },
        fluid: { density: 1, viscosity: 0.01 },
        boundaries: [{ name: 'lid', group: 'ymax', type: 'velocity', velocity: [1, 0] }],
        time: 'steady',
        probes: [[0.5, 0.4581]],
      },
    },
    figure: ({ result }) => result.probes[0].velocity[0],
    expected: -0.214,
  },
  {
    job: {
      kind: 'nbody.evolve',
      seed: 1,
      spec: { particles: { plummer: { count: 1024 } }, timeStep: 0.01, steps: 4 },
    },
    figure: ({ result }) => result.totalEnergy,
    expected: -0.25,
  },
];
const TOLERANCE = 0.1;

if (process.getuid?.() === 0) {
  console.error('Run this as an ordinary user: root can read and write what a user cannot.');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'ergodic-package-'));
const at = (...names) => join(scratch, ...names);

/** None of the settings of a real service, nor those that `npm run` hands down. */
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_|ERGODIC_(?!THREADS)|DATABASE_URL|REDIS_URL)/.test(name),
);
const environment = { ...Object.fromEntries(inherited), XDG_CACHE_HOME: at('cache') };

/** Returns the standard output. */
function run(command, args, { cwd = scratch, env = {} } = {}) {
  const options = { cwd, env: { ...environment, ...env }, encoding: 'utf8', maxBuffer: 2 ** 28 };
  const { status, stdout, stderr, error } = spawnSync(command, args, options);
  if (status === 0) return stdout;
  throw new Error(`${command} ${args.join(' ')} failed:\n${error ?? (stdout + stderr).slice(-4000)}`);
}

function once(make) {
  let made;
  return () => (made ??= make());
}

const clone = once(() => {
  run('git', ['clone', '--quiet', CHECKOUT, at('clone')]);
  return at('clone');
});

const tarball = once(() => {
  run('npm', ['pack', '--pack-destination', scratch], { cwd: clone() });
  return at(readdirSync(scratch).find((name) => name.endsWith('.tgz')));
});

/** Returns the command's path. */
function install(name, source, env) {
  run('npm', ['install', '--global', '--prefix', at(name), ...source], { env });
  return at(name, 'bin', 'ergodic');
}

const installedTarball = once(() => install('from-tarball', [tarball()]));

function demo(ergodic, env) {
  const report = run(ergodic, ['demo'], { env });
  const [line] = /plaquette +0\.\d+.*/.exec(report) ?? [];
  if (!line) throw new Error(`the demo printed no plaquette:\n${report}`);
  return line.replace(/ +/g, ' ');
}

/** With nothing on the path but Node, no compiler is found. No setting names a database. */
function runWithNodeAlone() {
  mkdirSync(at('only-node'));
  symlinkSync(process.execPath, at('only-node', 'node'));
  const noGpu = { CUDA_VISIBLE_DEVICES: '', VK_ICD_FILENAMES: at('no-driver') };
  const env = { PATH: at('only-node'), CC: '', XDG_CACHE_HOME: at('empty-cache'), ...noGpu };
  const findings = SMALL_JOBS.map(({ job, figure, expected }) => {
    writeFileSync(at('job.json'), JSON.stringify(job));
    const report = JSON.parse(run(installedTarball(), ['run', 'job.json', '--json'], { env }));
    const { attempts } = JSON.parse(readFileSync(resolve(scratch, report.out, 'provenance.json'), 'utf8'));
    const { compiler } = attempts[0].device;
    if (!compiler.startsWith('JavaScript')) throw new Error(`${job.kind} found a compiler: ${compiler}`);
    const found = figure(report);
    if (Math.abs(found / expected - 1) < TOLERANCE) return `${job.kind} ${found.toFixed(3)}`;
    throw new Error(`${job.kind} gave ${found}, which is far from ${expected}`);
  });
  return findings.join(', ');
}

function onNode(major) {
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => !spawnSync(name, ['--version']).error);
  if (!conda) throw new Error('install micromamba, mamba or conda, which fetch the other Nodes');
  const prefix = at(`node${major}`);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, `nodejs=${major}`]);
  const env = { PATH: [join(prefix, 'bin'), process.env.PATH].join(delimiter), NO_COLOR: '1' };
  const version = run('node', ['--version'], { env }).trim();
  const plaquette = demo(install(`on-node${major}`, [tarball()], env), env);
  const tests = run('npm', ['test', '--', ...SAMPLE_OF_TESTS], { cwd: clone(), env });
  return `${version}; ${plaquette}; tests: ${/Tests +(.*)/.exec(tests)?.[1]}`;
}

const CHECKS = {
  bare: runWithNodeAlone,
  pack: () => demo(installedTarball()),
  git: () => demo(install('from-git', ['--install-links', `git+${pathToFileURL(clone())}`])),
  node22: () => onNode(22),
  node24: () => onNode(24),
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS);
for (const name of asked) {
  try {
    if (!Object.hasOwn(CHECKS, name)) throw new Error(`the checks are ${Object.keys(CHECKS).join(', ')}`);
    console.log(`${name}: ok: ${CHECKS[name]()}`);
  } catch (error) {
    console.log(`${name}: FAILED: ${error.message}`);
    process.exitCode = 1;
  }
}
rmSync(scratch, { recursive: true, force: true });

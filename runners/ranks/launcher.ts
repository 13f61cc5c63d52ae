/** The site's program that starts a process for each rank: `mpirun`, or one that a setting names, such as `srun`. */
import { execFileSync } from 'node:child_process';
import { basename, resolve } from 'node:path';
import { HOW_TO_INSTALL_MPI } from '../../src/compute/ranks/settings.js';
import { InputError } from '../../src/io/input-error.js';
import { findProgram, isExecutable } from '../../src/platform/postgres/programs.js';

const USUAL_LAUNCHERS = ['mpirun', 'mpiexec'];
const MPI_LAUNCHER = /^(mpirun|mpiexec|orterun|prterun)/;
const PROBE_MS = 10_000;
/** In a launcher's arguments it stands for their number. Without it, `-n` and the number are added. */
const COUNT = '{ranks}';

/** The user's environment overrides these, and so do the launcher's arguments. Open MPI 5 reads PRTE for OMPI. */
const DEFAULTS = {
  // Otherwise srun lets the other ranks run on when one has died.
  SLURM_KILL_BAD_EXIT: '1',
  // A container often has no other user.
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  // Ranks may outnumber the cores. They sleep in their waits by themselves, and a yield would only lose their turn.
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  PRTE_MCA_rmaps_default_mapping_policy: ':oversubscribe',
  OMPI_MCA_mpi_yield_when_idle: '0',
  // Binding would put all of a rank's threads on one core, and the ranks of two jobs on the same cores.
  OMPI_MCA_hwloc_base_binding_policy: 'none',
  PRTE_MCA_hwloc_default_binding_policy: 'none',
};

/** No rank reads these. The first is told the database's address over its standard input. */
const WITHHELD = ['DATABASE_URL', 'REDIS_URL', 'ERGODIC_TOKEN'];
/** What a rank on another node needs. MPICH and Slurm pass on the whole environment by themselves. */
const FORWARDED =
  /^((ERGODIC|AWS|OMP|GOMP|NODE)_\w+|PG[A-Z]+|PATH|LD_LIBRARY_PATH|CC|MPICC|XDG_CACHE_HOME|CUDA_(HOME|PATH))$/;

export interface Launcher {
  path: string;
  args: string[];
}

/** As a shell would: a name with a slash is a path. */
function locate(name: string): string | undefined {
  return name.includes('/') ? [resolve(name)].find(isExecutable) : findProgram(name);
}

/** Words apart by spaces, or a JSON list where one has a space in it. No shell ever sees them. */
function wordsOf(setting: string): string[] {
  if (!setting.trimStart().startsWith('[')) return setting.split(/\s+/).filter(Boolean);
  try {
    const words = JSON.parse(setting) as unknown[];
    if (words.every((word) => typeof word === 'string')) return words;
  } catch {
    // It is refused below.
  }
  throw new InputError(
    'a launcher in brackets must be a JSON list of strings, such as ["srun", "--mpi=pmix"]',
  );
}

/** Throws an InputError that says what to install. */
export function findLauncher(setting = process.env.ERGODIC_LAUNCHER ?? ''): Launcher {
  const [named, ...args] = wordsOf(setting);
  const path = (named === undefined ? USUAL_LAUNCHERS : [named]).map(locate).find(Boolean);
  if (path === undefined && named !== undefined)
    throw new InputError(`the launcher ${named} was not found; correct --launcher or ERGODIC_LAUNCHER`);
  const mpicc = process.env.MPICC || 'mpicc';
  if (path !== undefined && locate(mpicc)) return { path, args };
  const missing = path === undefined ? 'mpirun' : mpicc;
  throw new InputError(`more than one rank needs MPI, and ${missing} was not found: ${HOW_TO_INSTALL_MPI}`);
}

/** What it says of itself, or nothing where it is not one of MPI's own. */
export function versionOf({ path }: Launcher): string {
  if (!MPI_LAUNCHER.test(basename(path))) return '';
  try {
    return execFileSync(path, ['--version'], { encoding: 'utf8', stdio: 'pipe', timeout: PROBE_MS });
  } catch {
    return '';
  }
}

/** The arguments and the environment with which the launcher runs `command` on so many ranks. */
export function launchOf(launcher: Launcher, ranks: number, command: readonly string[]) {
  const settings = Object.entries({ ...DEFAULTS, ...process.env });
  const env = Object.fromEntries(settings.filter(([name]) => !WITHHELD.includes(name)));
  const given = launcher.args.some((arg) => arg.includes(COUNT))
    ? launcher.args
    : [...launcher.args, '-n', COUNT];
  // By name alone, so that no value is on a command line.
  const forwarded = /Open ?MPI|OpenRTE/.test(versionOf(launcher))
    ? Object.keys(env).flatMap((name) => (FORWARDED.test(name) ? ['-x', name] : []))
    : [];
  return { args: [...given.map((arg) => arg.replaceAll(COUNT, `${ranks}`)), ...forwarded, ...command], env };
}

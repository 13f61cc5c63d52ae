/** Runs programs and jobs on several ranks, under the real `mpirun`. They use the built code. */
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';

const RANK_MAIN = fileURLToPath(new URL('ranks/main.js', import.meta.url));

/** Open MPI's settings for containers and small machines. MPICH needs none. */
const ENVIRONMENT = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  OMPI_MCA_hwloc_base_binding_policy: 'none',
  OMPI_MCA_mpi_yield_when_idle: '0',
  OMPI_MCA_btl_vader_single_copy_mechanism: 'none',
  PRTE_MCA_rmaps_default_mapping_policy: ':oversubscribe',
  ERGODIC_THREADS: '1',
};

/** `cuda`, where it is among the back ends that are asked for. All ranks then share the first card. */
const BACKEND = process.env.ERGODIC_TEST_BACKENDS?.split(',').includes('cuda') ? 'cuda' : 'cpu';

/** Gives what the program's default export, `(device, input)`, gives on the first rank. Both are structured clones. */
export async function onRanks(count: number, program: URL, input?: unknown, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'ergodic-ranks-'));
  try {
    writeFileSync(join(folder, 'input'), serialize({ program: program.href, backend: BACKEND, input }));
    await promisify(execFile)('mpirun', ['-n', String(count), process.execPath, RANK_MAIN, folder], {
      env: { ...process.env, ...ENVIRONMENT, ...env },
      maxBuffer: 2 ** 26,
    }).then(({ stdout, stderr }) => process.stderr.write(stdout + stderr));
    return deserialize(readFileSync(join(folder, 'output')));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export interface JobOnRanks {
  document: object;
  /** By name. Any other is read from the disk. */
  files?: Map<string, Uint8Array>;
  checkpoint?: Uint8Array;
  /** Stops the job, as a pause does, once this step is done. */
  stopAfter?: number;
  /** Stops it in the middle of a step, as the first rank enters this phase. */
  stopIn?: { step: number; phase: string };
}

/**
 * Runs the jobs in turn, in one start of the ranks. Each gives `result` and `timings` or else `error`, and always
 * `series` (values by observable), `files`, `checkpoint` (the last), `messages` and `traffic`.
 */
export function jobsOnRanks(count: number, jobs: JobOnRanks[]) {
  return onRanks(count, new URL('ranks/jobs.js', import.meta.url), jobs);
}

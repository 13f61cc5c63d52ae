/** What a process may need to know of MPI without loading it. */
import { InputError } from '../../io/input-error.js';

const DEFAULT_TIMEOUT_SECONDS = 600;

export const HOW_TO_INSTALL_MPI =
  'install Open MPI or MPICH with its compiler wrapper (apt-get install libopenmpi-dev, brew install open-mpi, ' +
  "or conda install -c conda-forge openmpi-mpicc), or load your site's MPI module; MPICC names another wrapper";

/** How long a rank waits for another before it ends the job. */
export function timeoutSeconds(): number {
  const setting = process.env.ERGODIC_RANK_TIMEOUT;
  if (!setting) return DEFAULT_TIMEOUT_SECONDS;
  if (Number(setting) > 0) return Number(setting);
  throw new InputError(`ERGODIC_RANK_TIMEOUT must be a positive number of seconds, not "${setting}"`);
}

/** Open MPI's, MPICH's and Slurm's. */
const LOCAL_RANK_VARIABLES = ['OMPI_COMM_WORLD_LOCAL_RANK', 'MPI_LOCALRANKID', 'SLURM_LOCALID'];

/** This process's place among the ranks on its node, as its launcher tells it before MPI has started. */
export function launcherLocalRank(): number | undefined {
  const told = LOCAL_RANK_VARIABLES.map((name) => process.env[name]).find(Boolean);
  return told === undefined ? undefined : Number(told);
}

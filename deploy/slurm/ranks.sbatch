#!/bin/bash
# Runs one Ergodic runner for a whole allocation, which starts jobs of many ranks on all its nodes.
# What follows the script's name goes to `ergodic runner`. Ask for a task for each GPU:
#
#   sbatch --partition gpu --nodes 8 --gpus-per-node 4 --ntasks-per-node 4 ranks.sbatch
#
#SBATCH --job-name=ergodic-ranks
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# B signals the runner alone, which lets the ranks checkpoint.
#SBATCH --signal=B:TERM@60
set -euo pipefail

# As for runners.sbatch. It may also set ERGODIC_LAUNCHER.
set -a
# shellcheck source=/dev/null
source "${ERGODIC_SETTINGS:-${XDG_CONFIG_HOME:-$HOME/.config}/ergodic/runner.env}"
set +a

time_left=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %L)
exec ergodic runner --device cuda --nodes "$SLURM_JOB_NUM_NODES" --walltime "$time_left" --idle-exit 5m \
  --launcher "${ERGODIC_LAUNCHER:-srun --export=ALL --mpi=pmix}" "$@"

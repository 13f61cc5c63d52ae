#!/bin/bash
# Runs an Ergodic runner on each node of an allocation. What follows the script's name goes to `ergodic runner`.
#
#   sbatch --partition gpu --gpus-per-node 4 --cpus-per-task 8 --array 1-30%2 runners.sbatch
#
# That gives 30 allocations, two at a time. A job that one leaves unfinished goes on in another.
#
#SBATCH --job-name=ergodic
#SBATCH --time=24:00:00
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --requeue
#SBATCH --open-mode=append
# The signal follows the limit, even if that is changed. With --walltime, large checkpoints begin earlier still.
#SBATCH --signal=TERM@60
set -euo pipefail

# Secrets are read here, on the node: Slurm stores this script, its arguments and the environment of sbatch.
settings=${ERGODIC_SETTINGS:-${XDG_CONFIG_HOME:-$HOME/.config}/ergodic/runner.env}
if [[ ! -r $settings ]]; then
  echo "error: cannot read $settings, which should set DATABASE_URL" >&2
  exit 2
fi
if [[ $(stat --dereference --format %a "$settings") != *00 ]]; then
  echo "error: others may read $settings. Run: chmod 600 $settings" >&2
  exit 2
fi
set -a
# shellcheck source=/dev/null
source "$settings"
set +a

# Given the id of an array's last task, squeue lists the other tasks too.
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
time_left=$(squeue --noheader --jobs "$job" --format %L)

# One runner's end, when it is idle or has failed, must not end those on the other nodes.
exec srun --export=ALL --cpus-per-task="$SLURM_CPUS_PER_TASK" --wait=0 --kill-on-bad-exit=0 \
  ergodic runner --device cuda --walltime "$time_left" --idle-exit 5m "$@"

#!/bin/bash
# Runs one long selection as a job array, a shard a task, and merges the shards when all have ended.
#
#   sbatch --array 0-7 --gpus 1 sweep.sbatch --suite fft-sweep
#
# Submit it from a folder that all nodes share. GPUGAUGE names the program if it is not on PATH.
#SBATCH --job-name=gpugauge-sweep
#SBATCH --array=0-3
#SBATCH --exclusive
#SBATCH --time=60
set -euo pipefail

export GPUGAUGE=${GPUGAUGE:-gpugauge}
export SWEEP=sweep-$SLURM_ARRAY_JOB_ID
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
mkdir -p "$SWEEP"

# The merge runs however the tasks end. If a shard is missing, the check fails.
if ((shard == 0)); then
  # shellcheck disable=SC2016  # the merge job expands them
  sbatch --job-name=gpugauge-merge --dependency="afterany:$SLURM_ARRAY_JOB_ID" --time=10 \
    --partition="$SLURM_JOB_PARTITION" --output="$SWEEP.log" \
    --wrap '"$GPUGAUGE" merge "$SWEEP"/*.json --out "$SWEEP.json" && "$GPUGAUGE" check "$SWEEP.json"'
fi

# A task that was preempted and requeued goes on where it stopped.
report=$SWEEP/$shard.json
if [[ -e $report ]]; then set -- "$@" --resume; fi
exec "$GPUGAUGE" run "$@" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --out "$report"

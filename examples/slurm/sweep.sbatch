#!/bin/bash
# Runs one long selection as a job array, a shard a task, and merges the shards when all have ended.
#
#   sbatch --array 0-7 --gpus 1 sweep.sbatch --suite fft-sweep
#
# Submit it from a folder that all nodes share. GPUGAUGE names the program if it is not on PATH.
#SBATCH --job-name=gpugauge-sweep
#SBATCH --array=0-3
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=60
set -euo pipefail

export GPUGAUGE=${GPUGAUGE:-gpugauge}
export SWEEP=sweep-$SLURM_ARRAY_JOB_ID
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
mkdir -p "$SWEEP"

# A task that is given a whole node sees all of its GPUs, and would run its shard on each.
for visible in CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK; do
  if [[ -v $visible ]]; then export "$visible=${!visible%%,*}"; fi
done

# The merge runs however the tasks end. If a shard is missing, the check fails.
if ((shard == 0 && ${SLURM_RESTART_COUNT:-0} == 0)); then
  # shellcheck disable=SC2016  # the merge job expands them
  sbatch --job-name=gpugauge-merge --dependency="afterany:$SLURM_ARRAY_JOB_ID" --time=10 \
    --partition="$SLURM_JOB_PARTITION" ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} \
    ${SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"} --output="$SWEEP.log" \
    --wrap '"$GPUGAUGE" merge "$SWEEP"/*.json --out "$SWEEP.json" && "$GPUGAUGE" check "$SWEEP.json"' ||
    echo "Slurm refused the merge job. When all tasks have ended, run:" \
      "gpugauge merge $SWEEP/*.json --out $SWEEP.json" | tee "$SWEEP.log"
fi

# A task that was preempted and requeued goes on where it stopped.
exec "$GPUGAUGE" run "$@" --resume --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --out "$SWEEP/$shard.json"

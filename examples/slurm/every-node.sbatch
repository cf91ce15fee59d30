#!/bin/bash
# Runs one suite on every node of the job, then names the devices that are wrong or slow.
#
#   sbatch --nodes 16 --gpus-per-node 8 every-node.sbatch [SELECTION AND OPTIONS]
#
# Submit it from a folder that all nodes share. GPUGAUGE names the program if it is not on PATH.
#SBATCH --job-name=gpugauge-fleet
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=30
set -euo pipefail

gpugauge=${GPUGAUGE:-gpugauge}
reports=reports-$SLURM_JOB_ID
mkdir -p "$reports"

# A node that fails must not stop the others, nor the search for outliers.
status=0
srun --kill-on-bad-exit=0 --wait=0 --output="$reports/%N.log" \
  "$gpugauge" run "$@" --out "$reports/{host}.json" || status=$?

"$gpugauge" outliers "$reports"/*.json
exit "$status"

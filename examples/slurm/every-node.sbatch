#!/bin/bash
# The acceptance test of new nodes: runs a suite on each, soaks its GPUs, and names the cards that
# are wrong, slow, unhealthy or missing.
#
#   BASELINE=good-node.json sbatch --nodes 16 --gpus-per-node 8 every-node.sbatch
#
# BASELINE is optional. Arguments, which are those of `gpugauge run`, replace the usual ones below.
# Submit it from a folder that all nodes share. GPUGAUGE names the program if it is not on PATH.
#SBATCH --job-name=gpugauge-fleet
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=60
set -euo pipefail

(($#)) || set -- --suite cards --soak 10m
gpugauge=${GPUGAUGE:-gpugauge}
reports=reports-$SLURM_JOB_ID
mkdir -p "$reports"

# A node that fails must not stop the others, nor the search for outliers.
status=0
srun --kill-on-bad-exit=0 --wait=0 --output="$reports/%N.log" \
  "$gpugauge" run "$@" --out "$reports/{host}.json" || status=$?

"$gpugauge" outliers "$reports"/*.json ${BASELINE:+--baseline "$BASELINE"}
exit "$status"

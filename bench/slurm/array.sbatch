#!/bin/sh
# Runs a study as a Slurm array, one shard to a task:
#
#     sbatch --array=1-40 bench/slurm/array.sbatch results uci --protocol published
#     vv report results
#
# The first argument is the folder; the rest go to `vv reproduce`. VV names the
# command if it is not on the PATH. Submitting the same line again resumes, and
# so does SHARDS=40 with an --array of only the tasks that failed.
#
# A task trains one model on each of its two cores, and a `paper` VAE takes up to
# 2.8 GB. For the toy and uci studies, sbatch --mem=2G is enough.
#
#SBATCH --job-name=vv
#SBATCH --cpus-per-task=2
#SBATCH --mem=8G
#SBATCH --time=2:00:00
#SBATCH --requeue
set -eu
out=$1
shift
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
# Not every cluster confines a task to the cores that it asked for.
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
exec "${VV:-vv}" reproduce "$@" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_MAX}" --out "$out/shard-$shard"

#!/bin/sh
# Times one whole trial of every method, compilation included, on both CPU backends.
#
#     bench/trials.sh bin/vv [BUDGET] [DATASETS]
#
# Prints CSV: backend, dataset, method, seconds, steps.
set -eu
vv=$1 budget=${2:-paper} datasets=${3:-yacht,naval,superconductivity}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo backend,dataset,method,seconds,steps
for backend in xla:cpu go; do
  GOMLX_BACKEND=$backend "$vv" reproduce uci --out "$work/$backend" --trials 1 --budget "$budget" --datasets "$datasets"
  awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
    { print $at["backend"], $1, $2, $at["seconds"], $at["steps"] }' "$work/$backend/uci_trials.csv"
done

#!/usr/bin/env bash
# Tries vv on a GPU: the tests, `vv bench` beside JAX, and one `paper` VAE. `make test-gpu` calls it.
#
#     bench/gpu.sh          both of the following
#     bench/gpu.sh build    needs Go and a C compiler but no GPU, and writes the programs to build/gpu
#     bench/gpu.sh run      needs this checkout with build/gpu in it, the GPU and its plugin, but no Go
#
# Name parts to run only those: bench/gpu.sh run tests bench vae. Logs and results go to build/gpu/out.
# The timing needs $PYTHON (default python3) with jax[cuda13] and optax. The VAE needs Fashion-MNIST,
# from VV_DATA or the network, and resumes if it is stopped.
# GOMLX_BACKEND=xla:cpu rehearses on a CPU, where BUDGET=quick and PACKAGES=… keep it short.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=$PWD/build/gpu
out=$programs/out
export GOMLX_BACKEND=${GOMLX_BACKEND:-xla:cuda}
# These build graphs.
read -ra packages <<<"${PACKAGES:-$(echo vvlib vvlib/{backend,dist,net,train,regress,ensemble,infer,vae,internal/dlgm})}"

build() {
  export GOTOOLCHAIN=go1.27.3 GOEXPERIMENT=simd CGO_ENABLED=1
  go build -ldflags=-s -o "$programs/" ./cmd/vv
  go test -c -ldflags=-s -o "$programs/" "${packages[@]/#/./}"
}

part_tests() {
  local status=0
  for package in "${packages[@]}"; do
    echo "$package"
    (cd "$package" && "$programs/$(basename "$package").test") || status=1
  done
  return $status
}

part_bench() {
  local compare=("${PYTHON:-python3}" bench/compare.py "$programs/vv" --backend "$GOMLX_BACKEND" --only "${ONLY:-}")
  "${compare[@]}" && "${compare[@]}" --vae
}

part_vae() {
  "$programs/vv" reproduce vae --datasets fashion-mnist --methods v3ae-gamma --budget "${BUDGET:-paper}" --trials 1 \
    --out "$out/vae" && cat "$out/vae/vae_trials.csv"
}

# A part that fails does not stop the others, since time on a GPU is scarce.
run() {
  local failed=()
  (($#)) || set -- tests bench vae
  mkdir -p "$out"
  "$programs/vv" env | tee "$out/env.log"
  for part; do
    printf '\n== %s (%d s in)\n' "$part" $SECONDS
    "part_$part" 2>&1 | tee "$out/$part.log" || failed+=("$part")
  done
  if ((${#failed[@]})); then
    echo "failed: ${failed[*]}; the logs are in $out" >&2
    exit 1
  fi
}

case ${1:-} in
  '') build; run ;;
  build) build ;;
  run) run "${@:2}" ;;
  *) echo "usage: bench/gpu.sh [build | run [tests] [bench] [vae]]" >&2; exit 2 ;;
esac

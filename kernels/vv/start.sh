#!/bin/sh
# Starts GoNB so that cells import this checkout and run with vector kernels.
set -eu
checkout=$(cd -P "$(dirname "$0")/../.." && pwd)
export GOTOOLCHAIN=go1.27.3 GOEXPERIMENT=simd PATH="$checkout/.venv/bin:$PATH"
# Every cell is linked anew, and debug information is most of that time.
export GOFLAGS="$(go env GOFLAGS) -ldflags=-s"
# kernel.json has Stop sent as a signal, which also reaches the compiler. GoNB passes a message only to a running cell.
exec gonb --kernel "$1" --raw_error --go_work "$checkout"

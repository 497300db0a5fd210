package study

import "github.com/vv/vv/vvlib/internal/bench"

// Benchmark times the training steps of a method, as `vv bench` does: call its Step.
type Benchmark = bench.Options

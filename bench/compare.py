"""Time vv's training step beside JAX's in one run, and print a Markdown table.

    python bench/compare.py bin/vv

Needs Linux, jax and optax. JAX gets its best arrangement: one pinned process a core, with 1 or 10 trials stacked,
whichever is faster. vv is timed on both CPU backends, so XLA's plugin must be installed.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

# Label, arguments of vv bench, arguments of jax_step.py.
CASES = [
    ("standard", "standard", "standard"),
    ("vbem-star, JAX with 8 fixed nodes", "vbem-star", "vbem-star --estimator nodes"),
    ("vbem-star, JAX with the paper's 20 draws", "vbem-star", "vbem-star"),
    ("the same, two targets", "vbem-star --targets 2", "vbem-star --targets 2"),
    ("one target, both with 20 draws", "vbem-star --always-draw", "vbem-star"),
]
BACKENDS = ["xla:cpu", "go"]


def time_jax(arguments: str, trials: int, seconds: float) -> float:
    script = [sys.executable, str(Path(__file__).with_name("jax_step.py")), *arguments.split()]
    script += ["--trials", str(trials), "--seconds", str(seconds)]
    cores = sorted(os.sched_getaffinity(0))
    runs = [subprocess.Popen(["taskset", "-c", str(core), *script], stdout=subprocess.PIPE) for core in cores]
    return 1 / sum(1 / float(json.loads(run.communicate()[0])["ms_per_model_step"]) for run in runs)


def time_vv(vv: str, arguments: str, backend: str, seconds: float) -> float:
    command = [vv, "bench", "--json", "--seconds", str(seconds), *arguments.split()]
    output = subprocess.check_output(command, env=os.environ | {"GOMLX_BACKEND": backend})
    return float(json.loads(output)["ms_per_model_step"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vv")
    parser.add_argument("--seconds", type=float, default=3)
    args = parser.parse_args()

    jax_times: dict[str, float] = {}
    vv_times: dict[str, list[float]] = {}
    print("| Step | JAX | " + " | ".join(f"vv on {backend}" for backend in BACKENDS) + " |")
    print("|---" * (2 + len(BACKENDS)) + "|")
    for label, ours, theirs in CASES:
        if theirs not in jax_times:
            jax_times[theirs] = min(time_jax(theirs, trials, args.seconds) for trials in (1, 10))
        if ours not in vv_times:
            vv_times[ours] = [time_vv(args.vv, ours, backend, args.seconds) for backend in BACKENDS]
        cells = [f"{ms:.3g} ({jax_times[theirs] / ms:.2f}×)" for ms in vv_times[ours]]
        print(f"| {label} | {jax_times[theirs]:.3g} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()

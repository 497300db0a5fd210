"""Time vv's training step beside JAX's in one run, and print a Markdown table.

    python bench/compare.py bin/vv

Needs Linux, jax and optax. JAX gets its best arrangement: one pinned process a core, with 1 or 10 trials stacked,
whichever is faster; a VAE may instead have one process on all cores.
vv is timed on both CPU backends, so XLA's plugin must be installed.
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
VAE_CASES = [
    (f"{name}, {codes}", f"{name} --samples {n}", f"{name} --samples {n}")
    for n, codes in ((20, "20 codes"), (1, "one code"))
    for name in ("vae", "v3ae-gamma")
]
BACKENDS = ["xla:cpu", "go"]


def time_jax(arguments: str, trials: int, seconds: float, pinned: bool = True) -> float:
    script = [sys.executable, str(Path(__file__).with_name("jax_step.py")), *arguments.split()]
    script += ["--trials", str(trials), "--seconds", str(seconds)]
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    if not pinned:
        cores = [",".join(cores)]
    runs = [subprocess.Popen(["taskset", "-c", core, *script], stdout=subprocess.PIPE) for core in cores]
    return 1 / sum(1 / float(json.loads(run.communicate()[0])["ms_per_model_step"]) for run in runs)


def time_vv(vv: str, arguments: str, backend: str, seconds: float) -> float:
    command = [vv, "bench", "--json", "--seconds", str(seconds), *arguments.split()]
    output = subprocess.check_output(command, env=os.environ | {"GOMLX_BACKEND": backend})
    return float(json.loads(output)["ms_per_model_step"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vv")
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--vae", action="store_true", help="time the autoencoders")
    args = parser.parse_args()

    jax_times: dict[str, float] = {}
    vv_times: dict[str, list[float]] = {}
    print("| Step | JAX | " + " | ".join(f"vv on {backend}" for backend in BACKENDS) + " |")
    print("|---" * (2 + len(BACKENDS)) + "|")
    for label, ours, theirs in VAE_CASES if args.vae else CASES:
        if theirs not in jax_times:
            arrangements = [(1, True), (1, False) if args.vae else (10, True)]
            jax_times[theirs] = min(time_jax(theirs, trials, args.seconds, pinned) for trials, pinned in arrangements)
        if ours not in vv_times:
            vv_times[ours] = [time_vv(args.vv, ours, backend, args.seconds) for backend in BACKENDS]
        cells = [f"{ms:.3g} ({jax_times[theirs] / ms:.2f}×)" for ms in vv_times[ours]]
        print(f"| {label} | {jax_times[theirs]:.3g} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()

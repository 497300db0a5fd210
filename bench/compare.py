"""Time vv's training step beside JAX's in one run, and print a Markdown table of milliseconds per model and step.

    python bench/compare.py bin/vv [--vae]

Needs Linux, jax and optax. JAX gets its best arrangement. On a CPU that is one pinned process a core, with 1 or 10
trials stacked, whichever is faster; a VAE may instead have one process on all cores. On a GPU it is one process.
Unless --backend names one, vv is timed on the CPU backend that it chooses and on the other, so XLA's plugin is needed.
"""

import argparse
import json
import os
import subprocess
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    label: str
    ours: str  # The arguments of vv bench.
    theirs: str  # Those of jax_step.py.
    gigaflops: float = 0  # In a step's matrix products, where they are most of it.


def vae_gigaflops(decoder_outputs: list[int], codes: int, batch: int = 256) -> float:
    """Each weight and row costs two operations in each of three products. The images need no gradient."""

    def weights(*widths: int) -> int:
        return sum(a * b for a, b in pairwise(widths))

    encoder = 6 * weights(784, 512, 256, 128, 50) - 2 * weights(784, 512)
    decoders = sum(6 * weights(25, 128, 256, 512, outputs) for outputs in decoder_outputs)
    return batch * (encoder + codes * decoders) / 1e9


CASES = [
    Case("standard", "standard", "standard"),
    Case("vbem-star, JAX with 8 fixed nodes", "vbem-star", "vbem-star --estimator nodes"),
    Case("vbem-star, JAX with the paper's 20 draws", "vbem-star", "vbem-star"),
    Case("the same, two targets", "vbem-star --targets 2", "vbem-star --targets 2"),
    Case("one target, both with 20 draws", "vbem-star --always-draw", "vbem-star"),
]
VAE_CASES = [
    Case(f"{name}, {codes}", f"{name} --samples {n}", f"{name} --samples {n}", vae_gigaflops(outputs, n))
    for n, codes in ((20, "20 codes"), (1, "one code"))
    for name, outputs in (("vae", [2 * 784]), ("v3ae-gamma", [784] * 3))
]


def run_jax(script: str, arguments: list[str], pinned: bool, gpu: bool) -> list[bytes]:
    """The output of one process, or of one pinned to each core."""
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    command = [sys.executable, str(Path(__file__).with_name(script)), *arguments]
    # Like vv, JAX must keep every digit of a float32 on a GPU.
    settings = {"JAX_PLATFORMS": "cuda", "JAX_DEFAULT_MATMUL_PRECISION": "float32"} if gpu else {"JAX_PLATFORMS": "cpu"}
    runs = [
        subprocess.Popen(["taskset", "-c", own, *command], stdout=subprocess.PIPE, env=os.environ | settings)
        for own in (cores if pinned else [",".join(cores)])
    ]
    outputs = [run.communicate()[0] for run in runs]
    if any(run.returncode for run in runs):
        sys.exit(f"{script} failed")
    return outputs


@cache
def time_jax(arguments: str, seconds: float, vae: bool, gpu: bool) -> float:
    def milliseconds(trials: int, pinned: bool) -> float:
        options = [*arguments.split(), "--trials", str(trials), "--seconds", str(seconds)]
        outputs = run_jax("jax_step.py", options, pinned, gpu)
        return 1 / sum(1 / float(json.loads(output)["ms_per_model_step"]) for output in outputs)

    alone = milliseconds(1, pinned=not gpu)
    if vae:
        return alone if gpu else min(alone, milliseconds(1, pinned=False))
    return min(alone, milliseconds(10, pinned=not gpu))


@cache
def time_vv(vv: str, arguments: str, backend: str, seconds: float) -> tuple[float, str]:
    command = [vv, "bench", "--json", "--seconds", str(seconds), *arguments.split()]
    result = json.loads(subprocess.check_output(command, env=os.environ | {"GOMLX_BACKEND": backend}))
    return float(result["ms_per_model_step"]), result["backend"]


@cache
def product_speed(gpu: bool) -> float:
    """In GFLOP/s, over all cores."""
    return sum(float(output) for output in run_jax("jax_product.py", [], pinned=not gpu, gpu=gpu))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vv")
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--vae", action="store_true", help="time the autoencoders")
    parser.add_argument("--backend", default="", help="time vv on this one alone; with xla:cuda, JAX has the GPU too")
    parser.add_argument("--only", default="", help="time only the steps with this text in their label")
    args = parser.parse_args()
    gpu = args.backend == "xla:cuda"

    print("| Step | JAX | vv | Its share of a plain product's speed | vv on the other backend |\n" + "|---" * 5 + "|")
    for case in VAE_CASES if args.vae else CASES:
        if args.only not in case.label:
            continue
        theirs = time_jax(case.theirs, args.seconds, args.vae, gpu)
        ours, backend = time_vv(args.vv, case.ours, args.backend, args.seconds)
        cells = [case.label, f"{theirs:.3g}", f"{ours:.3g} ({theirs / ours:.2f}×) on {backend}", "", ""]
        if case.gigaflops:
            speed = 1e3 * case.gigaflops / ours
            cells[3] = f"{speed / product_speed(gpu):.0%} of {product_speed(gpu):.0f} GFLOP/s"
        if not args.backend:
            other, backend = time_vv(args.vv, case.ours, "go" if backend == "xla:cpu" else "xla:cpu", args.seconds)
            cells[4] = f"{other:.3g} ({theirs / other:.2f}×) on {backend}"
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()

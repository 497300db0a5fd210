"""Time every feature through the library, the command and a notebook, at three sizes on both CPU backends.

    make build && .venv/bin/python bench/width.py run [FEATURE...] > FILE    CSV of seconds and peak megabytes
    .venv/bin/python bench/width.py table FILE                                the same as a Markdown table

Needs Linux, XLA's CPU plugin and the kernel that `make notebooks` sets up.
"""

import csv
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.manager import run_kernel

ROOT = Path(__file__).resolve().parent.parent
# Rows or images, and the dimensions of a variational family's target.
SIZES = {"small": (100, 2), "usual": (2000, 10), "large": (20_000, 100)}
# Each feature, in an order in which it finds its model, with the arguments of vv that do the same.
GRAPHS = {
    "fit": "fit table.csv --target y -o table.vv",
    "predict": "predict table.vv table.csv",
    "check": "check table.vv table.csv",
    "check-page": "check table.vv table.csv --html check.html",
    "suggest": "suggest table.vv table.csv",
    "vae-fit": "vae fit images.idx --budget quick --steps 200 -o images.vv",
    "vae-reconstruct": "vae reconstruct images.vv images.idx -o out",
} | {f"infer {family}": "" for family in ("mean-field", "mixture", "flow", "hamiltonian", "vgp")}
# These run no graph, and so only on the first backend.
PLAIN = {f"read {file}": "" for file in ("table.csv", "table.tsv", "table.txt", "table.xlsx")}
PLAIN |= {f"read {file}": "" for file in ("images.idx", "images.npy", "images")} | {"load and save": ""}
# These have one size.
ONCE = {"report": f"report {shlex.quote(str(ROOT / 'data/results'))} --out report", "start-up": "--help"}
Cost = tuple[float, float]


def through_library(program: Path, feature: str, dims: int) -> Cost:
    seconds, megabytes = subprocess.check_output([program, feature, str(dims)]).split()
    return float(seconds), float(megabytes)


def through_command(arguments: str) -> Cost:
    began = time.perf_counter()
    command = [str(ROOT / "bin/vv"), *shlex.split(arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"vv {arguments} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def through_notebook(kernel: BlockingKernelClient, feature: str, dims: int) -> Cost:
    cell = f'%noautoget\nimport "github.com/vv/vv/bench/width"\n%%\nos.Chdir(`{Path.cwd()}`)\n'
    printed: list[str] = []
    began = time.perf_counter()
    reply = kernel.execute_interactive(
        cell + f'width.Run("{feature}", {dims})', output_hook=lambda m: printed.append(m["content"].get("text", ""))
    )
    if reply["content"]["status"] != "ok":
        sys.exit(f"{feature} failed in a notebook: {reply['content']}")
    return time.perf_counter() - began, float("".join(printed).split()[-1])


@contextmanager
def warm_kernel() -> Iterator[BlockingKernelClient]:
    with run_kernel(kernel_name="vv", stderr=subprocess.DEVNULL) as kernel:
        through_notebook(kernel, "start-up", 0)
        yield kernel


def measure(program: Path, kernel: BlockingKernelClient, features: dict[str, str], size: str) -> None:
    dims, backend = SIZES[size][1], os.environ["GOMLX_BACKEND"]
    for feature, arguments in features.items():
        ways = {
            "library": partial(through_library, program, feature, dims),
            "command": partial(through_command, arguments) if arguments else None,
            "notebook": partial(through_notebook, kernel, feature, dims),
        }
        for interface, way in ways.items():
            if way:
                seconds, megabytes = way()
                print(f"{feature},{backend},{size},{interface},{seconds:.4f},{megabytes:.0f}", flush=True)


def run(wanted: list[str], scratch: Path) -> None:
    program = scratch / "run"
    subprocess.run(["go", "build", "-o", program, "./bench/width/run"], cwd=ROOT, check=True)
    for size, (count, _) in SIZES.items():
        (scratch / size).mkdir()
        subprocess.run([program, "prepare", str(count)], cwd=scratch / size, check=True)
    print("feature,backend,size,interface,seconds,megabytes")
    for backend in ("go", "xla:cpu"):
        os.environ["GOMLX_BACKEND"] = backend
        with warm_kernel() as kernel:
            for size in SIZES:
                os.chdir(scratch / size)
                features = GRAPHS | (PLAIN | (ONCE if size == "usual" else {}) if backend == "go" else {})
                measure(program, kernel, {f: a for f, a in features.items() if f in wanted or not wanted}, size)


def table(file: Path) -> None:
    rows = list(csv.DictReader(file.read_text().splitlines()))
    print("| Feature | Backend | Library | Command | Notebook | Peak MB |\n" + "|---" * 6 + "|")
    for feature in ONCE | PLAIN | GRAPHS:
        for backend in ("go", "xla:cpu"):
            own = [row for row in rows if (row["feature"], row["backend"]) == (feature, backend)]
            ways = ("library", "command", "notebook")
            times = [[float(row["seconds"]) for row in own if row["interface"] == way] for way in ways]
            cells = [" / ".join(f"{s:.{3 if s < 0.1 else 2 if s < 1 else 1}f}" for s in each) for each in times]
            if own:
                peak = max(int(row["megabytes"]) for row in own)
                print("| " + feature, backend if feature in GRAPHS else "", *cells, f"{peak} |", sep=" | ")


if __name__ == "__main__":
    if sys.argv[1:2] == ["run"]:
        with tempfile.TemporaryDirectory() as folder:
            run(sys.argv[2:], Path(folder))
    elif sys.argv[1:2] == ["table"]:
        table(Path(sys.argv[2]))
    else:
        sys.exit(__doc__)

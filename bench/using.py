"""Time the commands that put a model to work, and load its server.

    make build
    python bench/using.py commands > FILE        CSV of each command's seconds and peak megabytes
    python bench/using.py serve SECONDS > FILE   CSV of requests a second and resident megabytes under wrk

The library's side is `go test ./vvlib -run '^$' -bench Using`. Needs Linux, and wrk for the server.
"""

import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

VV = os.environ.get("VV", str(Path(__file__).resolve().parent.parent / "bin/vv"))
INPUTS = [f"x{i}" for i in range(1, 21)]
TRAINING_ROWS, SMALL, LARGE = 10_000, 100, 100_000
# Each feature, with its arguments and its large size.
COMMANDS = {
    "predict --keep --above": ("predict model.vv rows.csv --keep x1 --above 1", LARGE),
    "check": ("check model.vv rows.csv", LARGE),
    "check --html": ("check model.vv rows.csv --html check.html", LARGE),
    "check, drift": ("check model.vv inputs.csv", LARGE),
    "info": ("info model.vv", None),
    "explain": ("explain model.vv rows.csv", 1000),
}
CONNECTIONS, STRETCH_SECONDS = 64, 30


def write_table(path: str, rows: int, seed: int, with_target: bool = True) -> None:
    """The function is that of the library's benchmark."""
    rng = random.Random(seed)
    with Path(path).open("w") as file:
        print(*INPUTS, *(["y"] if with_target else []), sep=",", file=file)
        for _ in range(rows):
            x = [rng.gauss() for _ in INPUTS]
            y = math.sin(2 * x[0]) + x[1] * x[2] + 0.3 * math.exp(x[3] / 2) * rng.gauss()
            print(*(f"{value:.4f}" for value in x + [y] * with_target), sep=",", file=file)


def cost(arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes of one command."""
    began = time.perf_counter()
    process = subprocess.Popen([VV, *arguments.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"vv {arguments} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def time_commands() -> None:
    print("command,rows,seconds,megabytes")
    for rows in (SMALL, 1000, LARGE):
        write_table("rows.csv", rows, seed=2)
        write_table("inputs.csv", rows, seed=2, with_target=False)
        for name, (arguments, large) in COMMANDS.items():
            if rows in (SMALL, large):
                seconds, megabytes = cost(arguments)
                print(f'"{name}",{rows},{seconds:.3f},{megabytes:.0f}', flush=True)


def wrk_script(media_type: str, body: str) -> str:
    return f'wrk.method = "POST"\nwrk.headers["Content-Type"] = "{media_type}"\nwrk.body = [==[{body}]==]\n'


def load(address: str, seconds: int) -> tuple[str, str, int]:
    """Requests a second, the 99th percentile of their latency, and how many failed or took over 2 s."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--latency", "-s", "post.lua", f"{address}/predict"]
    report = subprocess.check_output(command, text=True)
    figures = re.search(r" 99%\s+(\S+).*Requests/sec:\s+(\d+)", report, re.DOTALL)
    if not figures:
        sys.exit(report)
    failures = re.findall(r"(?:responses:|connect|read|write|timeout) (\d+)", report)
    return figures[2], figures[1], sum(map(int, failures))


def load_server(seconds: int) -> None:
    """Sends one-row requests for that long, in stretches that alternate between CSV and JSON."""
    cells = [f"{random.Random(name).gauss():.4f}" for name in INPUTS]
    members = ",".join(f'"{name}":{cell}' for name, cell in zip(INPUTS, cells, strict=True))
    bodies = [("text/csv", f"{','.join(INPUTS)}\n{','.join(cells)}\n"), ("application/json", f"[{{{members}}}]")]
    stretch = min(STRETCH_SECONDS, seconds // len(bodies))
    command = [VV, "serve", "model.vv", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            address = server.stderr.readline().split()[-1]
            print("seconds,body,requests_per_second,latency_99,failed,resident_megabytes")
            for turn in range(seconds // stretch):
                media_type, body = bodies[turn % len(bodies)]
                Path("post.lua").write_text(wrk_script(media_type, body))
                rate, latency, failed = load(address, stretch)
                pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1])
                megabytes = pages * os.sysconf("SC_PAGE_SIZE") / 1e6
                print(f"{(turn + 1) * stretch},{media_type},{rate},{latency},{failed},{megabytes:.0f}", flush=True)
        finally:
            server.terminate()


def main() -> None:
    if sys.argv[1:] != ["commands"] and (len(sys.argv) != 3 or sys.argv[1] != "serve"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_table("training.csv", TRAINING_ROWS, seed=1)
        cost("fit training.csv --target y -o model.vv")
        if sys.argv[1] == "commands":
            time_commands()
        else:
            load_server(int(sys.argv[2]))


if __name__ == "__main__":
    main()

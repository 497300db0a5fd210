"""Accuracy and time of vv, NGBoost and CatBoost on fixed folds of the ten UCI sets, one target each.

    python bench/tabular.py export DIR                  writes DIR/<set>/<fold>/{train,test}.csv from $VV_DATA/uci
    python bench/tabular.py run DIR --peers vv,ngboost  fits on those files and prints CSV rows
    python bench/tabular.py table FILE...               prints such rows as a Markdown table

Data row i (from 0, in file order) belongs to fold int(sha256(str(i))[:4 bytes, big-endian]) mod 10.
Folds 0 to 4 each serve once as the test set. Each peer stops early on a tenth of its training rows.
Needs pandas, scipy, openpyxl and xlrd, and ngboost and catboost to run them.
"""

import argparse
import hashlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

SPACES = {"sep": r"\s+", "header": None}
# name: (file, reader options, number of inputs). The target is the first column after the inputs.
SETS: dict[str, tuple[str, dict[str, Any] | None, int]] = {
    "boston": ("housing.data", SPACES, 13),
    "carbon": ("carbon_nanotubes.csv", {"sep": ";", "decimal": ","}, 5),
    "concrete": ("Concrete_Data.xls", None, 8),
    "energy": ("ENB2012_data.xlsx", None, 8),
    "naval": ("data.txt", SPACES, 16),
    "power-plant": ("Folds5x2_pp.xlsx", None, 4),
    "superconductivity": ("train.csv", {}, 81),
    "wine-red": ("winequality-red.csv", {"sep": ";"}, 11),
    "wine-white": ("winequality-white.csv", {"sep": ";"}, 11),
    "yacht": ("yacht_hydrodynamics.data", SPACES, 6),
}
Array = Any
Peer = Callable[[Array, Array, Array, Array, Array], tuple[Array, Array]]


def export(out: Path) -> None:
    for name, (file, options, inputs) in SETS.items():
        path = Path(os.environ["VV_DATA"]) / "uci" / name / file
        table = pd.read_excel(path) if options is None else pd.read_csv(path, **options)
        table = table.iloc[:, : inputs + 1].dropna(how="all")
        table.columns = [f"x{i}" for i in range(inputs)] + ["y"]
        hashes = (hashlib.sha256(str(i).encode()).digest()[:4] for i in range(len(table)))
        fold = np.array([int.from_bytes(h, "big") % 10 for h in hashes])
        for k in range(5):
            (out / name / str(k)).mkdir(parents=True, exist_ok=True)
            table[fold != k].to_csv(out / name / str(k) / "train.csv", index=False)
            table[fold == k].to_csv(out / name / str(k) / "test.csv", index=False)


def ngboost(x: Array, y: Array, x_stop: Array, y_stop: Array, x_test: Array) -> tuple[Array, Array]:
    from ngboost import NGBRegressor

    share = {"col_sample": 0.25, "minibatch_frac": 0.5} if x.shape[1] > 50 else {}
    model = NGBRegressor(n_estimators=2000, learning_rate=0.02, verbose=False, random_state=0, **share)
    model.fit(x, y, X_val=x_stop, Y_val=y_stop, early_stopping_rounds=50)
    params = model.pred_dist(x_test, max_iter=model.best_val_loss_itr + 1).params
    return params["loc"], params["scale"]


def catboost(x: Array, y: Array, x_stop: Array, y_stop: Array, x_test: Array) -> tuple[Array, Array]:
    from catboost import CatBoostRegressor

    model = CatBoostRegressor(
        loss_function="RMSEWithUncertainty", iterations=3000, learning_rate=0.03, thread_count=1,
        early_stopping_rounds=100, verbose=False, random_seed=0, allow_writing_files=False,
    )
    model.fit(x, y, eval_set=(x_stop, y_stop))
    mean, variance = model.predict(x_test, prediction_type="RMSEWithUncertainty").T
    return mean, np.sqrt(variance)


def score_peer(peer: Peer, folder: Path, k: int) -> list[float]:
    train, test = (pd.read_csv(folder / f"{part}.csv") for part in ("train", "test"))
    x, x_test = (part.drop(columns="y").to_numpy(float) for part in (train, test))
    centre, spread = train.y.mean(), train.y.std()
    y = ((train.y - centre) / spread).to_numpy()
    stop = np.random.default_rng(k).permutation(len(y)) < len(y) // 10
    np.random.seed(k)
    began = time.perf_counter()
    mean, std = peer(x[~stop], y[~stop], x[stop], y[stop], x_test)
    seconds = time.perf_counter() - began
    mean, std = mean * spread + centre, std * spread
    z = (test.y.to_numpy() - mean) / std
    crps = std * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - np.pi**-0.5)
    nll, rmse = np.mean(np.log(std) - norm.logpdf(z)), np.sqrt(np.mean((z * std) ** 2))
    return [nll, rmse, crps.mean(), np.mean(np.abs(z) < norm.ppf(0.95)), seconds]


def score_vv(vv: str, folder: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model.vv"
        began = time.perf_counter()
        subprocess.run([vv, "fit", folder / "train.csv", "--target", "y", "-o", model], check=True, capture_output=True)
        seconds = time.perf_counter() - began
        scores = json.loads(subprocess.check_output([vv, "check", model, folder / "test.csv", "--json"]))
    return [-scores["ll"], scores["mean_rmse"], scores["crps"], scores["coverage90"], seconds]


def run(args: argparse.Namespace) -> None:
    print("dataset,fold,peer,nll,rmse,crps,coverage90,seconds")
    peers = {"ngboost": ngboost, "catboost": catboost}
    for name in args.sets.split(","):
        for k in range(args.folds):
            folder = args.paths[0] / name / str(k)
            for peer in args.peers.split(","):
                scores = score_vv(args.vv, folder) if peer == "vv" else score_peer(peers[peer], folder, k)
                print(name, k, peer, *(f"{s:.5g}" for s in scores), sep=",", flush=True)


def table(files: list[Path]) -> None:
    means = pd.concat(map(pd.read_csv, files)).groupby(["peer", "dataset"]).mean()
    ours, best = means.loc["vv"], means.drop("vv").groupby("dataset").min()
    print("| Set | NLL, vv | NGBoost | CatBoost | Lead | CRPS, vv | Better peer | Coverage | Seconds |")
    print("|---" * 9 + "|")
    for name, row in ours.iterrows():
        nll = " | ".join(f"{means.nll[peer, name]:.2f}" for peer in ("vv", "ngboost", "catboost"))
        crps = f"{row.crps:.3g} | {best.crps[name]:.3g}"
        lead = best.nll[name] - row.nll
        print(f"| {name} | {nll} | {lead:.2f} | {crps} | {row.coverage90:.1%} | {row.seconds:.1f} |")
    print(f"\nMean lead: {(best.nll - ours.nll).mean():.3f} nat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["export", "run", "table"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--peers", default="vv,ngboost,catboost")
    parser.add_argument("--sets", default=",".join(SETS))
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--vv", default="bin/vv")
    args = parser.parse_args()
    if args.job == "export":
        export(args.paths[0])
    elif args.job == "run":
        run(args)
    else:
        table(args.paths)


if __name__ == "__main__":
    main()

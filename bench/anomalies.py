"""Measures the anomaly score of `vv vae score` beside the reconstruction error of 25-component PCA.

    python bench/anomalies.py bin/vv DATA_FOLDER [MODEL_FOLDER] > bench/results/anomalies.csv

Each detector learns from the training images of one set. It must then tell 2,000 test images from 2,000 others that
are damaged, or from the other set's. Models that MODEL_FOLDER lacks are fitted with the defaults, and kept there.
"""

import gzip
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

SIDE = 28
COUNT = 2000
DEFECT = 5  # The side of the square that a defect inverts.
OTHER = {"fashion-mnist": "mnist", "mnist": "fashion-mnist"}


def read(path: Path) -> np.ndarray:
    levels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
    return levels.reshape(-1, SIDE, SIDE).astype(np.float32) / 255


def with_defects(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    damaged = images.copy()
    for image in damaged:
        top, left = rng.integers(0, SIDE - DEFECT + 1, 2)
        patch = image[top : top + DEFECT, left : left + DEFECT]
        patch[:] = 1 - patch
    return damaged


def blanks(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Half are black, and half one random grey."""
    levels = rng.random(len(images)) * (np.arange(len(images)) % 2)
    return np.zeros_like(images) + levels.astype(np.float32)[:, None, None]


def scored(vv: str, model: Path, images: np.ndarray) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "images.npy")
        np.save(path, images.clip(0, 1))
        done = subprocess.run([vv, "vae", "score", model, path], capture_output=True, check=True, text=True)
    return pd.read_csv(io.StringIO(done.stdout))


def pca_scores(training: np.ndarray, cases: dict[str, np.ndarray]) -> dict[str, dict[str, np.ndarray]]:
    """The error itself, and how far its logarithm is from the usual one on either side."""
    pca = PCA(25, random_state=0).fit(training.reshape(len(training), -1))

    def log_error(images: np.ndarray) -> np.ndarray:
        flat = images.reshape(len(images), -1)
        return np.log(np.mean((flat - pca.inverse_transform(pca.transform(flat))) ** 2, axis=1))

    usual = np.median(log_error(training))
    errors = {case: log_error(images) for case, images in cases.items()}
    return {"pca": errors, "pca two-sided": {case: abs(error - usual) for case, error in errors.items()}}


def measure(vv: str, data: Path, models: Path, name: str) -> list[dict[str, object]]:
    training, model = data / name / "train-images-idx3-ubyte.gz", models / f"{name}.vv"
    if not model.exists():
        subprocess.run([vv, "vae", "fit", training, "-o", model], check=True)
    rng = np.random.default_rng(0)
    test = read(data / name / "t10k-images-idx3-ubyte.gz")
    spare = test[COUNT : 2 * COUNT]
    cases = {
        "sound": test[:COUNT],
        "defect": with_defects(spare, rng),
        "blank": blanks(spare, rng),
        "blur": gaussian_filter(spare, (0, 1, 1)),
        "other_set": read(data / OTHER[name] / "t10k-images-idx3-ubyte.gz")[:COUNT],
    }
    ours = {case: scored(vv, model, images) for case, images in cases.items()}
    detectors = {
        "vv anomaly": {case: table.anomaly.to_numpy() for case, table in ours.items()},
        "vv low ll": {case: -table.ll.to_numpy() for case, table in ours.items()},
    } | pca_scores(read(training), cases)

    rows: list[dict[str, object]] = []
    is_odd = np.repeat([False, True], COUNT)
    for detector, scores in detectors.items():
        sound = scores.pop("sound")
        aucs = {case: roc_auc_score(is_odd, np.concatenate([sound, odd])) for case, odd in scores.items()}
        rows.append({"trained_on": name, "detector": detector} | aucs | {"mean": np.mean(list(aucs.values()))})
    for level in 0.01, 0.05:
        rows[0][f"sound_with_p_at_most_{level}"] = np.mean(ours["sound"].p_value <= level)
    return rows


def main() -> None:
    vv, data, *kept = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        models = Path(kept[0] if kept else folder)
        rows = [row for name in OTHER for row in measure(vv, Path(data), models, name)]
    pd.DataFrame(rows).to_csv(sys.stdout, index=False, float_format="%.3f")


if __name__ == "__main__":
    main()

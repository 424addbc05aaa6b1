"""Each input is written as a Parquet file with its label last, which Ballast and the peer both start from."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split


def read(path):
    frame = pd.read_parquet(path)
    return frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()


def _write(path, x, y):
    frame = pd.DataFrame(x).rename(columns=lambda name: f"x{name}")
    frame["label"] = np.asarray(y)
    frame.to_parquet(path, index=False)


def _training_share(x, y, share=0.7):
    x, _, y, _ = train_test_split(x, y, train_size=share, stratify=y, random_state=0)
    return x, y


def _indian_pines(data):
    folder = Path(data, "indian-pines")
    cube = np.load(folder / "Indian_pines_corrected.npy")
    return cube.reshape(-1, cube.shape[2]), np.load(folder / "Indian_pines_gt.npy").ravel()


def indian_pines(path, data, smote=False):
    x, y = _training_share(*_indian_pines(data))
    if smote:
        from imblearn.over_sampling import SMOTE

        x, y = SMOTE(random_state=0).fit_resample(x.astype(np.float32), y)
    _write(path, x, y)


def covtype(path, data):
    arrays = np.load(Path(data, "covtype-binary/cover.npz"))
    _write(path, arrays["X"], arrays["y"])


def kdd_cup(path, data, rows=None):
    """Attacks against normal traffic. Three of the columns are categorical."""
    frame = pd.read_csv(Path(data, "kddcup99/kddcup.data_10_percent.gz"), header=None)
    frame = frame.sample(rows, random_state=0) if rows else frame
    _write(path, frame.iloc[:, :-1].reset_index(drop=True), (frame.iloc[:, -1] != "normal.").astype(int))


def noise(path, rows, columns, positive_share=0.1):
    random = np.random.default_rng(0)
    _write(path, random.standard_normal((rows, columns)), (random.random(rows) < positive_share).astype(int))


def clusters(path, rows, columns, classes=2, categorical=0):
    """Overlapping clusters, with 90% of the rows in one class. The first `categorical` columns are cut into levels."""
    informative = max(columns // 2, 5)
    weights = [0.9] + [0.1 / (classes - 1)] * (classes - 1)
    x, y = make_classification(rows, columns, n_informative=informative, n_classes=classes, weights=weights, random_state=0)
    frame = pd.DataFrame(x)
    for column in range(categorical):
        frame[column] = pd.qcut(frame[column], 6, labels=list("abcdef")).astype(str)
    _write(path, frame, y)


def generated_pavia(path, data, share):
    """Generated spectra for the real Pavia label map.

    Each is a mix of two Indian Pines pixels, from a class that stands in for its own, at 102 bands, with its brightness
    varied by 3% and sensor-like noise of 0.2%.
    """
    pixels, pixel_labels = _indian_pines(data)
    pixels = pixels[:, np.linspace(0, 199, 102).astype(int)].astype(np.float32)
    labels = loadmat(Path(data, "hyperspectral-ground-truth/Pavia_gt.mat"))["pavia_gt"].ravel()
    _, y = _training_share(labels, labels, share)
    random = np.random.default_rng(0)
    x = np.empty((len(y), 102), np.float32)
    for label, stand_in in enumerate(np.argsort(-np.bincount(pixel_labels))[:10]):
        count = int((y == label).sum())
        first, second = (random.choice(pixels[pixel_labels == stand_in], count) for _ in range(2))
        mix = first + random.uniform(0, 0.5, (count, 1)) * (second - first)
        x[y == label] = mix * random.normal(1, 0.03, (count, 1)) * random.normal(1, 0.002, (count, 102))
    _write(path, np.rint(x).astype(np.int32), y)


def numeric_csv(path, rows, columns):
    """A CSV file, not Parquet: numbers with six decimals, and a text label."""
    import pyarrow as pa
    from pyarrow import csv

    random = np.random.default_rng(0)
    table = {f"x{j}": random.standard_normal(rows).round(6) for j in range(columns - 1)}
    table["label"] = np.where(random.random(rows) < 0.02, "fraud", "ok")
    csv.write_csv(pa.table(table), path, csv.WriteOptions(quoting_style="none"))

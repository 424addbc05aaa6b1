import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler

import inputs
import mlp


def train(library, path, test_path, hidden, epochs, batch_size):
    (x, y), (test_x, test_y) = inputs.read(path), inputs.read(test_path)
    scaler = StandardScaler().fit(x)
    x, test_x = (np.ascontiguousarray(scaler.transform(rows), np.float32) for rows in (x, test_x))
    seconds, predict = getattr(mlp, library)(x, y, hidden, epochs, batch_size)
    return {"seconds": seconds, "balancedAccuracy": balanced_accuracy_score(test_y, predict(test_x))}


def sample(path, output, rows):
    x, y = inputs.read(path)
    x.assign(label=y).sample(rows, random_state=0).to_parquet(output, index=False)

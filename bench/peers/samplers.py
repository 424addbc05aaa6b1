"""imbalanced-learn's counterpart of each step, with its neighbour searches on all cores."""

import numpy as np
import pandas as pd
from imblearn import over_sampling as over
from imblearn import under_sampling as under
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

import inputs
from timing import best_of


def _sampler(step, categorical, columns):
    def neighbours(k):
        return NearestNeighbors(n_neighbors=k + 1, n_jobs=-1)

    cleaning = {"sampling_strategy": "all" if step.get("classes") == "all" else "auto", "n_jobs": -1}
    smote = {"k_neighbors": neighbours(5), "random_state": 0}
    if step["kind"] == "smote" and categorical:
        return over.SMOTEN(**smote | {"k_neighbors": 5}) if len(categorical) == columns else over.SMOTENC(categorical, **smote)
    return {
        "ros": lambda: over.RandomOverSampler(random_state=0, shrinkage=step.get("shrinkage")),
        "smote": lambda: over.SMOTE(**smote),
        "adasyn": lambda: over.ADASYN(n_neighbors=neighbours(5), random_state=0),
        "borderlineSmote": lambda: over.BorderlineSMOTE(m_neighbors=neighbours(10), **smote),
        "svmSmote": lambda: over.SVMSMOTE(m_neighbors=neighbours(10), **smote),
        "kmeansSmote": lambda: over.KMeansSMOTE(random_state=0, n_jobs=-1, cluster_balance_threshold=step["minClassShare"]),
        "rus": lambda: under.RandomUnderSampler(random_state=0),
        "nearMiss": lambda: under.NearMiss(version=step.get("version", 1), n_jobs=-1),
        "clusterCentroids": lambda: under.ClusterCentroids(random_state=0),
        "enn": lambda: under.EditedNearestNeighbours(**cleaning),
        "repeatedEnn": lambda: under.RepeatedEditedNearestNeighbours(**cleaning),
        "allKnn": lambda: under.AllKNN(**cleaning),
        "tomek": lambda: under.TomekLinks(**cleaning),
        "oss": lambda: under.OneSidedSelection(random_state=0, **cleaning),
        "condensedNn": lambda: under.CondensedNearestNeighbour(random_state=0),
        "ncr": lambda: under.NeighbourhoodCleaningRule(**cleaning),
    }[step["kind"]]()


def resample(path, steps, one_hot, runs, budget_seconds, kept_by_ballast=None):
    """Times the steps on rows that are already in memory, standardised and, with `one_hot`, encoded.

    `kept_by_ballast` is Ballast's download, to be compared with the rows that a deterministic step keeps.
    """
    frame, y = inputs.read(path)
    text = frame.select_dtypes(exclude="number")
    numbers = frame.drop(columns=text.columns).to_numpy(np.float64)
    numbers = StandardScaler().fit_transform(numbers) if numbers.size else numbers
    categorical = [] if one_hot else list(range(text.shape[1]))
    encoded = [pd.get_dummies(text[name]) if one_hot else text[name].factorize()[0] for name in text]
    x = np.ascontiguousarray(np.column_stack([*encoded, numbers]), np.float64)

    def work():
        rows, labels = x, y
        for step in steps:
            sampler = _sampler(step, categorical, x.shape[1])
            rows, labels = sampler.fit_resample(rows, labels)
        return sampler, len(labels)

    seconds, (last, rows) = best_of(work, runs, budget_seconds)
    result = {"seconds": seconds, "rows": rows}
    if kept_by_ballast:
        kept = pd.read_parquet(kept_by_ballast, columns=["_source"])["_source"].to_numpy()
        result["differing"] = len(np.setxor1d(kept, last.sample_indices_))
    return result

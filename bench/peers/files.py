import pandas as pd

from timing import best_of


def csv_to_parquet(path, output, runs, budget_seconds):
    """The faster of pandas' two quick engines, and of Parquet with and without dictionaries."""
    reads = {engine: best_of(lambda: pd.read_csv(path, engine=engine), runs, budget_seconds) for engine in ["c", "pyarrow"]}
    engine = min(reads, key=lambda name: reads[name][0])
    read_seconds, frame = reads[engine]
    return {"seconds": read_seconds + _to_parquet(frame, output, runs, budget_seconds), "engine": engine}


def _to_parquet(frame, output, runs, budget_seconds):
    return min(
        best_of(lambda: frame.to_parquet(output, index=False, use_dictionary=dictionary), runs, budget_seconds)[0]
        for dictionary in [False, True]
    )


def write(path, output, format, runs, budget_seconds):
    """Writes the rows of a Parquet file, once they are in memory."""
    frame = pd.read_parquet(path)
    if format == "parquet":
        return {"seconds": _to_parquet(frame, output, runs, budget_seconds)}
    return {"seconds": best_of(lambda: frame.to_csv(output, index=False), runs, budget_seconds)[0]}

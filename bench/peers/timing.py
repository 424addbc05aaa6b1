import time
from importlib.metadata import version


def best_of(work, runs, budget_seconds):
    """The least time that `work` takes, and its result. No further run starts once the budget is spent."""
    times = []
    while len(times) < runs and sum(times) < budget_seconds:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def versions():
    return ", ".join(f"{name} {version(name)}" for name in ["imbalanced-learn", "scikit-learn", "pandas", "torch", "keras"])

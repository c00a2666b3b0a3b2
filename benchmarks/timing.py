"""Clocks, the yardstick, and the rows of the table in docs/performance.md."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, "-c", "from corewalk.cli import main; main()", *sys.argv[1:]],
               stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Row(NamedTuple):
    """One measured figure, and the most that it may be (None where there is no target)."""

    work: str
    against: str
    measured: float
    limit: float | None
    unit: str = "×"
    detail: str = ""

    @property
    def holds(self) -> bool:
        return self.limit is None or self.measured <= self.limit


def markdown_table(rows: Iterable[Row]) -> str:
    lines = ["| Work | Against | Measured | At most | Detail |", "| --- | --- | --- | --- | --- |"]
    for row in rows:
        unit = row.unit if row.unit in ("×", "") else f" {row.unit}"
        measured = f"{row.measured:,.{2 if abs(row.measured) < 20 else 0}f}{unit}"
        limit = "" if row.limit is None else f"{row.limit:,g}{unit}"
        verdict = "" if row.holds else " (missed)"
        lines.append(f"| {row.work} | {row.against} | {measured}{verdict} | {limit} | {row.detail} |")
    return "\n".join(lines)


def median_seconds(*works: Callable[[], object], repeats: int = 7) -> list[float]:
    """The median time of each piece of work. They take turns, so that a slow spell hits them alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, own in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def yardstick_seconds() -> float:
    """The unit for whole commands: Xᵀ(Xw) for a million rows, each with 20 ones among 1,000 columns."""
    random = np.random.default_rng(0)
    columns = random.integers(1_000, size=20_000_000, dtype=np.int32)
    starts = np.arange(0, len(columns) + 1, 20, dtype=np.int32)
    matrix = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(1_000_000, 1_000))
    weights = random.normal(size=1_000)
    return median_seconds(lambda: matrix.T @ (matrix @ weights), repeats=9)[0]


def run_command(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of one whole `corewalk` command, start-up included."""
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, arguments)], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"corewalk {' '.join(map(str, arguments))} failed:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6

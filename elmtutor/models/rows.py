"""Visit the rows of a data set in blocks, so that H never has to exist whole."""

import functools
import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from elmtutor.core.arrays import Vector

BLOCK_ROWS = 4096

Job = TypeVar("Job")
Result = TypeVar("Result")
_cores_taken = threading.Lock()


@dataclass(frozen=True)
class Rows:
    """Inputs, targets and sample weights. None means that every row has weight 1."""

    X: np.ndarray
    y: np.ndarray
    sample_weight: Vector | None = None
    verbose: bool = False

    def __len__(self) -> int:
        return self.X.shape[0]

    @property
    def weight(self) -> Vector:
        return np.ones(len(self)) if self.sample_weight is None else self.sample_weight

    def reduce(
        self, visit: Callable[["Rows"], Result], combine: Callable[[Result, Result], Result]
    ) -> Result:
        """Call `visit` on every block, and combine the results in row order."""
        results = map_blocks(lambda index: visit(self.take(index)), len(self), self.verbose)
        return functools.reduce(combine, results)

    def take(self, index: slice | Vector) -> "Rows":
        """Return some of the rows, in memory."""
        weight = None if self.sample_weight is None else self.sample_weight[index]
        return Rows(self.X[index], self.y[index], weight)

    def sample(self, size: int) -> "Rows":
        """Return at most `size` rows of positive weight, from all over: the same every time."""
        counted = None if self.sample_weight is None else np.flatnonzero(np.asarray(self.weight))
        n_rows = len(self) if counted is None else len(counted)
        if size >= n_rows == len(self):
            return self.take(slice(None))
        chosen = np.sort(np.random.default_rng(0).choice(n_rows, min(size, n_rows), replace=False))
        return self.take(chosen if counted is None else counted[chosen])


def blocks_of(n_rows: int) -> list[slice]:
    """Cut rows into an even number of equal blocks, so that two cores finish together.

    The blocks do not depend on the machine, so neither does the order of the sums.
    """
    n_blocks = 1 if n_rows <= BLOCK_ROWS // 2 else 2 * math.ceil(n_rows / (2 * BLOCK_ROWS))
    return [slice(n_rows * i // n_blocks, n_rows * (i + 1) // n_blocks) for i in range(n_blocks)]


def map_blocks(
    function: Callable[[slice], Result], n_rows: int, verbose: bool = False
) -> Iterator[Result]:
    """Yield `function(block)` for each slice of rows, in order, computed on several threads."""
    blocks = blocks_of(n_rows)
    results = map_threads(function, blocks)
    yield from tqdm(results, None, len(blocks), delay=1, leave=False) if verbose else results


def map_threads(function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Yield `function(job)` for each job, in order, on the cores that BLAS would have had."""
    with _share_cores(len(jobs)) as n_threads, ThreadPoolExecutor(n_threads) as pool:
        yield from pool.map(function, jobs) if n_threads > 1 else map(function, jobs)


@contextmanager
def _share_cores(at_most: int) -> Iterator[int]:
    """Yield how many threads to run, with BLAS held to its share of the cores meanwhile.

    There are no more threads than BLAS has, so OMP_NUM_THREADS and joblib's limits hold. BLAS's
    limit is process-wide, so only one caller at a time gets more than one thread.
    """
    if at_most < 2 or not _cores_taken.acquire(blocking=False):
        yield 1
        return
    try:
        blas, cpus = _machine()
        cores = min([cpus, *(library["num_threads"] for library in blas.info())])
        n_threads = min(cores, at_most)
        with blas.limit(limits=cores // n_threads):
            yield n_threads
    finally:
        _cores_taken.release()


def one_blas_thread() -> AbstractContextManager[int]:
    """Hold BLAS to one thread. NumPy and SciPy each have a pool, and in small steps they clash."""
    return _share_cores(sys.maxsize)


@functools.cache
def _machine() -> tuple[ThreadpoolController, int]:
    """Return the BLAS libraries (none, with Apple's Accelerate), and a container's own CPUs."""
    return ThreadpoolController().select(user_api="blas"), joblib.cpu_count()

"""The Python package beside NumPy and mpi4py, on two ranks. tools/bench runs it.

  python_bench.py node|hosts SYSTEM...

get8          `a[i]` of rank 1's int64 element, by rank 0 alone.
gather        `a[indices]` of 2^20 random indices for each rank, in 32 MiB of int64 for each rank.
scatter_add   `a.accumulate(indices, values)` of the same.
rows          `a[rows]` of 4,096 random rows of the other rank's, which has 2^18 rows of 128 floats.
              Across hosts rank 0 works alone.

`numpy` indexes a private array of the whole size, or calls np.add.at, and `numpy_take` calls take.
In both, one core does all ranks' lists. `mpi4py` calls Win.Get for each element or row, and then
flushes once. A time is that for one element or row of a rank's list.
"""

import os
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import mpi4py
import numpy as np
from numpy.typing import NDArray

import garray

BLOCK = 2**22
LIST = 2**20
ROWS, WIDTH, BATCH = 2**19, 128, 4096
GETS = 1000
TRIALS = 15

setting, *systems = sys.argv[1:]
if systems == ["mpi4py"]:
    mpi4py.rc.thread_level = "serialized"  # Open MPI 4 makes no window over TCP otherwise.
from mpi4py import MPI  # noqa: E402

comm = MPI.COMM_WORLD
rank = comm.rank
os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[rank]})

Values = NDArray[Any]
# Given each rank's list, it returns a result for each list that it has worked on.
Work = Callable[[list[Values]], dict[int, Any]]


def barrier() -> None:
    """In garray if that is in use, so that a waiting rank answers requests."""
    garray.world().sync() if "garray" in systems else comm.Barrier()


def measure(
    workload: str, works: dict[str, Work], draw: Callable[[], list[Values]], model: Values | None
) -> None:
    """Each system gets new lists in each trial, so that none finds another's in the cache."""
    seconds: dict[str, list[float]] = {system: [] for system in works if system in systems}
    for _ in range(TRIALS + 1):
        for system, times in seconds.items():
            lists = draw()
            barrier()
            start = time.perf_counter()
            results = works[system](lists)
            taken = (time.perf_counter() - start) / len(lists[0])
            barrier()
            times.append(comm.allreduce(taken, MPI.MAX))
            if model is not None and not all(
                np.array_equal(result, model[lists[of]]) for of, result in results.items()
            ):
                sys.exit(f"{system} has a wrong result for {workload}")
    for system, times in seconds.items() if rank == 0 else ():
        print(f"{setting},{workload},{system},{median(times[1:]) * 1e9:.3f}", flush=True)


def by_each_rank(call: Callable[[Values], Any]) -> Work:
    return lambda lists: {rank: call(lists[rank])} if rank < len(lists) else {}


def by_one_core(call: Callable[[Values], Any]) -> Work:
    return lambda lists: dict(enumerate(map(call, lists))) if rank == 0 else {}


class Copies:
    """The same values in each system, cut in two along the first axis."""

    def __init__(self, model: Values) -> None:
        self.private = model.copy()
        self.half = len(model) // 2
        own = model[rank * self.half :][: self.half]
        if "garray" in systems:
            by_rows = garray.Distribution(model.shape, grid=(2, 1)[: model.ndim])
            self.array = garray.asarray(model, distribution=by_rows)
        if "mpi4py" in systems:
            self.window = MPI.Win.Allocate(own.nbytes, own[0].nbytes, comm=comm)
            np.asarray(self.window.tomemory()).view(model.dtype)[:] = own.ravel()
            self.window.Lock_all()
        barrier()

    def close(self) -> None:
        if "mpi4py" in systems:
            self.window.Unlock_all()
            self.window.Free()


def measure_elements(random: np.random.Generator) -> None:
    model = np.arange(2 * BLOCK)
    copies = Copies(model)

    def index_each(source: Any) -> Work:
        return by_each_rank(lambda indices: [source[i] for i in indices.tolist()])

    def get_each(indices: Values) -> list[Any]:
        get, flush, value = copies.window.Get, copies.window.Flush, np.empty(1, np.int64)
        buffer, results = [value, MPI.INT64_T], []
        for i in (indices - BLOCK).tolist():
            get(buffer, 1, i)
            flush(1)
            results.append(value[0])
        return results

    array = copies.array if "garray" in systems else None
    gets = {
        "garray": index_each(array),
        "numpy": index_each(copies.private),
        "mpi4py": by_each_rank(get_each),
    }
    measure("get8", gets, lambda: [BLOCK + np.arange(GETS)], model)
    copies.close()
    if array is None:
        return

    def draw() -> list[Values]:
        return list(random.integers(2 * BLOCK, size=(2, LIST)))

    gathers = {
        "garray": by_each_rank(array.__getitem__),
        "numpy": by_one_core(copies.private.__getitem__),
        "numpy_take": by_one_core(copies.private.take),
    }
    measure("gather", gathers, draw, model)
    ones = np.ones(LIST, np.int64)
    scatters = {
        "garray": by_each_rank(lambda indices: array.accumulate(indices, ones)),
        "numpy": by_one_core(lambda indices: np.add.at(copies.private, indices, ones)),
    }
    measure("scatter_add", scatters, draw, None)
    if array.sum() != model.sum() + 2 * LIST * (TRIALS + 1):
        sys.exit("garray has a wrong result for scatter_add")


def measure_rows(random: np.random.Generator) -> None:
    model = random.random((ROWS, WIDTH), np.float32)
    copies = Copies(model)

    def get_each(rows: Values) -> Values:
        get, results = copies.window.Get, np.empty((len(rows), WIDTH), np.float32)
        for result, row in zip(results, (rows % copies.half).tolist(), strict=True):
            get(result, 1 - rank, row)
        copies.window.Flush(1 - rank)
        return results

    def draw() -> list[Values]:
        owners = (1, 0) if setting == "node" else (1,)
        return [owner * copies.half + random.integers(copies.half, size=BATCH) for owner in owners]

    works = {
        "garray": by_each_rank(lambda rows: copies.array[rows]),
        "numpy": by_one_core(copies.private.__getitem__),
        "numpy_take": by_one_core(lambda rows: copies.private.take(rows, 0)),
        "mpi4py": by_each_rank(get_each),
    }
    measure("rows", works, draw, model)
    copies.close()


if __name__ == "__main__":
    generator = np.random.default_rng(1)  # The same on both ranks.
    measure_elements(generator)
    measure_rows(generator)

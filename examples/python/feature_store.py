"""Trains a linear model on a graph whose vertices' features are spread over the ranks.

A step samples the neighbours of some vertices, and averages their rows of features. The next
step's rows travel while this one computes.

    mpirun -n 4 python feature_store.py --scale=18
"""

import argparse
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import garray

Floats = NDArray[np.float32]


@dataclass
class Batch:
    """The sampled neighbours of some vertices, whose rows are on their way."""

    neighbors: garray.NeighborLists
    rows: garray.Request[Any]

    def means(self) -> Floats:
        """Waits for the rows. Every vertex of a Kronecker graph has a neighbour."""
        sums = np.add.reduceat(self.rows.wait(), self.neighbors.starts[:-1])
        return np.asarray(sums / self.neighbors.counts[:, None], np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "--scale", type=int, default=16, help="the graph has up to 2^SCALE vertices"
    )
    parser.add_argument("--width", type=int, default=64, help="features for each vertex")
    parser.add_argument("--batch", type=int, default=512, help="vertices for each rank and step")
    parser.add_argument("--fanout", type=int, default=10, help="neighbours sampled for each")
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args()
    if min(vars(options).values()) < 1:
        parser.error("every option is at least 1")

    team = garray.world()
    random = np.random.default_rng(team.rank)
    graph = garray.Graph.kronecker(options.scale)
    table = graph.neighbor_table()
    shape = (graph.vertex_count, options.width)
    by_rows = garray.Distribution(shape, grid=(team.size, 1))
    features = garray.Array(shape, "float32", distribution=by_rows)
    features.local = random.standard_normal(features.local.shape, np.float32)
    team.sync()

    def prefetch() -> Batch:
        vertices = random.integers(graph.vertex_count, size=options.batch)
        neighbors = table.sample(vertices, options.fanout, random)
        return Batch(neighbors, features.get_async(neighbors.neighbors))

    truth = np.linspace(-1, 1, options.width)  # The labels come from this, and the model learns it.
    weights = np.zeros(options.width)
    start, coming = time.perf_counter(), prefetch()
    for step in range(options.steps):
        batch, coming = coming, prefetch()
        inputs = batch.means()
        errors = inputs @ weights - inputs @ truth
        gradient = inputs.T @ errors / options.batch
        weights -= 0.5 * team.allreduce(gradient) / team.size
        if team.rank == 0 and (step % 20 == 0 or step == options.steps - 1):
            print(f"step {step}: loss {np.mean(errors**2):.3g}")
    if team.rank == 0:
        print(f"{(time.perf_counter() - start) / options.steps * 1e3:.2f} ms a step")


if __name__ == "__main__":
    main()

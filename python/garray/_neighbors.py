"""Any vertex's neighbours, fetched or sampled in batches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from garray import _core, _values


@dataclass(frozen=True, eq=False)
class NeighborLists:
    """Lists of vertex numbers, end to end. `lists[i]` is that of the i-th vertex asked for.

    Attributes:
        starts: Where each list begins in `neighbors`, and then where the last ends.
        neighbors: They ascend within a list.
        weights: Of the same arcs, if the table has weights.
    """

    starts: NDArray[np.int64]
    neighbors: NDArray[np.int64]
    weights: NDArray[np.float64] | None

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, i: int) -> NDArray[np.int64]:
        i = range(len(self))[i]
        return self.neighbors[self.starts[i] : self.starts[i + 1]]

    @property
    def counts(self) -> NDArray[np.int64]:
        """The length of each list."""
        return np.diff(self.starts)


class NeighborTable:
    """A copy of a graph's neighbour lists that any rank reads by itself, by vertex number.

    `Graph.neighbor_table` makes one.
    """

    def __init__(self, core: _core.NeighborTable, has_weights: bool) -> None:
        self._core, self._has_weights = core, has_weights

    def __repr__(self) -> str:
        return f"garray.NeighborTable(weights={self._has_weights})"

    def _lists(self, made: "_core.Lists") -> NeighborLists:
        return NeighborLists(made[0], made[1], made[2] if self._has_weights else None)

    def fetch(self, vertices: ArrayLike) -> NeighborLists:
        """The whole list of each vertex."""
        return self._lists(self._core.fetch(_values.numbers(vertices)))

    def sample(
        self, vertices: ArrayLike, count: int, rng: np.random.Generator | int | None = None
    ) -> NeighborLists:
        """For each vertex, `count` distinct neighbours, drawn evenly, or all if it has no more.

        `rng` is a NumPy generator or a seed.
        """
        seed = int(np.random.default_rng(rng).integers(2**63))
        return self._lists(
            self._core.sample(_values.numbers(vertices), _values.integer(count), seed)
        )

"""Distributed graphs, and their kernels."""

import operator
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from garray import _core, _errors, _values
from garray._array import Array, require_array
from garray._distribution import Distribution
from garray._neighbors import NeighborTable
from garray._team import Team, or_world

Path = str | bytes | os.PathLike[str]
Vertex = int | str
Repeats = Literal["least", "greatest", "sum"]
Placement = Literal["by_id", "scattered"]


def _are_names(vertices: Any) -> bool:
    return len(vertices) > 0 and isinstance(next(iter(vertices)), str)


def _names(vertices: Any) -> tuple[bytes, ...]:
    if not all(isinstance(name, str) for name in vertices):
        raise TypeError(
            "some vertices have names and others do not: use strings for all, or for none"
        )
    return tuple(map(_values.to_bytes, vertices))


def _is_utf8(names: list[bytes]) -> bool:
    try:
        b"\n".join(names).decode()
    except UnicodeDecodeError:
        return False
    return True


def _in_python(message: str) -> str:
    """The reader's messages name the options by garray-graph's flags. This names the arguments."""
    message = message.replace("--unweighted", "weighted=False").replace("--names", "names=True")
    message = message.replace("--undirected", "directed=False")
    flags = r"--(format|header-lines|source-column|target-column|weight-column)\b"
    return re.sub(flags, lambda flag: flag[1].replace("-", "_"), message)


class Graph:
    """A graph whose vertices, each with its arcs, are spread over the ranks of a team.

    A vertex has an *id*, which is yours, and a *number*: its position among the ids, which by
    default ascend. A kernel takes ids, or names if the vertices have those. It is collective, and
    returns an Array with an element for each number. Only `shortest_paths` uses the weights.

    `garray.read_graph`, `garray.load` and the class methods make one.

    Attributes:
        team: The ranks that hold it.
        ids: An Array of the id of each vertex.
    """

    team: Team
    ids: Array

    def __init__(self, team: Team, core: _core.Graph) -> None:
        if not isinstance(core, _core.Graph):
            raise TypeError(
                "make a graph with Graph.from_edges, Graph.from_scipy or garray.read_graph"
            )
        self.team, self._core = team, core
        self.ids = self._property(core.ids())

    @classmethod
    def from_edges(
        cls,
        sources: Any,
        targets: Any = None,
        weights: ArrayLike | None = None,
        *,
        directed: bool = True,
        vertices: Any = (),
        repeats: Repeats = "least",
        placement: Placement = "by_id",
        team: Team | None = None,
        name: str = "",
    ) -> "Graph":
        """Collective. The graph of all the edges that the ranks pass; any rank may pass none.

        Args:
            sources: Ids, which are not negative, or names. Without `targets`, an array of pairs.
            targets: Likewise.
            weights: One for each edge.
            directed: Otherwise an edge is an arc each way.
            vertices: Further ones, which may have no edge.
            repeats: The weight of an arc that is passed several times, by one rank or by several.
            placement: "scattered" suits ids that are sorted by degree.
            team: By default, `garray.world()`.
            name: For messages.
        """
        team = or_world(team)
        with team._together("Graph.from_edges"):
            if targets is None:
                pairs = np.asarray(list(sources) if isinstance(sources, Iterator) else sources)
                if pairs.size > 0 and pairs.shape[1:] != (2,):
                    raise ValueError(
                        f"without targets the edges are pairs, not of shape {pairs.shape}; "
                        "pass any weights as weights="
                    )
                sources, targets = pairs.reshape(-1, 2).T
            named = any(map(_are_names, (sources, targets, vertices)))
            convert: Any = _names if named else _values.numbers
            lists = [convert(each) for each in (sources, targets, vertices)]
            if weights is not None:
                weights = _values.dense(_values.exactly(weights, np.dtype(float)).reshape(-1))
            lengths = [len(each) for each in (lists[0], lists[1], weights) if each is not None]
            if len(set(lengths)) > 1:
                raise ValueError(f"the sources, targets and weights have the lengths {lengths}")
            options = _core.GraphOptions(
                bool(directed),
                _values.choose(_core.Repeats, "repeats", repeats),
                _values.choose(_core.Placement, "placement", placement),
                _values.text(name, "name"),
            )
        build = _core.Graph.of_names if named else _core.Graph.of_ids
        return cls(team, build(team._core, lists[0], lists[1], weights, lists[2], options))

    @classmethod
    def from_scipy(
        cls, matrix: Any, *, weighted: bool = True, team: Team | None = None, **options: Any
    ) -> "Graph":
        """Collective. An arc from i to j for each stored entry of a square sparse matrix.

        The vertices are 0 to n - 1. The ranks may each pass the whole matrix, some of its entries,
        or None. The options are those of `from_edges`; with `repeats="sum"`, an entry counts once
        for each rank that passes it.
        """
        team = or_world(team)
        edges: Any = ((), (), None)
        with team._together("Graph.from_scipy"):
            if matrix is not None:
                if not hasattr(matrix, "tocoo"):
                    raise TypeError(
                        f"expected a SciPy sparse matrix, not a {type(matrix).__name__}"
                    )
                if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
                    raise ValueError(
                        f"a graph's matrix is square, and this has shape {matrix.shape}"
                    )
                entries = matrix.tocoo(copy=True)
                entries.sum_duplicates()
                edges = entries.row, entries.col, entries.data if weighted else None
        count = team.allreduce(0 if matrix is None else matrix.shape[0], "max")
        return cls.from_edges(
            *edges, vertices=np.arange(team.rank, count, team.size), team=team, **options
        )

    @classmethod
    def kronecker(
        cls,
        scale: int,
        *,
        edge_factor: int = 16,
        seed: int = 1,
        directed: bool = False,
        weighted: bool = False,
        team: Team | None = None,
    ) -> "Graph":
        """Collective. A Graph500 graph with ids below 2**scale, the same on any number of ranks."""
        team = or_world(team)
        with team._together("Graph.kronecker"):
            numbers = _values.integer(scale, 32), _values.integer(edge_factor, 32), _seed(seed)
        return cls(
            team, _core.Graph.kronecker(team._core, *numbers, bool(directed), bool(weighted))
        )

    def __repr__(self) -> str:
        name = f"name={self.name!r}, " if self.name else ""
        kind = "directed" if self.directed else "undirected"
        return f"garray.Graph({name}{self.vertex_count} vertices, {self.arc_count} arcs, {kind})"

    def __reduce__(self) -> NoReturn:
        self.team.__reduce__()

    @property
    def name(self) -> str:
        """For messages."""
        return self._core.name

    @property
    def vertex_count(self) -> int:
        """How many vertices it has."""
        return len(self.ids)

    @property
    def arc_count(self) -> int:
        """An undirected edge is two arcs, or one if it is a self-loop."""
        return self._core.arc_count

    @property
    def directed(self) -> bool:
        """Otherwise each edge is an arc both ways."""
        return self._core.directed

    @property
    def weighted(self) -> bool:
        """Otherwise every weight is 1."""
        return self._core.weighted

    @property
    def named(self) -> bool:
        """Whether the vertices have names. An id is then a name's position in sorted order."""
        return self._core.named

    @property
    def distribution(self) -> Distribution:
        """That of an array with an element for each vertex."""
        return self.ids.distribution

    def names(self, ids: ArrayLike) -> Any:
        """The name of an id, or a list of those of several, such as `graph.ids[numbers]`."""
        names = [_values.from_bytes(name) for name in self._core.names(_values.numbers(ids))]
        return names if np.ndim(ids) > 0 else names[0]

    def _ids_of(self, vertices: Any) -> NDArray[np.int64]:
        return (
            self._core.ids_of(_names(vertices))
            if _are_names(vertices)
            else _values.numbers(vertices)
        )

    def find(self, vertices: Any) -> NDArray[np.int64]:
        """Collective. The number of each of this rank's ids or names. Raises KeyError if absent."""
        with self.team._together("Graph.find"):
            ids = self._ids_of([vertices] if np.isscalar(vertices) else vertices)
        numbers = self._core.find(ids)
        with self.team._together("Graph.find"):
            if (numbers < 0).any():
                raise _errors.NotFoundError(
                    f"the graph has no vertex with id {ids[numbers.argmin()]}"
                )
        return numbers[0] if np.isscalar(vertices) else numbers

    def _property(self, core: _core.Array) -> Array:
        return Array._of(self.team, core)

    def _source(self, operation: str, source: Vertex) -> int:
        with self.team._together(operation):
            if np.ndim(source) > 0:
                raise TypeError("the source is one id or name, and not a list")
            return int(self._ids_of([source])[0])

    def degrees(self, incoming: bool = False) -> Array:
        """Collective. How many arcs leave each vertex, or enter it."""
        return self._property(self._core.degrees(bool(incoming)))

    def bfs(self, source: Vertex) -> Array:
        """Collective. The fewest arcs from `source`, or the largest int64 if there is no path."""
        return self.bfs_tree(source)[0]

    def bfs_tree(self, source: Vertex) -> tuple[Array, Array]:
        """Collective. The same, and the number of each vertex's parent, or -1."""
        depths, parents = self._core.bfs(self._source("Graph.bfs", source))
        return self._property(depths), self._property(parents)

    def shortest_paths(self, source: Vertex) -> Array:
        """Collective. The least total weight from `source`, or infinity."""
        return self._property(
            self._core.shortest_paths(self._source("Graph.shortest_paths", source))
        )

    def pagerank(
        self,
        damping: float = 0.85,
        *,
        iterations: int | None = None,
        tolerance: float | None = None,
    ) -> Array:
        """Collective. Scores that add up to 1, ignoring weights.

        It stops after 20 `iterations`; or with a `tolerance`, once the scores' changes add up to no
        more than that, or after 10,000.
        """
        with self.team._together("Graph.pagerank"):
            damping = float(damping)
            iterations = None if iterations is None else _values.integer(iterations)
            tolerance = None if tolerance is None else float(tolerance)
        return self._property(self._core.pagerank(damping, iterations, tolerance))

    def connected_components(self) -> Array:
        """Collective. The smallest id in each vertex's weakly connected component."""
        return self._property(self._core.connected_components())

    def strong_components(self) -> Array:
        """Collective. The smallest id among those that each vertex reaches and is reached by."""
        return self._property(self._core.strong_components())

    def triangles(self) -> Array:
        """Collective. How many triangles each vertex is a corner of, ignoring directions."""
        return self._property(self._core.triangles())

    def clustering(self) -> Array:
        """Collective. The arcs among each vertex's neighbours, over all that there could be."""
        return self._property(self._core.clustering())

    def communities(self, iterations: int = 10) -> Array:
        """Collective. The id that label propagation leaves each vertex with."""
        with self.team._together("Graph.communities"):
            iterations = _values.integer(iterations)
        return self._property(self._core.communities(iterations))

    def core_numbers(self) -> Array:
        """Collective. The largest k for which each vertex is in a subgraph of degrees >= k."""
        return self._property(self._core.core_numbers())

    def betweenness(
        self,
        sources: Vertex | Sequence[Vertex] | None = None,
        *,
        samples: int | None = None,
        seed: int = 1,
    ) -> Array:
        """Collective. The shortest paths from some sources that pass through each vertex.

        The sources are those given, or so many `samples`, or else all vertices, and each
        takes a search. It is not normalised, and in an undirected graph counts a pair twice.
        """
        with self.team._together("Graph.betweenness") as facts:
            if sources is not None and samples is not None:
                raise ValueError("give sources or samples, not both")
            facts.append(sources is None)
            count = self.vertex_count if samples is None else _values.integer(samples)
            given = [sources] if np.isscalar(sources) else sources
            ids, seed = None if given is None else self._ids_of(given).tolist(), _seed(seed)
        return self._property(
            self._core.betweenness(self._core.sample_ids(count, seed) if ids is None else ids)
        )

    def neighbor_table(self, *, incoming: bool = False, weights: bool = False) -> NeighborTable:
        """Collective. A copy of the neighbour lists, from which any rank fetches or samples."""
        return NeighborTable(
            _core.NeighborTable.create(self._core, bool(incoming), bool(weights)), weights
        )

    def subgraph(self, mask: Array) -> "Graph":
        """Collective. The vertices at which `mask`, with the graph's distribution, is true."""
        with self.team._together("Graph.subgraph"):
            if require_array(mask).dtype != bool:
                raise TypeError(f"the mask holds {mask.dtype}, and must hold bool")
        return Graph(self.team, self._core.subgraph(mask._core))

    def reverse(self) -> "Graph":
        """Collective. The graph with every arc turned round."""
        return Graph(self.team, self._core.reverse())

    def symmetrize(self, repeats: Repeats = "least") -> "Graph":
        """Collective. The undirected graph with an edge for every arc."""
        with self.team._together("Graph.symmetrize"):
            choice = _values.choose(_core.Repeats, "repeats", repeats)
        return Graph(self.team, self._core.symmetrize(choice))

    def free(self) -> None:
        """Collective. Frees the memory now, except that of `ids`."""
        self._core.free()


def _seed(seed: int) -> int:
    return operator.index(seed) % 2**64


def read_graph(
    path: Path,
    *,
    directed: bool = True,
    weighted: bool = True,
    names: bool = False,
    format: Literal["edges", "mtx", "metis", "dimacs", "adjlist"] | None = None,
    source_column: str | int = "",
    target_column: str | int = "",
    weight_column: str | int = "",
    header_lines: int | None = None,
    repeats: Repeats = "least",
    placement: Placement = "by_id",
    team: Team | None = None,
    name: str = "",
) -> Graph:
    """Collective. Reads an edge list, a CSV, Matrix Market, METIS or DIMACS file, perhaps gzipped.

    Where it has to guess, rank 0 gets a GraphFileWarning.

    Args:
        path: A file that every rank can open.
        directed: False makes the graph undirected; True leaves that to the file.
        weighted: False ignores the weights, whatever their column holds.
        names: The vertices are text, and not numbers.
        format: By default, what the file's banner or name says.
        source_column: A name in the header row, or a number from 1.
        target_column: Likewise.
        weight_column: Likewise.
        header_lines: How many lines at the top are no edges.
        repeats: The weight of an arc that is listed several times.
        placement: "scattered" suits ids that are sorted by degree.
        team: By default, `garray.world()`.
        name: For messages.
    """
    team = or_world(team)
    with team._together("read_graph"):
        file = os.fsencode(path)
        options = _core.ReadOptions()
        options.directed, options.weighted, options.names = (
            bool(directed),
            bool(weighted),
            bool(names),
        )
        options.format = None if format is None else _values.choose(_core.Format, "format", format)
        options.source_column, options.target_column = str(source_column), str(target_column)
        options.weight_column = str(weight_column)
        options.header_lines = None if header_lines is None else _values.integer(header_lines)
        options.repeats = _values.choose(_core.Repeats, "repeats", repeats)
        options.placement = _values.choose(_core.Placement, "placement", placement)
        options.name = _values.text(name, "name")
    try:
        with _errors.as_file_errors():
            core, guesses = _core.Graph.read(team._core, file, options)
    except ValueError as error:
        raise ValueError(_in_python(str(error))) from None
    graph = Graph(team, core)
    if graph.named and team.allreduce(not _is_utf8(core.names(graph.ids.local))) and team.rank == 0:
        guesses.append(
            file
            + b": some names are not UTF-8, and are kept as escaped bytes; save the file as UTF-8"
        )
    for guess in guesses:
        message = _in_python(guess.decode(errors="backslashreplace"))
        warnings.warn(message, _errors.GraphFileWarning, stacklevel=2)
    return graph

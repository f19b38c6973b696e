"""Distributed sparse matrices."""

import os
import zlib
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from garray import _core, _errors, _values
from garray._array import Array
from garray._distribution import Distribution
from garray._graph import Graph, Path
from garray._team import Team, or_world
from garray._values import ShapeLike


def matrix_options(
    name: str = "",
    row_distribution: Distribution | None = None,
    column_distribution: Distribution | None = None,
) -> _core.MatrixOptions:
    cores = []
    for given in (row_distribution, column_distribution):
        if given is not None and not isinstance(given, Distribution):
            raise TypeError("a distribution must be a garray.Distribution")
        cores.append(None if given is None else given._core)
    return _core.MatrixOptions.of(_values.text(name, "name"), *cores)


def _entry_type(dtype: DTypeLike) -> np.dtype[Any]:
    result = _values.element_type(dtype)
    if not _values.is_number(result):
        raise TypeError(f"a sparse matrix cannot hold {result}: pass a dtype such as float")
    return result


class SparseMatrix:
    """A matrix of which only the entries are stored, with a range of rows on each rank.

    `a @ x` and `x @ a` take an Array of one or two dimensions, and are collective. See also
    `garray.matmul`. The matrix does not change.

    `garray.read_matrix`, `garray.load` and the class methods make one. Those that take `options`
    take a `name` for messages, a `row_distribution` and a `column_distribution`; the default is
    blocks.

    Attributes:
        team: The ranks that hold it.
        dtype: That of the entries.
        row_distribution: That of `a @ x`.
        column_distribution: That for `x`, with which the product copies nothing.
    """

    team: Team
    dtype: np.dtype[Any]
    row_distribution: Distribution
    column_distribution: Distribution

    __array_ufunc__ = None  # So that NumPy leaves `x @ a` to this class.

    def __init__(self, team: Team, core: _core.SparseMatrix | None = None) -> None:
        if not isinstance(core, _core.SparseMatrix):
            raise TypeError(
                "make a matrix with SparseMatrix.from_triples, from_scipy or garray.read_matrix"
            )
        self.team, self._core, self.dtype = team, core, core.dtype
        self.row_distribution = Distribution._of(core.rows)
        self.column_distribution = Distribution._of(core.columns)
        self._transposed = False

    @classmethod
    def from_triples(
        cls,
        rows: ArrayLike,
        columns: ArrayLike,
        values: ArrayLike,
        shape: ShapeLike,
        dtype: DTypeLike | None = None,
        *,
        team: Team | None = None,
        **options: Any,
    ) -> "SparseMatrix":
        """Collective. The matrix of all the entries that the ranks pass; any rank may pass none.

        Repeats are summed, also those from different ranks. One value may stand for all. The
        default dtype is the one that suits the values of all ranks.
        """
        team = or_world(team)
        with team._together("SparseMatrix.from_triples") as facts:
            shape = _values.integers(shape)
            if len(shape) != 2:
                raise ValueError(f"a matrix has two dimensions, and not the shape {shape}")
            row_list, column_list = _values.numbers(rows), _values.numbers(columns)
            given = np.asarray(values)
            chosen = matrix_options(**options)
            facts.append(dtype is None)
        if dtype is None:
            # NumPy takes an empty list for floats, which says nothing of the others' values.
            speaks = given.size > 0 or isinstance(values, np.ndarray)
            types = [
                each for each in team.allgather(given.dtype if speaks else None) if each is not None
            ]
            dtype = np.result_type(*types) if types else float
        with team._together("SparseMatrix.from_triples"):
            entries = _values.exactly(values, _entry_type(dtype))
            entries = np.broadcast_to(entries, row_list.shape) if entries.ndim == 0 else entries
            entries = _values.dense(entries.reshape(-1))
        return cls(
            team,
            _core.SparseMatrix.of_triples(
                team._core, shape, row_list, column_list, entries, chosen
            ),
        )

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        dtype: DTypeLike | None = None,
        *,
        team: Team | None = None,
        **options: Any,
    ) -> "SparseMatrix":
        """Collective. A copy of a SciPy sparse matrix, which all ranks pass, or just one of them.

        The others then pass None. For a sum of the ranks' own matrices, use `from_triples`.
        """
        team = or_world(team)
        facts = None
        with team._together("SparseMatrix.from_scipy"):
            if matrix is not None:
                if not hasattr(matrix, "tocoo"):
                    raise TypeError(
                        f"expected a SciPy sparse matrix, not a {type(matrix).__name__}"
                    )
                if matrix.ndim != 2:
                    raise ValueError(f"a matrix has two dimensions, not shape {matrix.shape}")
                entries = matrix.tocoo()
                lists = entries.row, entries.col, entries.data
                checksum = 0
                for each in lists:
                    checksum = zlib.crc32(_values.dense(each).data, checksum)
                facts = entries.shape, entries.dtype, checksum
        everyone = team.allgather(facts)
        holders = [rank for rank, each in enumerate(everyone) if each is not None]
        distinct = {each for each in everyone if each is not None}
        if len(distinct) != 1:
            raise ValueError(
                "the ranks pass different matrices, or none: to sum their parts, use from_triples"
            )
        shape, given_type, _ = distinct.pop()
        share: Any = [], [], []
        if matrix is not None:
            share = [np.array_split(each, len(holders))[holders.index(team.rank)] for each in lists]
        dtype = given_type if dtype is None else dtype
        return cls.from_triples(share[0], share[1], share[2], shape, dtype, team=team, **options)

    @classmethod
    def from_graph(cls, graph: Graph, dtype: DTypeLike = float) -> "SparseMatrix":
        """Collective. The weight of each arc from vertex number i to number j at (i, j).

        It has the distribution of the graph's properties, and shares its arcs: freeing the graph
        ends it too.
        """
        if not isinstance(graph, Graph):
            raise TypeError(f"expected a garray.Graph, not a {type(graph).__name__}")
        with graph.team._together("SparseMatrix.from_graph"):
            dtype = _entry_type(dtype)
        return cls(graph.team, _core.SparseMatrix.of_graph(graph._core, dtype))

    def __repr__(self) -> str:
        name = f", name={self.name!r}" if self.name else ""
        return f"garray.SparseMatrix({self.shape}, {self.dtype}{name}, {self.nnz} entries)"

    def __reduce__(self) -> NoReturn:
        self.team.__reduce__()

    def __matmul__(self, other: Array) -> Any:
        from garray._products import matmul

        return matmul(self, other)

    def __rmatmul__(self, other: Array) -> Any:
        from garray._products import matmul

        return matmul(other, self)

    @property
    def name(self) -> str:
        """For messages."""
        return self._core.name

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""
        return self.row_distribution.shape[0], self.column_distribution.shape[0]

    @property
    def ndim(self) -> int:
        """Two."""
        return 2

    @property
    def nnz(self) -> int:
        """How many entries all ranks have together."""
        return self._core.entry_count

    @property
    def T(self) -> "SparseMatrix":
        """The transpose, which shares the entries."""
        other = SparseMatrix(self.team, self._core)
        other._transposed = not self._transposed
        other.row_distribution = self.column_distribution
        other.column_distribution = self.row_distribution
        return other

    def local_triples(self) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[Any]]:
        """A copy of the rows, the columns and the values of the entries that this rank holds."""
        rows, columns, values = self._core.local_entries()
        return (columns, rows, values) if self._transposed else (rows, columns, values)

    def _stored(self) -> "SparseMatrix":
        """Collective. The matrix itself, or for a transpose a copy whose own rows are stored."""
        if not self._transposed:
            return self
        with self.team._together("a copy of a transpose"):
            triples = self.local_triples()
        return self.from_triples(*triples, self.shape, self.dtype, team=self.team)

    def free(self) -> None:
        """Collective. Frees the memory now, and not once every rank has dropped the matrix."""
        self._core.free()


def read_matrix(
    path: Path, dtype: DTypeLike = float, *, team: Team | None = None, **options: Any
) -> SparseMatrix:
    """Collective. Reads a Matrix Market coordinate file, which may be gzip, in parallel.

    The entries get `dtype`, whatever the file says: for complex ones pass `dtype=complex`.
    """
    team = or_world(team)
    with team._together("read_matrix"):
        file, dtype, chosen = os.fsencode(path), _entry_type(dtype), matrix_options(**options)
    with _errors.as_file_errors():
        return SparseMatrix(team, _core.SparseMatrix.read(team._core, file, dtype, chosen))

"""Arrays, maps, graphs, sparse matrices and small values in one HDF5 file."""

import ast
import os
from typing import Any, overload

import numpy as np

from garray import _core, _errors, _values
from garray._array import Array
from garray._distribution import Distribution
from garray._graph import Graph, Path
from garray._map import Field, Map
from garray._sparse import SparseMatrix, matrix_options
from garray._team import Team, or_world

# The file knows numbers and bytes. An attribute of this prefix and an item's name says more: that
# a map's strings are `str`, an array's other dtype, or that a number is a flag.
_TYPE_PREFIX = "python_type:"


def _require_hdf5() -> None:
    if not hasattr(_core, "save"):
        raise NotImplementedError(
            "garray was built without HDF5: install that, and then garray again"
        )


def _stored(name: str, value: Any) -> tuple[Any, object]:
    """What the library saves for a value, and its type if the file cannot tell that."""
    if isinstance(value, Array):
        known = _values.is_number(value.dtype) or value.dtype == bool
        return value._core, None if known else np.lib.format.dtype_to_descr(value.dtype)
    if isinstance(value, Map):
        types = value._keys.name, value._values.name
        return value._core, types if "str" in types else None
    if isinstance(value, (Graph, SparseMatrix)):
        return value._core, None
    if isinstance(value, str):
        return _values.to_bytes(value), None
    if isinstance(value, (bool, np.bool_)):
        return np.asarray(value), "bool"
    if (
        isinstance(value, (int, float, np.integer, np.floating))
        and np.asarray(value).dtype.kind != "O"
    ):
        return np.asarray(value, float if isinstance(value, np.floating) else None), None
    raise TypeError(
        f"cannot save {name}, a {type(value).__name__}: a checkpoint holds garray's arrays, maps, "
        "graphs and matrices, text, and numbers of 64 bits; see garray.asarray"
    )


def save(path: Path, /, **items: Array | Map | Graph | SparseMatrix | float | str) -> None:
    """Collective, and a sync. Replaces the file with the `items`, all or nothing.

    They are arrays, maps, graphs and sparse matrices of one team, and numbers or text that all
    ranks agree on.
    """
    _require_hdf5()
    kinds = Array, Map, Graph, SparseMatrix
    teams = (value.team for value in items.values() if isinstance(value, kinds))
    team = or_world(next(teams, None))
    items = {
        name: value._stored() if isinstance(value, SparseMatrix) else value
        for name, value in items.items()
    }
    stored = {}
    with team._together("save"):
        file = os.fsencode(path)
        for name, value in items.items():
            if _values.text(name, "a name").startswith(_TYPE_PREFIX):
                raise ValueError(f"names that begin {_TYPE_PREFIX!r} are reserved")
            stored[name], kind = _stored(name, value)
            if kind is not None:
                stored[_TYPE_PREFIX + name] = repr(kind).encode()
    with _errors.as_file_errors():
        _core.save(team._core, file, stored)


class _Reader:
    def __init__(self, team: Team, file: bytes) -> None:
        with _errors.as_file_errors():
            self.team, self.core = team, _core.Reader.open(team._core, file)
        with team._together("load"):
            self.kinds = {name: kind for kind, name in reversed(self.core.contents())}
        self.names = sorted(name for name in self.kinds if not name.startswith(_TYPE_PREFIX))

    def load(self, name: str, distribution: Distribution | None = None) -> Any:
        kind, note = self.kinds[name], None
        if _TYPE_PREFIX + name in self.kinds:
            note = ast.literal_eval(self.core.attribute(_TYPE_PREFIX + name).decode())
        if kind == "graph":
            return Graph(self.team, self.core.graph(name))
        if kind == "matrix":
            return SparseMatrix(self.team, self.core.matrix(name, matrix_options("", distribution)))
        if kind == "array":
            core = self.core.array(name, None if distribution is None else distribution._core)
            dtype = (
                None if note is None else _values.element_type(np.lib.format.descr_to_dtype(note))
            )
            if dtype is not None and dtype.itemsize != core.dtype.itemsize:
                raise _errors.DataLossError(f"the elements of {name} are not of its dtype, {dtype}")
            return Array._of(self.team, core, dtype)
        if kind == "map":
            table, result = self.core.map(self.team._core, name), Map.__new__(Map)
            keys, values = note or (table.key_type, table.value_type)
            result._adopt(self.team, table, Field(keys, is_key=True), Field(values))
            return result
        value = self.core.attribute(name)
        if isinstance(value, bytes):
            return _values.from_bytes(value)
        return bool(value) if note == "bool" else value.item()


@overload
def load(path: Path, *, team: Team | None = None) -> dict[str, Any]: ...
@overload
def load(
    path: Path, name: str, *, distribution: Distribution | None = None, team: Team | None = None
) -> Any: ...
def load(
    path: Path,
    name: str | None = None,
    *,
    distribution: Distribution | None = None,
    team: Team | None = None,
) -> Any:
    """Collective. A dict of all that a checkpoint holds, or the item of that `name`.

    It loads on any number of ranks, and also takes HDF5 files of other programs. An array comes in
    blocks, or with the given `distribution`, such as that of its graph. So do a matrix's rows.
    """
    _require_hdf5()
    team = or_world(team)
    with team._together("load") as facts:
        file = os.fsencode(path)
        facts.append(name)
        if distribution is not None and (
            name is None or not isinstance(distribution, Distribution)
        ):
            raise TypeError("distribution is a garray.Distribution, for the array of one name")
    reader = _Reader(team, file)
    if name is None:
        return {each: reader.load(each) for each in reader.names}
    if name not in reader.names:
        raise _errors.NotFoundError(f"{os.fsdecode(file)} has no {name!r}, but {reader.names}")
    if distribution is not None and reader.kinds[name] not in ("array", "matrix"):
        raise TypeError(f"{name} is no array, and so takes no distribution")
    return reader.load(name, distribution)

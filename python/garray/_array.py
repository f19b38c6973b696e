"""The distributed array, and its whole-array algorithms."""

import zlib
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from garray import _core, _values
from garray._distribution import Distribution
from garray._team import Team, or_world
from garray._transfers import Transfers
from garray._values import Op, ShapeLike


class Array(Transfers):
    """An array whose elements are spread over the ranks of a team.

    Any rank reads `a[key]` or assigns to it by itself, with NumPy's keys. A read returns a NumPy
    array, which is a copy, or a scalar. A write is done at the owners on return, and the others
    are sure to see it after `team.sync()`.

    `a[i] += 1` is a read and then a write, and so loses updates that other ranks make meanwhile.
    `a.accumulate(i, 1)` is atomic.

    The algorithms, such as `sum` and `sort`, are collective and work on the whole array. So is
    `a @ b`. There is no other arithmetic on whole arrays: compute on `local`.

    Attributes:
        team: The ranks that hold it.
        shape: As in NumPy.
        dtype: As in NumPy.
        distribution: Which rank owns each element.
        ghosts: For each axis, how many ghost cells a block has on either side.
        periodic: For each axis, whether those wrap round.
    """

    __array_ufunc__ = None  # Or NumPy would fetch the whole array to every rank.
    __hash__ = object.__hash__

    def _refuse_operator(self, *others: object) -> NoReturn:
        raise TypeError(
            "a garray.Array has no operators but @: compute on `a.local` or on `a[...]`"
        )

    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __neg__ = _refuse_operator
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _refuse_operator
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse_operator

    def __matmul__(self, other: Any) -> Any:
        from garray._products import matmul

        return matmul(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        from garray._products import matmul

        return matmul(other, self)

    def __bool__(self) -> NoReturn:
        raise ValueError(
            "the truth value of a garray.Array is ambiguous: test `a.size`, or `a.any()`"
        )

    def _begin(self, name: str, op: Op, axis: int | None = None, **unsupported: Any) -> None:
        """Collective. Checks the arguments of an algorithm that needs `op` of the dtype."""
        with self.team._together(f"Array.{name}"):
            if axis is not None and (self.ndim > 1 or axis not in (0, -1)):
                raise NotImplementedError(
                    f"{name} works on the whole array, and not along axis {axis}"
                )
            for argument, value in unsupported.items():
                if value is not None:
                    raise NotImplementedError(f"garray's {name} does not take {argument}")
            _values.check_op(op, np.dtype(np.uint8) if self.dtype == bool else self.dtype)

    def _as(self, dtype: DTypeLike) -> "Array":
        """Collective. The array itself, or a copy in another dtype."""
        return self if self.dtype == np.dtype(dtype) else self.astype(dtype)

    def _ordered(self) -> "Array":
        return self._as(np.uint8 if self.dtype == bool else self.dtype)

    def _sum_type(self, dtype: DTypeLike | None) -> np.dtype[Any]:
        """Collective. As in NumPy, short integers and flags are summed in 64 bits."""
        with self.team._together("the choice of a dtype") as facts:
            result = np.dtype(np.empty(0, self.dtype).sum().dtype if dtype is None else dtype)
            facts.append(result)
        return result

    def astype(self, dtype: DTypeLike) -> "Array":
        """Collective. A copy in another dtype, with the same distribution."""
        result = self._like(dtype)
        self.team.sync()
        with self.team._together("Array.astype"):
            result.local = self.local
        self.team.sync()
        return result

    def copy(self) -> "Array":
        """Collective. A copy with the same distribution."""
        return self.astype(self.dtype)

    def fill(self, value: Any) -> None:
        """Collective. Sets every element."""
        with self.team._together("Array.fill"):
            converted = self._scalar(_values.assigned(value, self.dtype), "replace")
        _core.fill(self._core, converted)

    def scale(self, alpha: complex) -> None:
        """Collective. Multiplies every element by `alpha`."""
        with self.team._together("Array.scale"):
            factor = self._scalar(alpha, "prod")
        _core.scale(self._core, factor)

    def add_scaled(self, alpha: complex, other: "Array") -> None:
        """Collective. Adds `alpha` times `other`, which has the same shape and dtype."""
        with self.team._together("Array.add_scaled"):
            factor, operand = self._scalar(alpha, "prod"), require_array(other)
        _core.axpy(factor, operand._core, self._core)

    def transpose(self, *axes: ShapeLike | None) -> "Array":
        """Collective. A copy with the axes in the given order, or reversed."""
        with self.team._together("Array.transpose"):
            given: Any = axes[0] if len(axes) == 1 else axes or None
            order = range(self.ndim)[::-1] if given is None else _values.integers(given)
            order = tuple(axis + self.ndim if axis < 0 else axis for axis in order)
            if sorted(order) != list(range(self.ndim)):
                raise ValueError(
                    f"the axes {given} are not those of a {self.ndim}-dimensional array"
                )
        result = Array([self.shape[axis] for axis in order], self.dtype, team=self.team)
        _core.permute(self._core, result._core, order)
        return result

    def sum(self, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
        """Collective. The sum of all elements, on every rank."""
        self._begin("sum", "sum", axis, out=out)
        return _core.sum(self._as(self._sum_type(dtype))._core)

    def mean(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None
    ) -> Any:
        """Collective. The mean of all elements."""
        total = self.sum(axis, float if dtype is None and self.dtype.kind in "biu" else dtype, out)
        return total.dtype.type(total / self.size)

    def any(self, axis: int | None = None, out: None = None) -> Any:
        """Collective. Whether some element is true."""
        return self._as(bool).sum(axis, None, out) > 0

    def all(self, axis: int | None = None, out: None = None) -> Any:
        """Collective. Whether every element is true."""
        return self._as(bool).sum(axis, None, out) == self.size

    def _extreme(self, name: str, axis: int | None, out: None) -> tuple[Any, Any]:
        self._begin(name, "min", axis, out=out)
        value, index = (_core.least if "min" in name else _core.greatest)(self._ordered()._core)
        return self.dtype.type(value), np.ravel_multi_index(index, self.shape)

    def min(self, axis: int | None = None, out: None = None) -> Any:
        """Collective. The least element. A NaN wins, as in NumPy."""
        return self._extreme("min", axis, out)[0]

    def max(self, axis: int | None = None, out: None = None) -> Any:
        """Collective. The greatest element."""
        return self._extreme("max", axis, out)[0]

    def argmin(self, axis: int | None = None, out: None = None) -> Any:
        """Collective. The position of the first least element, in row-major order."""
        return self._extreme("argmin", axis, out)[1]

    def argmax(self, axis: int | None = None, out: None = None) -> Any:
        """Collective. The position of the first greatest element."""
        return self._extreme("argmax", axis, out)[1]

    def dot(self, other: "Array") -> Any:
        """Collective. The inner product of two vectors, and otherwise `self @ other`."""
        if self.ndim > 1 or getattr(other, "ndim", 1) > 1:
            return self @ other
        with self.team._together("Array.dot"):
            dtype = np.result_type(self.dtype, require_array(other).dtype)
            _values.check_op("sum", dtype)
        return _core.dot(self._as(dtype)._core, other._as(dtype)._core)

    def _require_vector(self, name: str) -> None:
        if self.ndim != 1:
            raise NotImplementedError(f"garray's {name} takes an array of one dimension")

    def _scan(
        self, name: str, op: Op, axis: int | None, dtype: DTypeLike | None, out: None
    ) -> "Array":
        self._require_vector(name)
        self._begin(name, op, axis, out=out)
        result = self.astype(self._sum_type(dtype))
        _core.scan(result._core, result._core, op)
        return result

    def cumsum(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None
    ) -> "Array":
        """Collective. The running sums of an array of one dimension."""
        return self._scan("cumsum", "sum", axis, dtype, out)

    def cumprod(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None
    ) -> "Array":
        """Collective. The running products of an array of one dimension."""
        return self._scan("cumprod", "prod", axis, dtype, out)

    def sort(self, axis: int | None = -1, kind: None = None, order: None = None) -> None:
        """Collective. Sorts an array of one dimension in place, with NaNs last."""
        self._require_vector("sort")
        self._begin("sort", "min", axis, kind=kind, order=order)
        keys = self._ordered()
        _core.sort(keys._core)
        if keys is not self:
            self.local = keys.local
            self.team.sync()

    def argsort(self, axis: int | None = -1, kind: None = None, order: None = None) -> "Array":
        """Collective. The indices that would sort it. Equal elements come in no set order."""
        self._require_vector("argsort")
        self._begin("argsort", "min", axis, kind=kind, order=order)
        keys = self.astype(np.uint8 if self.dtype == bool else self.dtype)
        indices = self._like(np.int64)
        indices.local = self.local_indices[0]
        _core.sort_by_key(keys._core, indices._core)
        return indices


def require_array(value: object) -> Array:
    if not isinstance(value, Array):
        raise TypeError(
            f"expected a garray.Array, not a {type(value).__name__}; see garray.asarray"
        )
    return value


def asarray(
    values: ArrayLike | Array,
    dtype: DTypeLike | None = None,
    *,
    team: Team | None = None,
    distribution: Distribution | None = None,
) -> Array:
    """Collective. An array of `values`, which are the same on every rank. Each copies a block."""
    if isinstance(values, Array) and team is None and distribution is None:
        return values._as(values.dtype if dtype is None else dtype)
    team = or_world(team)
    with team._together("asarray") as facts:
        source = values if isinstance(values, Array) else np.asarray(values, dtype)
        if isinstance(source, np.ndarray) and _values.is_number(source.dtype):
            # A sample shows the usual mistake, such as random numbers without a seed.
            sample = source.flat[:: source.size // 64 + 1]
            facts.append(f"values with the checksum {zlib.crc32(sample.tobytes()):08x}")
    result = Array(
        source.shape, source.dtype if dtype is None else dtype, team=team, distribution=distribution
    )
    blocks = result.distribution.owned(team.rank)
    result.local = source[blocks[0] if len(blocks) == 1 else result.local_indices]
    team.sync()
    return result

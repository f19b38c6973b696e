"""The part of Array that reads and writes elements by NumPy's keys."""

import math
from collections.abc import Callable, Iterator
from types import EllipsisType
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from garray import _core, _indexing, _request, _values
from garray._indexing import BoxSelection, ListSelection, Selection
from garray._request import Request
from garray._storage import Storage
from garray._values import Op, ShapeLike

# The most that is fetched for an iteration, or made dense for a write, at one time.
_PART_BYTES = 8 << 20

# In place of an `op`, for a plain assignment.
Assign = EllipsisType
ASSIGN: Final = ...

Start = Callable[[_core.Request | None], None]


def _named(op: Op | Assign) -> Op | None:
    return None if isinstance(op, Assign) else op


def _shaped(selection: Selection, buffer: NDArray[Any]) -> Any:
    """What a read returns, once `buffer` has been filled."""
    if isinstance(selection, BoxSelection):
        buffer = _values.dense(selection.flip(buffer)).reshape(selection.shape)
    return buffer[()] if selection.is_scalar else buffer


class Transfers(Storage):
    # `self[key]` takes the way of these two, unless the base class can do without them.

    def _read(self, key: Any) -> Any:
        selection, buffer, start = self._plan_read(key)
        if self.team._one_node:
            start(None)
            return _shaped(selection, buffer)
        # Unlike a blocking call, the wait for a request can be interrupted.
        return Request(start, buffer, lambda: _shaped(selection, buffer)).wait()

    def _write(self, key: Any, values: Any) -> None:
        self._update(_indexing.select(key, self.shape), values, ASSIGN, None)

    def _plan_read(self, key: Any) -> tuple[Selection, NDArray[Any], Start]:
        selection = _indexing.select(key, self.shape)
        is_box = isinstance(selection, BoxSelection)
        buffer = np.empty(selection.extents if is_box else selection.shape, self.dtype)  # type: ignore[union-attr]

        def start(request: _core.Request | None) -> None:
            if isinstance(selection, ListSelection):
                self._core.get_list(selection.indices, selection.rows, buffer, False, request)
            elif buffer.size > 0:
                self._core.get_box(selection.box, buffer, request)

        return selection, buffer, start

    def _converted(self, values: Any, op: Op | Assign) -> NDArray[Any]:
        if isinstance(op, Assign):
            return _values.assigned(values, self.dtype)
        _values.check_op(op, self.dtype)
        return _values.exactly(values, self.dtype)

    def _apart(self, values: NDArray[Any]) -> NDArray[Any]:
        """`values`, or a copy if they may lie in the block, and so change during a write."""
        shared = values.base is not None and np.may_share_memory(values, self.local_with_ghosts)
        return values.copy() if shared else values

    def _update(
        self, selection: Selection, given: Any, op: Op | Assign, request: _core.Request | None
    ) -> NDArray[Any]:
        """Returns the buffer that a `request` borrows."""
        converted = self._apart(self._converted(given, op))
        values = _indexing.broadcast(converted, selection)
        if isinstance(selection, ListSelection):
            indices = self._apart(selection.indices)
            if not isinstance(op, Assign) and converted.size == 1 and not selection.rows:
                self._core.spread_over_list(indices, _values.dense(converted), op, request)
            else:
                self._core.write_list(
                    indices, selection.rows, _values.dense(values), _named(op), False, request
                )
            return values
        values = values.reshape(selection.extents)
        whole = request is not None or selection.flip(values).flags.c_contiguous
        most = values.size if whole else max(_PART_BYTES // self.dtype.itemsize, 1)
        for part, some in selection.parts(values, most) if values.size > 0 else ():
            values = _values.dense(part.flip(some))
            self._core.write_box(part.box, values, _named(op), request)
        return values

    def __iter__(self) -> Iterator[Any]:
        rows = max(_PART_BYTES // max(math.prod(self.shape[1:]) * self.dtype.itemsize, 1), 1)
        for first in range(0, len(self), rows):
            yield from self[first : first + rows]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(
                "a garray.Array becomes a NumPy array only by a copy; `local` is a view"
            )
        return np.asarray(self[...], dtype)

    def accumulate(self, key: Any, values: ArrayLike, op: Op = "sum") -> None:
        """Combines `values` into `self[key]`, each element atomically. Repeated indices all count.

        `op` is "sum", "prod", "min", "max", "and", "or", "xor" or "replace".
        """
        if not self._accumulate_one(key, values, op):
            self._update(_indexing.select(key, self.shape), values, op, None)

    def fetch_op(self, key: Any, values: ArrayLike, op: Op) -> Any:
        """As `accumulate`, and returns each element from just before its update."""
        if (single := self._fetch_op_one(key, values, op)) is not None:
            return single
        selection = _indexing.select_list(key, self.shape, rows_allowed=False)
        operands = self._apart(_indexing.broadcast(self._converted(values, op), selection))
        before = np.empty(selection.shape, self.dtype)
        self._core.fetch_op(self._apart(selection.indices), _values.dense(operands), before, op)
        return _shaped(selection, before)

    def fetch_add(self, key: Any, values: ArrayLike = 1) -> Any:
        """Adds atomically, and returns each element from just before."""
        return self.fetch_op(key, values, "sum")

    def load(self, key: Any) -> Any:
        """`self[key]` with each element read atomically, for a key of integers and slices."""
        selection, buffer, _ = self._plan_read(key)
        if not isinstance(selection, BoxSelection):
            raise IndexError("load takes integers and slices; for a list, use fetch_add(key, 0)")
        if buffer.size > 0:
            self._core.load(selection.box, buffer)
        return _shaped(selection, buffer)

    def _element(self, index: ShapeLike) -> list[int]:
        selection = _indexing.select(index, self.shape)
        if not isinstance(selection, BoxSelection) or not selection.is_scalar:
            raise IndexError(
                f"this call takes one element, so an integer for each of {self.ndim} axes"
            )
        return [axis[0] for axis in selection.axes]

    def _scalar(self, value: Any, op: Op) -> NDArray[Any]:
        """One value for a call that needs `op` of the dtype."""
        converted = self._converted(value, op)
        if converted.ndim > 0:
            raise ValueError(
                f"this call takes one value, and not an array of shape {converted.shape}"
            )
        return _values.dense(converted)

    def compare_exchange(self, index: ShapeLike, expected: int, desired: int) -> Any:
        """Atomically stores `desired` if the integer at `index` is `expected`.

        Returns the integer from before.
        """
        if self.dtype.kind not in "iu":
            raise TypeError(f"compare_exchange needs integers, and the array holds {self.dtype}")
        values = self._scalar(expected, "replace"), self._scalar(desired, "replace")
        return self._core.compare_exchange(self._element(index), *values)

    def wait_until(self, index: ShapeLike, value: float) -> Any:
        """Returns the element once it is at least `value`. Others must update it atomically."""
        return self._core.wait_until(self._element(index), self._scalar(value, "max"))

    def get_async(self, key: Any) -> Request[Any]:
        """Starts to read `self[key]`, which the request's `wait` returns."""
        selection, buffer, start = self._plan_read(key)
        return Request(start, buffer, lambda: _shaped(selection, buffer))

    def put_async(self, key: Any, values: ArrayLike) -> Request[None]:
        """Starts `self[key] = values`, which a flush or a sync completes.

        Until then, or until the request is done, `values` must not change.
        """
        return self._update_async(key, values, ASSIGN)

    def accumulate_async(self, key: Any, values: ArrayLike, op: Op = "sum") -> Request[None]:
        """Starts `accumulate`, on the terms of `put_async`."""
        return self._update_async(key, values, op)

    def _update_async(self, key: Any, values: ArrayLike, op: Op | Assign) -> Request[None]:
        selection = _indexing.select(key, self.shape)
        borrowed: list[NDArray[Any]] = []

        def start(request: _core.Request) -> None:
            borrowed.append(self._update(selection, values, op, request))

        return Request(start, borrowed, lambda: None)

    def flush(self, rank: int | None = None) -> None:
        """Completes this rank's async operations at the owner `rank`, or at all owners."""
        self._core.flush(None if rank is None else _values.integer(rank, 32), False)
        _request.forget_finished()

    def flush_local(self, rank: int | None = None) -> None:
        """Waits only until their reads have arrived, and their values may change."""
        self._core.flush(None if rank is None else _values.integer(rank, 32), True)
        _request.forget_finished()

    def _plan_together(self, key: Any, facts: list[object]) -> ListSelection:
        selection = _indexing.select_list(key, self.shape)
        facts.append("a list of rows" if selection.rows else "a list of elements")
        return selection

    def collective_get(self, key: Any) -> Any:
        """Collective, and a sync. `self[key]`, where each rank has its own key, perhaps empty.

        The owners apply the lists, which is faster for long ones on the rma transport. The keys
        are all lists of whole rows, or none is.
        """
        with self.team._together("Array.collective_get") as facts:
            selection = self._plan_together(key, facts)
            buffer = np.empty(selection.shape, self.dtype)
        self._core.get_list(selection.indices, selection.rows, buffer, True, None)
        return _shaped(selection, buffer)

    def collective_put(self, key: Any, values: ArrayLike) -> None:
        """Collective, and a sync. The same for `self[key] = values`."""
        self._update_together(key, values, ASSIGN)

    def collective_accumulate(self, key: Any, values: ArrayLike, op: Op = "sum") -> None:
        """Collective, and a sync. The same for `accumulate`."""
        self._update_together(key, values, op)

    def _update_together(self, key: Any, given: ArrayLike, op: Op | Assign) -> None:
        with self.team._together("Array.collective_accumulate") as facts:
            selection = self._plan_together(key, facts)
            values = _indexing.broadcast(self._apart(self._converted(given, op)), selection)
            indices, values = self._apart(selection.indices), _values.dense(values)
        self._core.write_list(indices, selection.rows, values, _named(op), True, None)

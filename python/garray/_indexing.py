"""NumPy's keys as the library's boxes and lists."""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from garray import _core, _values
from garray._values import Shape

Indices = NDArray[np.int64]

_VALID_KEYS = (
    "only integers, slices (`:`), ellipsis (`...`), None and integer or boolean arrays are valid "
    "indices"
)


@dataclass
class BoxSelection:
    """What a key of integers and slices selects."""

    axes: list[range]  # For each axis of the array, in the order of the result. They may descend.
    shape: Shape  # Of the result.
    is_scalar: bool

    @property
    def extents(self) -> Shape:
        return tuple(map(len, self.axes))

    @property
    def box(self) -> _core.Box:
        """The selection with every axis ascending. It must not be empty."""
        lo = [min(axis[0], axis[-1]) for axis in self.axes]
        hi = [max(axis[0], axis[-1]) + 1 for axis in self.axes]
        return _core.Box(lo, hi, [abs(axis.step) if len(axis) > 1 else 1 for axis in self.axes])

    def flip(self, values: NDArray[Any]) -> NDArray[Any]:
        """Turns `values`, of the shape `extents`, from the box's order to the key's, or back."""
        if all(axis.step > 0 for axis in self.axes):
            return values
        return values[tuple(slice(None, None, 1 if axis.step > 0 else -1) for axis in self.axes)]

    def parts(
        self, values: NDArray[Any], most: int
    ) -> Iterator[tuple["BoxSelection", NDArray[Any]]]:
        """Cuts itself and `values`, of the shape `extents`, into parts no larger than `most`."""
        if values.size <= most:
            yield self, values
            return
        axis = next(d for d, extent in enumerate(values.shape) if extent > 1)
        middle = values.shape[axis] // 2
        for half in (slice(middle), slice(middle, None)):
            axes = [each[half] if d == axis else each for d, each in enumerate(self.axes)]
            some = values[(slice(None),) * axis + (half,)]
            yield from BoxSelection(axes, some.shape, False).parts(some, most)

    def as_list(self) -> "ListSelection":
        grids = np.meshgrid(*map(_to_array, self.axes), indexing="ij")
        return ListSelection(np.stack(grids, -1).reshape(-1), False, self.shape, self.is_scalar)


@dataclass
class ListSelection:
    """What a key with an array selects."""

    indices: Indices  # The rows, or else the coordinates of each element, end to end.
    rows: bool
    shape: Shape  # Of the result.
    is_scalar: bool = False


Selection = BoxSelection | ListSelection


def _to_array(axis: range) -> Indices:
    return axis.start + (axis.step if len(axis) > 1 else 1) * np.arange(len(axis), dtype=np.int64)


def _out_of_bounds(index: int, axis: int, extent: int) -> IndexError:
    return IndexError(f"index {index} is out of bounds for axis {axis} with size {extent}")


def _wrap(indices: NDArray[Any], axis: int, extent: int) -> Indices:
    """`indices` without negative ones. The library refuses those that are too large."""
    if indices.size == 0:
        return indices.astype(np.int64)
    if indices.dtype == np.uint64 and (most := int(indices.max())) >= extent:
        raise _out_of_bounds(most, axis, extent)
    indices = indices.astype(np.int64, copy=False)
    least = int(indices.min())
    if least < -extent:
        raise _out_of_bounds(least, axis, extent)
    return np.where(indices < 0, indices + extent, indices) if least < 0 else indices


def _classify(item: Any) -> Any:
    """An item of a key as None, ..., a slice, an int, or an array of integers or of flags."""
    if item is None or item is Ellipsis or type(item) in (slice, int):
        return item
    plain = not isinstance(item, (bool, np.bool_, np.ndarray))
    if plain and hasattr(item, "__index__") and np.ndim(item) == 0:
        return operator.index(item)
    array = np.asarray(item)
    if array.dtype == bool and array.ndim == 0:
        raise IndexError("garray does not take True or False as an index")
    if array.size == 0 and not isinstance(item, np.ndarray) and array.dtype.kind == "f":
        return array.astype(np.int64)  # An empty list.
    if array.dtype.kind not in "biu":
        raise IndexError(_VALID_KEYS)
    return int(array) if array.ndim == 0 else array


def _axes_taken(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return int(item.ndim) if isinstance(item, np.ndarray) and item.dtype == bool else 1


def _resolve(items: list[Any], shape: Shape) -> list[Any]:
    """Returns, in order, a range, an int or an array for each axis, and each None and `...`."""
    left = len(shape) - sum(map(_axes_taken, items))
    ellipses = sum(item is Ellipsis for item in items)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if left < 0:
        raise IndexError(
            f"too many indices for array: array is {len(shape)}-dimensional, but "
            f"{len(shape) - left} were indexed"
        )
    entries: list[Any] = []
    axis = 0
    for item in items if ellipses else [*items, Ellipsis]:
        if item is None:
            entries.append(None)
        elif item is Ellipsis:
            entries += [Ellipsis, *map(range, shape[axis : axis + left])]
            axis += left
        elif isinstance(item, slice):
            entries.append(range(shape[axis])[item])
        elif isinstance(item, int):
            if not -shape[axis] <= item < shape[axis]:
                raise _out_of_bounds(item, axis, shape[axis])
            entries.append(item % shape[axis])
        elif item.dtype != bool:
            entries.append(item)
        elif item.shape == shape[axis : axis + item.ndim]:
            entries += item.nonzero()
        else:
            raise IndexError(
                f"a boolean index of shape {item.shape} does not match axis {axis} on of {shape}"
            )
        axis += _axes_taken(item)
    return entries


def _select_elements(entries: list[Any], shape: Shape) -> ListSelection:
    """Follows NumPy's rule: the arrays and integers are broadcast together. Their axes take their
    place in the result if they stand side by side, and otherwise come first."""
    places = [i for i, entry in enumerate(entries) if isinstance(entry, (int, np.ndarray))]
    try:
        common = np.broadcast_shapes(*(np.shape(entries[i]) for i in places))
    except ValueError as error:
        raise IndexError(f"the index arrays cannot be broadcast together: {error}") from None
    plain = [i for i, entry in enumerate(entries) if entry is None or isinstance(entry, range)]
    adjacent = places[-1] - places[0] == len(places) - 1
    before = sum(i < places[0] for i in plain) if adjacent else 0
    extents = [1 if entries[i] is None else len(entries[i]) for i in plain]
    result = (*extents[:before], *common, *extents[before:])

    coordinates = np.empty((*result, len(shape)), np.int64)
    of_axes = (i for i, entry in enumerate(entries) if entry is not None and entry is not Ellipsis)
    for axis, i in enumerate(of_axes):
        if i in plain:
            values, position = _to_array(entries[i]), plain.index(i)
            after = len(plain) - position - 1 + (len(common) if position < before else 0)
        elif math.prod(common) > 0:
            values, after = _wrap(np.asarray(entries[i]), axis, shape[axis]), len(plain) - before
            if (most := int(values.max())) >= shape[axis]:
                raise _out_of_bounds(most, axis, shape[axis])
        else:
            break
        coordinates[..., axis] = values.reshape(values.shape + (1,) * after)
    return ListSelection(coordinates.reshape(-1), False, result)


def select(key: Any, shape: Shape, rows_allowed: bool = True) -> Selection:
    """What `key` selects in an array of that `shape`. It raises as NumPy would."""
    items = [_classify(item) for item in (key if isinstance(key, tuple) else (key,))]
    entries = _resolve(items, shape)
    kept = [entry for entry in entries if entry is not Ellipsis]
    if not any(isinstance(entry, np.ndarray) for entry in kept):
        axes = [range(e, e + 1) if isinstance(e, int) else e for e in kept if e is not None]
        result = tuple(1 if e is None else len(e) for e in kept if not isinstance(e, int))
        return BoxSelection(axes, result, not result and not any(i is Ellipsis for i in items))
    first, *rest = kept
    whole = len(kept) == len(shape) and all(
        isinstance(entry, range) and entry == range(extent)
        for entry, extent in zip(rest, shape[1:], strict=True)
    )
    if whole and isinstance(first, np.ndarray) and (not rest or (rows_allowed and 0 not in shape)):
        indices = _values.dense(_wrap(first, 0, shape[0]).reshape(-1))
        return ListSelection(indices, bool(rest), first.shape + shape[1:])
    return _select_elements(entries, shape)


def select_list(key: Any, shape: Shape, rows_allowed: bool = True) -> ListSelection:
    selection = select(key, shape, rows_allowed)
    return selection.as_list() if isinstance(selection, BoxSelection) else selection


def broadcast(values: NDArray[Any], selection: Selection) -> NDArray[Any]:
    """`values` in the shape of the selection, as NumPy stretches them for an assignment."""
    shape = selection.shape
    if values.shape == shape:
        return values
    if selection.is_scalar:
        raise ValueError("setting an array element with a sequence")
    extra = values.ndim - len(shape)
    spare = extra > 0 and values.shape[:extra] == (1,) * extra
    try:
        return np.broadcast_to(values.reshape(values.shape[extra:]) if spare else values, shape)
    except ValueError:
        raise ValueError(
            f"could not broadcast input array from shape {values.shape} into shape {shape}"
        ) from None

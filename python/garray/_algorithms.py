"""Functions on whole arrays, under NumPy's names. All are collective."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from garray import _core, _values
from garray._array import Array, require_array
from garray._values import ShapeLike


def zeros(shape: ShapeLike, dtype: DTypeLike = float, **options: Any) -> Array:
    """Collective. The same as `Array(shape, dtype, **options)`."""
    return Array(shape, dtype, **options)


def ones(shape: ShapeLike, dtype: DTypeLike = float, **options: Any) -> Array:
    """Collective. An array of ones, with the options of `Array`."""
    return Array(shape, dtype, fill=1, **options)


def full(
    shape: ShapeLike, fill_value: Any, dtype: DTypeLike | None = None, **options: Any
) -> Array:
    """Collective. An array of `fill_value`, with the options of `Array`."""
    dtype = np.asarray(fill_value).dtype if dtype is None else dtype
    return Array(shape, dtype, fill=fill_value, **options)


def zeros_like(array: Array, dtype: DTypeLike | None = None) -> Array:
    """Collective. An array of zeros with the distribution and the ghost cells of `array`."""
    return require_array(array)._like(dtype)


def full_like(array: Array, fill_value: Any, dtype: DTypeLike | None = None) -> Array:
    """Collective. The same, filled with `fill_value`."""
    return require_array(array)._like(dtype, fill_value)


def copyto(destination: Array, source: Array) -> None:
    """Collective. Copies between two arrays of one shape, in any distributions."""
    with require_array(destination).team._together("copyto"):
        if not np.can_cast(require_array(source).dtype, destination.dtype, "same_kind"):
            raise TypeError(f"cannot copy {source.dtype} to {destination.dtype}: use astype")
        if source.shape != destination.shape:
            raise ValueError(f"the shapes differ: {source.shape} and {destination.shape}")
    _core.copy(source._as(destination.dtype)._core, destination._core)


def dot(a: Array, b: Array) -> Any:
    """Collective. The same as `a.dot(b)`."""
    return require_array(a).dot(b)


def norm(array: Array, ord: float | None = None) -> float:
    """Collective. The root of the sum of squares, or a vector's norm 1, 2 or inf, as in NumPy."""
    norms = {None: _core.norm2, 1: _core.norm1, 2: _core.norm2, math.inf: _core.norm_inf}
    with require_array(array).team._together("norm"):
        if ord not in norms or (ord is not None and array.ndim > 1):
            raise NotImplementedError(
                f"garray has no norm {ord} of a {array.ndim}-dimensional array"
            )
        _values.check_op("sum", array.dtype)
    return norms[ord](array._core)

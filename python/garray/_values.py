"""Checks and conversions of what callers pass."""

import operator
from collections.abc import Sequence
from enum import Enum
from typing import Any, Literal, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Op = Literal["sum", "prod", "min", "max", "and", "or", "xor", "replace"]
Shape = tuple[int, ...]
ShapeLike = SupportsIndex | Sequence[SupportsIndex]
E = TypeVar("E", bound=Enum)

# The kinds of dtype that have each operation.
_KINDS_OF_OPS = {
    "sum": "iufc",
    "prod": "iufc",
    "min": "iuf",
    "max": "iuf",
    "and": "iu",
    "or": "iu",
    "xor": "iu",
}
# A number converts to a kind that is no earlier here.
_KIND_ORDER = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def integer(value: SupportsIndex, bits: int = 64) -> int:
    number = operator.index(value)
    if not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise OverflowError(f"{number} does not fit in {bits} bits")
    return number


def integers(values: ShapeLike, repeats: int = 1) -> Shape:
    """A sequence of integers as a tuple, or one integer so many times."""
    if isinstance(values, Sequence) or np.ndim(values) > 0:  # type: ignore[arg-type]
        return tuple(map(integer, values))  # type: ignore[arg-type]
    return (integer(values),) * repeats


def text(value: str, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} is a {type(value).__name__}, and must be a str")
    value.encode()  # It refuses a lone surrogate.
    return value


def choose(choices: type[E], what: str, name: str) -> E:
    if name not in choices.__members__:
        raise ValueError(f"{what} is {name!r}, and must be one of {', '.join(choices.__members__)}")
    return choices[name]


def element_type(dtype: DTypeLike | None) -> np.dtype[Any]:
    """The dtype, if an array can hold it."""
    result = np.dtype(dtype)
    if result.hasobject:
        raise TypeError("garray cannot hold objects, such as None, lists, dicts or sparse matrices")
    if result.itemsize == 0 or result.subdtype is not None:
        raise TypeError(f"garray cannot hold {result}: an element is one value of a fixed size")
    if not result.isnative:
        raise TypeError(f"{result} is in another byte order: use {result.newbyteorder('=')}")
    return result


def is_number(dtype: np.dtype[Any]) -> bool:
    """Whether the library computes with it. It only moves elements of other types."""
    return dtype.kind in "iu" or dtype.char in "fdFD"


def check_op(op: str, dtype: np.dtype[Any]) -> None:
    if op == "replace":
        return
    if op not in _KINDS_OF_OPS:
        raise ValueError(f"op is {op!r}, and must be one of {', '.join(_KINDS_OF_OPS)}, replace")
    if not is_number(dtype) or dtype.kind not in _KINDS_OF_OPS[op]:
        raise TypeError(f"garray has no operation {op!r} on {dtype}")


def assigned(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """`value` converted as an assignment to a NumPy array would. It may be `value` itself."""
    if type(value) is np.ndarray and value.dtype == dtype:
        return value
    if dtype.names is not None and not isinstance(value, np.ndarray):
        return np.array(value, dtype)  # A tuple is one element.
    if not np.isscalar(value) and not isinstance(value, (list, tuple)):
        value = np.asarray(value)
    result = np.empty(np.shape(value), dtype)
    result[...] = value
    return result


def exactly(value: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The same, but it refuses to drop a fraction or an imaginary part, or to wrap round."""
    given = np.asarray(value)
    if given.dtype == dtype or dtype.kind not in _KIND_ORDER or given.size == 0:
        return assigned(value, dtype)
    # NumPy takes some lists of large integers for floats or objects.
    if dtype.kind in "iu" and given.dtype.kind in "fO" and not isinstance(value, np.ndarray):
        given = np.asarray(value, object)
        whole = all(isinstance(each, (int, np.integer)) for each in given.flat)
    else:
        whole = given.dtype.kind in "biu"
    if not whole and _KIND_ORDER.get(given.dtype.kind, 9) > _KIND_ORDER[dtype.kind]:
        given_type = np.asarray(value).dtype
        raise TypeError(f"expected {dtype}, and will not convert {given_type} to it: use astype")
    if dtype.kind in "biu" and not np.can_cast(given.dtype, dtype):
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        for each in (int(given.min()), int(given.max())):
            if not least <= each <= most:
                raise OverflowError(f"{each} is out of bounds for {dtype}")
    return given.astype(dtype)


def dense(values: NDArray[Any]) -> NDArray[Any]:
    """`values`, or a copy, with no gaps and in row-major order."""
    return values if values.flags.c_contiguous and values.flags.aligned else values.copy()


def numbers(values: ArrayLike) -> NDArray[np.int64]:
    """A list of integers as the library takes it."""
    return dense(exactly(values, np.dtype(np.int64)).reshape(-1))


def to_bytes(name: str) -> bytes:
    """The bytes of a name or a key. Those that a file had outside UTF-8 come back as they were."""
    return name.encode(errors="surrogateescape")


def from_bytes(name: bytes) -> str:
    return name.decode(errors="surrogateescape")

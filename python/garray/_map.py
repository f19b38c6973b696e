"""The distributed hash map."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from itertools import chain
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from garray import _core, _values
from garray._team import Team, or_world
from garray._values import Op

Items = NDArray[Any] | tuple[bytes, ...]

_MISSING: Any = object()


class Field:
    """The type of a map's keys or values, and their conversions."""

    def __init__(self, given: Any, *, is_key: bool = False) -> None:
        self._is_key = is_key
        if isinstance(given, str):
            given = {"str": str, "bytes": bytes}.get(given, given)
        self.is_text = given is str or given is bytes
        self.type: Any = given if self.is_text else _values.element_type(given)
        if not self.is_text and self.type != np.dtype(bool) and not _values.is_number(self.type):
            raise TypeError(f"a map holds numbers, bytes or str, and not {self.type}")
        self.name = given.__name__ if self.is_text else self.type.name
        self.stored = bytes if self.is_text else self.type
        is_integer = not self.is_text and self.type.kind in "iu"
        self._integers = (
            range(np.iinfo(self.type).min, np.iinfo(self.type).max + 1) if is_integer else range(0)
        )

    @staticmethod
    def is_list(value: Any) -> bool:
        """A tuple is none, since in a dict it is one key."""
        if isinstance(value, (int, float, str, bytes, np.generic, tuple, bytearray, memoryview)):
            return False
        return np.ndim(value) > 0 if hasattr(value, "__array__") else isinstance(value, Iterable)

    def one(self, value: Any) -> Any:
        if type(value) is int and value in self._integers:
            return self.type.type(value)
        if isinstance(value, tuple):
            raise TypeError(f"expected {self.name}, not a tuple; for several, pass a list")
        if not self.is_text:
            converted = self._numbers(value)
            if converted.ndim > 0:
                raise TypeError(f"expected one {self.name}, not a {type(value).__name__}")
            return _values.dense(converted)
        if not isinstance(value, self.type):
            raise TypeError(f"expected {self.name}, not {type(value).__name__}")
        return _values.to_bytes(value) if self.type is str else bytes(value)

    def many(self, values: Any, count: int | None = None) -> Items:
        """A list. With a `count` it must be that long, or be one value, which then serves all."""
        if count is not None and not self.is_list(values) and not isinstance(values, tuple):
            value = self.one(values)
            return (value,) * count if self.is_text else np.full(count, value)
        values = (
            values if hasattr(values, "__array__") or isinstance(values, list) else list(values)
        )
        items = self._texts(values) if self.is_text else self._numbers(values)
        if isinstance(items, np.ndarray) and items.ndim != 1:
            raise ValueError(
                f"a list of keys or values has one dimension, not the shape {items.shape}"
            )
        if count is not None and len(items) != count:
            raise ValueError(f"there are {count} keys, but {len(items)} values")
        return items if isinstance(items, tuple) else _values.dense(items)

    def _numbers(self, values: Any) -> NDArray[Any]:
        converted = _values.exactly(values, self.type)
        if self._is_key and self.type.kind in "fc":
            given = np.asarray(values)
            if given.dtype.kind in "iuO" and converted.tolist() != given.tolist():
                raise OverflowError(
                    f"an integer is too long for {self.name}, and would be another key"
                )
        return converted

    def _texts(self, values: Any) -> tuple[bytes, ...]:
        texts = values.tolist() if isinstance(values, np.ndarray) else values
        if set(map(type, texts)) == {self.type}:
            with suppress(UnicodeEncodeError):
                return tuple(map(str.encode, texts) if self.type is str else texts)
        return tuple(map(self.one, texts))

    def all_back(self, items: Any) -> Any:
        return list(map(_values.from_bytes, items)) if self.type is str else items

    def back(self, value: Any) -> Any:
        return _values.from_bytes(value) if self.type is str else value


def _pairs(lists: tuple[Any, Any]) -> Iterator[tuple[Any, Any]]:
    keys, values = (each if isinstance(each, list) else each.tolist() for each in lists)
    return zip(keys, values, strict=True)


class Map(MutableMapping[Any, Any]):
    """A dict whose entries are spread over the ranks of a team. It grows by itself.

    Any rank reads, assigns or deletes `m[key]` by itself, atomically. Most calls that take a key
    also take a list or a NumPy array of them, which is many times faster for each. They then return
    a NumPy array, or a list of strings.

    `len(m)`, iteration, `keys`, `values`, `items` and `clear` are collective: all ranks call them.
    `m[key] += 1` loses updates that other ranks make meanwhile, and `accumulate` does not.
    """

    def __init__(
        self,
        key_type: DTypeLike,
        value_type: DTypeLike,
        *,
        team: Team | None = None,
        capacity: int = 1024,
        name: str = "",
    ) -> None:
        """Collective.

        Args:
            key_type: `str`, `bytes`, or a dtype of numbers or flags.
            value_type: Likewise.
            team: By default, `garray.world()`.
            capacity: Room for so many entries at first. On the rma transport across nodes, only
                collective writes make more.
            name: For messages.
        """
        team = or_world(team)
        with team._together("Map") as facts:
            keys, values = Field(key_type, is_key=True), Field(value_type)
            facts += keys.name, values.name
            capacity, name = _values.integer(capacity), _values.text(name, "name")
        core = _core.Map.create(team._core, keys.stored, values.stored, name, capacity)
        self._adopt(team, core, keys, values)

    def _adopt(self, team: Team, core: _core.Map, keys: Field, values: Field) -> None:
        self.team, self._core, self._keys, self._values = team, core, keys, values

    def __repr__(self) -> str:
        name = f", name={self._core.name!r}" if self._core.name else ""
        return (
            f"garray.Map({self._keys.name}, {self._values.name}{name}, on {self.team.size} ranks)"
        )

    def __reduce__(self) -> NoReturn:
        self.team.__reduce__()

    @property
    def key_type(self) -> Any:
        """`str`, `bytes` or a dtype."""
        return self._keys.type

    @property
    def value_type(self) -> Any:
        """`str`, `bytes` or a dtype."""
        return self._values.type

    def _find_many(self, keys: Items, collective: bool) -> tuple[Any, NDArray[np.bool_]]:
        if self._values.is_text:
            texts = self._core.find_strings(keys, collective)
            found = np.array([text is not None for text in texts], bool)
            return [text if text is None else self._values.back(text) for text in texts], found
        values, found = np.zeros(len(keys), self._values.type), np.empty(len(keys), bool)
        self._core.find_numbers(keys, values, found, collective)
        return values, found

    def _or_default(self, keys: Items, values: Any, found: NDArray[np.bool_], default: Any) -> Any:
        if found.all():
            return values
        if default is _MISSING:
            raise KeyError(self._keys.back(keys[int(found.argmin())]))
        if self._values.is_text:
            return [default if value is None else value for value in values]
        # A default that the dtype cannot hold widens it: NaN to floats, and None to objects.
        with suppress(TypeError, OverflowError):
            default = self._values.one(default) if default is not None else None
        return np.where(found, values, np.array([default]))

    def __getitem__(self, key: Any) -> Any:
        return self.get(key, _MISSING)

    def get(self, key: Any, default: Any = None) -> Any:
        """The value of a key, or of each of a list; `default` stands for one that is absent."""
        if Field.is_list(key):
            keys = self._keys.many(key)
            return self._or_default(keys, *self._find_many(keys, False), default)
        value = self._core.find(self._keys.one(key))
        if value is None and default is _MISSING:
            raise KeyError(key)
        return default if value is None else self._values.back(value)

    def __contains__(self, key: object) -> bool:
        if Field.is_list(key):
            raise TypeError("`in` takes one key; for a list, use contains")
        is_whole = isinstance(key, (float, np.floating)) and key.is_integer()
        try:
            converted = self._keys.one(int(key) if is_whole and self._keys._integers else key)  # type: ignore[call-overload]
        except (TypeError, OverflowError):
            return False  # As in a dict, a key of another type is merely absent.
        return self._core.find(converted) is not None

    def contains(self, keys: Any) -> NDArray[np.bool_]:
        """For each of a list of keys, whether it is there."""
        return self._find_many(self._list(keys), False)[1]

    def _list(self, keys: Any) -> Items:
        if np.isscalar(keys):
            raise TypeError("this call takes a list of keys")
        return self._keys.many(keys)

    def _write_many(self, keys: Any, values: Any, op: Op | None) -> NDArray[np.bool_]:
        keys = self._keys.many(keys)
        return self._core.write_each(keys, self._values.many(values, len(keys)), op)

    def __setitem__(self, key: Any, value: Any) -> None:
        if Field.is_list(key):
            self._write_many(key, value, "replace")
        else:
            self._core.assign(self._keys.one(key), self._values.one(value))

    def insert(self, key: Any, value: Any) -> Any:
        """Adds a key, or each of a list, unless it is there. Returns whether it was new."""
        if Field.is_list(key):
            return ~self._write_many(key, value, None)
        return self._core.insert(self._keys.one(key), self._values.one(value))

    def update(self, other: Any = (), /, **more: Any) -> None:
        """Assigns the entries of a mapping or of pairs, as one list."""
        pairs: Iterable[Any] = other.items() if isinstance(other, Mapping) else other
        entries = dict(pairs, **more)
        self[list(entries)] = list(entries.values())

    def setdefault(self, key: Any, default: Any = None) -> Any:
        """Inserts a key, or each of a list, unless it is there. Returns what it then holds."""
        key = list(key) if isinstance(key, Iterator) else key
        self.insert(key, default)
        return self.get(key, default if np.isscalar(default) else _MISSING)

    def discard(self, key: Any) -> Any:
        """Removes a key, or each of a list. Returns whether it was there."""
        if Field.is_list(key):
            return self._core.erase_each(self._keys.many(key))
        return self._core.erase(self._keys.one(key))

    def __delitem__(self, key: Any) -> None:
        key = list(key) if isinstance(key, Iterator) else key
        erased = self.discard(key)
        if not np.all(erased):
            raise KeyError(list(key)[int(erased.argmin())] if Field.is_list(key) else key)

    def pop(self, key: Any, default: Any = _MISSING) -> Any:
        """Reads one key and then removes it. Of ranks that pop it at once, one gets the value."""
        value = self._core.find(self._keys.one(key))
        if value is not None and self.discard(key):
            return self._values.back(value)
        if default is _MISSING:
            raise KeyError(key)
        return default

    def popitem(self) -> NoReturn:
        """Not supported, since no rank knows all the keys."""
        raise NotImplementedError("a garray.Map has no popitem: pop a key from local_items()")

    def _check_op(self, op: Op) -> None:
        if op != "replace":
            _values.check_op(op, np.dtype(self._values.type))

    def accumulate(self, key: Any, value: Any, op: Op = "sum") -> None:
        """Atomically combines `value` into that of a key, or of each of a list.

        An absent key gets `value` itself. `op` is as in `Array.accumulate`.
        """
        self._check_op(op)
        self._write_many(key if Field.is_list(key) else [key], value, op)

    def fetch_add(self, key: Any, value: Any = 1) -> Any:
        """Atomically adds to one key's value, and returns it from before, or 0 if it was absent."""
        self._check_op("sum")
        before = self._core.fetch_op(self._keys.one(key), self._values.one(value), "sum")
        return self._values.type.type(0) if before is None else before

    def compare_exchange(self, key: Any, expected: Any, desired: Any) -> Any:
        """Atomically stores `desired` if one key holds `expected`. Returns what it held."""
        values = self._values.one(expected), self._values.one(desired)
        before = self._core.compare_exchange(self._keys.one(key), *values)
        return None if before is None else self._values.back(before)

    def owner(self, key: Any) -> int:
        """The rank that holds a key, or would."""
        return self._core.owner(self._keys.one(key))

    def collective_get(self, keys: Any, default: Any = None) -> Any:
        """Collective, and a sync. `get`, where each rank has its own list, perhaps empty."""
        with self.team._together("Map.collective_get"):
            items = self._list(keys)
        return self._or_default(items, *self._find_many(items, True), default)

    def collective_put(self, keys: Any, values: Any) -> None:
        """Collective, and a sync. The same for `self[keys] = values`."""
        self.collective_accumulate(keys, values, "replace")

    def collective_accumulate(self, keys: Any, values: Any, op: Op = "sum") -> None:
        """Collective, and a sync. The same for `accumulate`."""
        with self.team._together("Map.collective_accumulate") as facts:
            self._check_op(op)
            facts.append(op)
            items = self._list(keys)
            operands = self._values.many(values, len(items))
        self._core.write_collectively(items, operands, op)

    def local_lists(self) -> tuple[Any, Any]:
        """Collective, and a sync. This rank's keys and values, as arrays or lists of strings."""
        with self.team._together("a pass over a Map"):
            pass
        self.team.sync()
        keys, values = self._core.local_entries()
        self.team.sync()  # No rank writes while another reads its table.
        return self._keys.all_back(keys), self._values.all_back(values)

    def local_items(self) -> list[tuple[Any, Any]]:
        """Collective, and a sync. The entries that this rank holds."""
        return list(_pairs(self.local_lists()))

    def _snapshot(self) -> dict[Any, Any]:
        return dict(chain.from_iterable(map(_pairs, self.team.allgather(self.local_lists()))))

    def __len__(self) -> int:
        with self.team._together("len of a Map"):
            pass
        return self._core.size()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._snapshot())

    def keys(self) -> Any:
        """Collective. A copy of all keys, on every rank."""
        return self._snapshot().keys()

    def values(self) -> Any:
        """Collective. A copy of all values, on every rank."""
        return self._snapshot().values()

    def items(self) -> Any:
        """Collective. A copy of all entries, on every rank. `local_items` has this rank's alone."""
        return self._snapshot().items()

    def clear(self) -> None:
        """Collective. Removes every entry."""
        self.discard(self.local_lists()[0])
        self.team.sync()

    def free(self) -> None:
        """Collective. Frees the memory now."""
        self._core.free()

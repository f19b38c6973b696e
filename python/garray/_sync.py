"""Locks and the task counter."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

from garray import _core, _values
from garray._team import Team, or_world


class _Lock(AbstractContextManager[None]):
    def __init__(
        self, index: int, take: Callable[[int], None], give: Callable[[int], None]
    ) -> None:
        self._index, self._take, self._give = _values.integer(index), take, give

    def __enter__(self) -> None:
        self._take(self._index)

    def __exit__(self, *exception: object) -> None:
        self._give(self._index)


class Locks:
    """Locks that any rank takes, in the order in which they asked.

        with locks[i]:
            balances[i] += amount

    Leaving the block completes this rank's operations, so the next holder sees them.
    """

    def __init__(self, size: int = 1, *, team: Team | None = None, name: str = "") -> None:
        """Collective. Makes `size` locks, which are spread over the ranks."""
        self.team = or_world(team)
        with self.team._together("Locks"):
            self._size, name = _values.integer(size), _values.text(name, "name")
        self._core = _core.Locks.create(self.team._core, self._size, name)

    def __repr__(self) -> str:
        return f"garray.Locks({self._size})"

    def __len__(self) -> int:
        return self._size

    def _checked(self, index: int) -> int:
        if not -self._size <= _values.integer(index) < self._size:
            raise IndexError(f"lock {index} is outside the {self._size} locks")
        return index % self._size

    def __getitem__(self, index: int) -> AbstractContextManager[None]:
        """A lock, to be held by one rank in a `with` block."""
        return _Lock(self._checked(index), self._core.lock, self._core.unlock)

    def shared(self, index: int) -> AbstractContextManager[None]:
        """The same lock, to be held by any number of readers at once."""
        return _Lock(self._checked(index), self._core.lock_shared, self._core.unlock_shared)

    def free(self) -> None:
        """Collective. Frees the memory now."""
        self._core.free()


class TaskCounter:
    """An iterator that hands out the tasks 0 to size - 1, each once, to whichever rank asks next.

    for task in garray.TaskCounter(len(files)):
        process(files[task])
    """

    def __init__(
        self, size: int, *, chunk: int = 1, guided: bool = False, team: Team | None = None
    ) -> None:
        """Collective.

        Args:
            size: How many tasks there are.
            chunk: How many a rank claims at a time.
            guided: Begin with large chunks, and shrink them to `chunk` as the tasks run out.
            team: By default, `garray.world()`.
        """
        self.team = or_world(team)
        with self.team._together("TaskCounter"):
            self._size, chunk = _values.integer(size), _values.integer(chunk)
        self._core = _core.TaskCounter.create(self.team._core, self._size, chunk, bool(guided))
        self._claimed = iter(range(0))
        self._turn = threading.Lock()

    def __repr__(self) -> str:
        return f"garray.TaskCounter({self._size})"

    def __iter__(self) -> "TaskCounter":
        return self

    def __next__(self) -> int:
        with self._turn:
            task = next(self._claimed, None)
            if task is None:
                self._claimed = iter(range(*self._core.claim(self.team._core)))
                return next(self._claimed)
            return task

    def reset(self, size: int) -> None:
        """Collective. Starts again, with `size` tasks."""
        with self.team._together("TaskCounter.reset"):
            size = _values.integer(size)
        self._core.reset(size)
        self._size, self._claimed = size, iter(range(0))

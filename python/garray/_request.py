"""Async transfers, and the buffers that they borrow."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from garray import _core

T = TypeVar("T")

_FEWEST_BEFORE_LOOKING = 64

# Each transfer that may be unfinished, with its buffers. So neither dropping a Request nor
# interrupting its wait frees memory that the library still uses.
_unfinished: dict[_core.Request, object] = {}
_look_at = _FEWEST_BEFORE_LOOKING
_looking = threading.Lock()


def forget_finished() -> None:
    global _look_at
    if not _unfinished or not _looking.acquire(blocking=False):
        return
    try:
        for request in list(_unfinished):
            if request.test():
                _unfinished.pop(request, None)
        _look_at = 2 * len(_unfinished) + _FEWEST_BEFORE_LOOKING
    finally:
        _looking.release()


class Request(Generic[T]):
    """A transfer that has been started. It goes on even if this object is dropped."""

    def __init__(
        self, start: Callable[[_core.Request], None], buffer: object, result: Callable[[], T]
    ) -> None:
        """For the methods of Array: `start` begins a transfer that borrows `buffer`."""
        if len(_unfinished) >= _look_at:
            forget_finished()
        self._core = _core.Request()
        self._result = result
        try:
            start(self._core)
        finally:
            _unfinished[self._core] = buffer

    def __repr__(self) -> str:
        return "garray.Request()"

    def done(self) -> bool:
        """Whether `wait` would return at once."""
        return self._core.test()

    def wait(self) -> T:
        """Waits until a read has arrived, and returns it; or until a write's values are free.

        A write is visible to others only after a flush or a sync.
        """
        self._core.wait()
        _unfinished.pop(self._core, None)
        return self._result()

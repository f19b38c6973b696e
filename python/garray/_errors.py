"""The exceptions for the library's errors."""

import builtins
import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager

from garray import _core


class DataLossError(OSError):
    """A file is damaged."""


class RaceError(RuntimeError):
    """Checked mode has found accesses that race."""


class GraphFileWarning(UserWarning):
    """A graph file was read by a guess, which an option can settle."""


class NotFoundError(KeyError):
    """A KeyError whose message is a sentence, and so is shown without quotes."""

    def __str__(self) -> str:
        return str(self.args[0])


_BY_CODE: dict[str, type[Exception]] = {
    "ABORTED": RaceError,
    "DATA_LOSS": DataLossError,
    "INVALID_ARGUMENT": ValueError,
    "NOT_FOUND": NotFoundError,
    "OUT_OF_RANGE": IndexError,
    "PERMISSION_DENIED": PermissionError,
    "RESOURCE_EXHAUSTED": MemoryError,
    "UNAVAILABLE": OSError,
    "UNIMPLEMENTED": NotImplementedError,
}


def to_text(error: Exception, rank: int) -> str:
    """Describes an exception for the other ranks, which get it back through `from_status`."""
    name = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return f"{name}\0{error} (rank {rank})".encode(errors="backslashreplace").decode()


def from_status(code: str, message: bytes) -> Exception:
    """The exception for a status of the library. The binding calls it."""
    text = message.decode(errors="backslashreplace")
    if code == "UNKNOWN" and "\0" in text:
        name, text = text.split("\0", 1)
        # Those for Unicode take more than a message.
        kind: type[Exception] = ValueError if "Unicode" in name else getattr(builtins, name)
        return kind(text)
    if code in ("CANCELLED", "FAILED_PRECONDITION") and _core.was_interrupted():
        text = f"a wait of this rank was interrupted, so its teams refuse collectives: {text}"
    return _BY_CODE.get(code, RuntimeError)(text)


@contextmanager
def as_file_errors() -> Iterator[None]:
    """For a call in which what is not found is a file."""
    try:
        yield
    except NotFoundError as error:
        raise FileNotFoundError(str(error)) from None


def line_of_program() -> tuple[str, int]:
    """The innermost line outside this package that is being run. The binding calls it."""
    package = os.path.dirname(__file__) + os.sep
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
    return ("?", 0) if frame is None else (frame.f_code.co_filename, frame.f_lineno)

"""Teams of ranks, and their collectives."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from garray import _core, _errors, _process, _request, _values
from garray._values import Op

T = TypeVar("T")
Transport = Literal["served", "rma", "auto"]

_OPTIONS = ("threads", "progress_thread", "check", "stats", "ranks_per_node", "buffer_bytes")


def _team_options(transport: Transport | None, given: dict[str, Any]) -> _core.TeamOptions:
    options = _core.TeamOptions()
    transport = transport or ("auto" if os.environ.get("GARRAY_TRANSPORT") else "served")
    options.transport = _values.choose(_core.Transport, "transport", transport)
    for name, value in given.items():
        if name not in _OPTIONS:
            raise TypeError(
                f"a team has no option {name!r}; it has transport, {', '.join(_OPTIONS)}"
            )
        setattr(options, name, value)
    return options


class Team:
    """A group of ranks that hold arrays together. `garray.world()` is that of all ranks.

    Attributes:
        rank: This process's position in the team, from 0.
        size: How many ranks it has.
    """

    rank: int
    size: int

    def __init__(self, comm: Any, *, transport: Transport | None = None, **options: Any) -> None:
        """Collective. The team of an mpi4py communicator, with the options of `garray.world`."""
        if not hasattr(comm, "py2f"):
            raise TypeError("Team takes an mpi4py communicator; for all ranks, call garray.world()")
        self._open(comm.py2f(), _team_options(transport, options))

    def _open(self, handle: int | None, options: _core.TeamOptions) -> None:
        _process.start(options)
        self._adopt(_core.team_of(handle, options))
        if _core.job_size() > 1:
            _process.watch_failures()

    def _adopt(self, core: _core.Team) -> None:
        self._core = core
        self.rank = core.rank
        self.size = core.size
        self._one_node = len(core.node_ranks) == core.size

    def __repr__(self) -> str:
        return f"garray.Team(rank={self.rank}, size={self.size})"

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "garray's objects belong to their job, and cannot be pickled: use garray.save"
        )

    @property
    def node_ranks(self) -> list[int]:
        """The ranks that share memory with this one, itself included."""
        return self._core.node_ranks

    def sync(self) -> None:
        """Collective. Afterwards, all that any rank wrote before is visible to all."""
        self._core.sync()
        _request.forget_finished()

    def flush(self) -> None:
        """Completes this rank's async operations on all arrays of the team."""
        self._core.flush()
        _request.forget_finished()

    def progress(self) -> None:
        """Serves other nodes' requests. It is needed only if MPI was started without threads."""
        self._core.progress()

    def split(self, color: int, key: int = 0) -> "Team":
        """Collective. The sub-team of the ranks that pass one `color`, in the order of `key`."""
        with self._together("Team.split"):
            color, key = _values.integer(color, 32), _values.integer(key, 32)
        team = Team.__new__(Team)
        team._adopt(self._core.split(color, key))
        return team

    def close(self) -> None:
        """Collective. Frees the team, with its arrays and its sub-teams."""
        self._core.close()

    def allreduce(self, value: ArrayLike, op: Op = "sum") -> Any:
        """Collective. Combines the ranks' numbers, or their NumPy arrays element by element."""
        with self._together("Team.allreduce") as facts:
            values = np.array(value, order="C")
            facts.append(values.shape)
            # As in NumPy, a sum of flags counts them, and other operations leave them flags.
            flags = values.dtype == bool and op != "sum"
            values = values.astype(np.int64) if values.dtype == bool else values
            _values.check_op(op, _values.element_type(values.dtype))
        self._core.allreduce(values, op)
        return (values.astype(bool) if flags else values)[()]

    def allgather(self, value: T) -> list[T]:
        """Collective. Each rank's `value`, which can be pickled, in the order of the ranks."""
        with self._together("Team.allgather"):
            own = pickle.dumps(value)
        joined = memoryview(self._core.allgather(len(own).to_bytes(8, "little") + own))
        values = []
        while joined:
            end = 8 + int.from_bytes(joined[:8], "little")
            values.append(pickle.loads(joined[8:end]))
            joined = joined[end:]
        return values

    def broadcast(self, value: T, root: int = 0) -> T:
        """Collective. The `value` of the rank `root`, which can be pickled."""
        with self._together("Team.broadcast") as facts:
            if not 0 <= _values.integer(root) < self.size:
                raise IndexError(f"root {root} is outside the team of {self.size} ranks")
            facts.append(root)
            own = pickle.dumps(value) if self.rank == root else b""
        result: T = pickle.loads(self._core.allgather(own))
        return result

    @contextmanager
    def _together(self, operation: str) -> Iterator[list[object]]:
        """Collective. If the block raises on one rank, all raise.

        It checks the arguments of a collective, and adds to the list those that must be the same
        on all ranks.
        """
        facts: list[object] = []
        try:
            yield facts
        except Exception as error:
            try:
                self._core.agree(operation, "", _errors.to_text(error, self.rank))
            except Exception:
                raise error from error.__cause__
            raise
        self._core.agree(operation, ", ".join(map(str, facts)), "")


_world: Team | None = None


def world(*, transport: Transport | None = None, **options: Any) -> Team:
    """The team of all ranks of the job. Without a launcher, that is this process alone.

    The first call is collective, and starts MPI unless mpi4py has. Only it takes options.

    Args:
        transport: How calls travel between nodes. The default is GARRAY_TRANSPORT, or "served".
        **options: `threads=True` lets threads make one-sided calls at once, where otherwise they
            take turns. `check=True` looks for races, and `stats=True` reports the traffic.
            `progress_thread`, `ranks_per_node` and `buffer_bytes` are as in C++.
    """
    global _world
    if _world is None:
        team = Team.__new__(Team)
        team._open(None, _team_options(transport, options))
        _world = team
    elif transport or options:
        raise RuntimeError("the world is already in use, and only the first call takes options")
    return _world


def or_world(team: Team | None) -> Team:
    if team is not None and not isinstance(team, Team):
        raise TypeError(f"team is a {type(team).__name__}: pass a garray.Team, such as Team(comm)")
    return team or world()

"""Starts MPI at the first use, and sees to it that one rank's failure ends the job."""

import atexit
import builtins
import inspect
import os
import sys
import threading
from types import TracebackType
from typing import Any, NoReturn

from garray import _core

# One of these is set in a process that mpirun, mpiexec or srun has started.
_LAUNCHER_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID")

_started_mpi: bool | None = None
_watches_failures = False


def start(options: _core.TeamOptions) -> None:
    """Starts MPI, unless it runs."""
    global _started_mpi
    if _started_mpi is not None:
        return
    # By itself, Open MPI 4 would start a daemon for processes that garray never spawns.
    setting = "OMPI_MCA_ess_singleton_isolated"
    alone = not any(name in os.environ for name in (*_LAUNCHER_VARIABLES, setting))
    if alone:
        os.environ[setting] = "1"
    try:
        _started_mpi = _core.start(options)
    finally:
        if alone:
            del os.environ[setting]
    _core.watch_signals(threading.main_thread().ident or 0)
    atexit.register(_core.stop_other_threads)


class _ReportedExit(SystemExit):
    """Tells the binding its status once the interpreter exits with it."""

    @property
    def code(self) -> Any:
        status = self.args[0] if self.args else None
        frame = inspect.currentframe()
        # Only the exiting interpreter asks from outside all Python code.
        if status not in (None, 0) and frame is not None and frame.f_back is None:
            _core.note_failure(status % 256 or 1 if isinstance(status, int) else 1)
        return status

    @code.setter
    def code(self, status: Any) -> None:
        self.args = (status,)


def _exit(status: Any = None, /) -> NoReturn:
    raise _ReportedExit() if status is None else _ReportedExit(status)


def _note_if_uncaught() -> None:
    """Python keeps the last exception that it has printed; so do tools that catch one."""
    at = getattr(sys, "last_traceback", None)
    if at is not None and at.tb_frame.f_back is None:
        sys.stderr.flush()
        _core.note_failure(130 if isinstance(sys.last_value, KeyboardInterrupt) else 1)


def watch_failures() -> None:
    """From now on, this rank's failure ends the job, and does not wait for the others."""
    global _watches_failures
    if _watches_failures or sys.flags.inspect or hasattr(sys, "ps1"):
        return
    _watches_failures = True
    print_traceback = sys.excepthook

    def end_job(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        print_traceback(kind, error, at)
        _note_if_uncaught()

    # The hook runs before Python waits for other threads, but the program may replace it.
    sys.excepthook = end_job
    atexit.register(_note_if_uncaught)
    # If garray has started MPI, it ends MPI as the process exits, and knows the status by then.
    # mpi4py ends it earlier.
    if not _started_mpi:
        sys.exit = _exit
        vars(builtins).update(exit=_exit, quit=_exit)

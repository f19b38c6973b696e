"""The part of Array that holds its memory, and describes it."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from garray import _core, _values
from garray._distribution import Distribution
from garray._team import Team, or_world
from garray._values import Shape, ShapeLike

S = TypeVar("S", bound="Storage")


class Storage(_core.Indexed):
    team: Team
    dtype: np.dtype[Any]
    shape: Shape
    distribution: Distribution
    ghosts: Shape
    periodic: tuple[bool, ...]
    _halo: _core.Halo | None

    def __init__(
        self,
        shape: ShapeLike,
        dtype: DTypeLike = float,
        *,
        team: Team | None = None,
        distribution: Distribution | None = None,
        fill: Any = None,
        ghosts: ShapeLike = 0,
        periodic: bool | Sequence[bool] = False,
        name: str = "",
    ) -> None:
        """Collective. Makes an array of 1 to 7 dimensions.

        Args:
            shape: As in NumPy.
            dtype: Any of a fixed size. Arithmetic needs an integer, float32, float64 or complex.
            team: By default, `garray.world()`.
            distribution: By default, one block for each rank.
            fill: The first value of every element; by default zero.
            ghosts: How many ghost cells a block has on either side, for all axes or for each.
            periodic: Whether ghost cells wrap round, likewise.
            name: For messages.
        """
        team = or_world(team)
        with team._together("Array") as facts:
            shape, dtype = _values.integers(shape), _values.element_type(dtype)
            facts.append(dtype)
            if distribution is None:
                distribution = Distribution(shape, team=team)
            elif not isinstance(distribution, Distribution):
                raise TypeError("distribution must be a garray.Distribution")
            elif distribution.shape != shape:
                raise ValueError(
                    f"the shape is {shape}, but the distribution's is {distribution.shape}"
                )
            first = None if fill is None else _values.dense(_values.assigned(fill, dtype))
            if first is not None and first.ndim > 0:
                raise ValueError("fill must be one value")
            ghosts = _values.integers(ghosts, len(shape))
            wraps = [bool(each) for each in np.broadcast_to(periodic, len(shape))]
            _values.text(name, "name")
        core = _core.Array.create(team._core, dtype, distribution._core, name, first, ghosts, wraps)
        self._adopt(team, core, dtype)
        self.ghosts, self.periodic = ghosts, tuple(wraps)
        if any(ghosts):
            self._halo = _core.Halo.create(core)

    @classmethod
    def _of(cls: type[S], team: Team, core: _core.Array, dtype: np.dtype[Any] | None = None) -> S:
        """For an array that the library has made, which has no ghost cells."""
        array = cls.__new__(cls)
        array._adopt(team, core, core.dtype if dtype is None else dtype)
        return array

    def _adopt(self, team: Team, core: _core.Array, dtype: np.dtype[Any]) -> None:
        _core.Indexed.__init__(self, core)
        self._core = core
        self._halo = None
        self.team = team
        self.dtype = dtype
        self.distribution = Distribution._of(core.distribution)
        self.shape = self.distribution.shape
        self.ghosts = (0,) * self.ndim
        self.periodic = (False,) * self.ndim

    def _like(self: S, dtype: DTypeLike | None = None, fill: Any = None) -> S:
        """Collective. A new array that is laid out as this one."""
        return type(self)(
            self.shape,
            self.dtype if dtype is None else dtype,
            team=self.team,
            distribution=self.distribution,
            fill=fill,
            ghosts=self.ghosts,
            periodic=self.periodic,
        )

    def __repr__(self) -> str:
        name = f", name={self.name!r}" if self.name else ""
        ghosts = f", ghosts={self.ghosts}" if any(self.ghosts) else ""
        layout = self.distribution._core.describe()
        return f"garray.Array({self.shape}, {self.dtype}{name}{ghosts}, distribution: {layout})"

    def __reduce__(self) -> NoReturn:
        self.team.__reduce__()

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def name(self) -> str:
        """For messages."""
        return self._core.name

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes of all ranks' elements."""
        return self.size * self.dtype.itemsize

    @property
    def local(self) -> NDArray[Any]:
        """This rank's block as a NumPy array, with no copy; `from_dlpack` takes it too.

        Others see what is stored here after a sync. It stays valid after the array is freed.
        """
        block = self.local_with_ghosts
        if not any(self.ghosts) or block.size == 0:
            return block
        return block[tuple(slice(cells, -cells or None) for cells in self.ghosts)]

    @local.setter
    def local(self, values: Any) -> None:
        self.local[...] = values

    @property
    def local_with_ghosts(self) -> NDArray[Any]:
        """The same with the ghost cells round it. An empty block has none."""
        return self._core.local(self.dtype)

    @property
    def local_indices(self) -> tuple[NDArray[np.int64], ...]:
        """For each axis, the global indices of `local`, shaped to broadcast as by `np.ix_`."""
        return tuple(np.ix_(*map(self._core.global_indices, range(self.ndim))))

    def update_ghosts(self) -> None:
        """Copies each rank's elements into its neighbours' ghost cells.

        All ranks call it, but each waits only for its neighbours. One-sided writes need a sync
        first.
        """
        self.start_ghost_update()
        self.wait_for_ghosts()

    def start_ghost_update(self) -> None:
        """The first half of `update_ghosts`, after which this rank may change its elements."""
        self._ghost_cells().start()

    def wait_for_ghosts(self) -> None:
        """The second half of `update_ghosts`, which changes this rank's ghost cells."""
        self._ghost_cells().wait()

    def _ghost_cells(self) -> _core.Halo:
        if self._halo is None:
            raise ValueError("the array has no ghost cells: create it with ghosts=")
        return self._halo

    def free(self) -> None:
        """Collective. Frees the memory now, and not once every rank has dropped the array.

        A view from `local` keeps its node's part until it is dropped too.
        """
        self._core.free()

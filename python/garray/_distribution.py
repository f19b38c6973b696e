"""Which rank owns each element of an array."""

from collections.abc import Sequence

from garray import _core, _values
from garray._team import Team, or_world
from garray._values import Shape, ShapeLike


class Distribution:
    """Which rank owns each element of an array. The ranks form a row-major grid.

    It is a plain value, and making one is not collective.
    """

    def __init__(
        self,
        shape: ShapeLike,
        *,
        grid: ShapeLike | None = None,
        block: ShapeLike | None = None,
        team: Team | None = None,
    ) -> None:
        """One block for each rank, or with `block`, blocks of that shape dealt round the grid.

        Args:
            shape: The array's.
            grid: How many ranks lie along each axis: (team.size, 1) gives each rank whole rows. By
                default it suits the shape.
            block: For a block-cyclic distribution.
            team: Whose ranks a default grid has.
        """
        shape = _values.integers(shape)
        layouts = _core.Distribution
        if block is not None:
            block = _values.integers(block, len(shape))
        if grid is not None and block is not None:
            self._core = layouts.cyclic_on_grid(shape, block, _values.integers(grid))
        elif grid is not None:
            self._core = layouts.block_on_grid(shape, _values.integers(grid))
        elif block is not None:
            self._core = layouts.cyclic(shape, block, or_world(team).size)
        else:
            self._core = layouts.block(shape, or_world(team).size)

    @classmethod
    def irregular(cls, *boundaries: Sequence[int]) -> "Distribution":
        """One block for each rank, cut along each axis at its list of `boundaries`.

        A list runs from 0 to the extent: [0, 4, 4, 10] gives three ranks 4, 0 and 6 elements.
        """
        return cls._of(
            _core.Distribution.irregular([_values.integers(cuts) for cuts in boundaries])
        )

    @classmethod
    def _of(cls, core: _core.Distribution) -> "Distribution":
        distribution = cls.__new__(cls)
        distribution._core = core
        return distribution

    def __repr__(self) -> str:
        return f"garray.Distribution({self._core.describe()})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and self._core.equals(other._core)

    def __hash__(self) -> int:
        return hash((self.shape, self.grid))

    @property
    def shape(self) -> Shape:
        """The array's."""
        return self._core.shape

    @property
    def grid(self) -> Shape:
        """How many ranks lie along each axis."""
        return self._core.grid

    def owner(self, index: ShapeLike) -> int:
        """The rank that owns an element. A negative index counts from the end."""
        index = _values.integers(index)
        if len(index) == len(self.shape):
            index = tuple(
                i + n if -n <= i < 0 else i for i, n in zip(index, self.shape, strict=True)
            )
        return self._core.owner(index)

    def owned(self, rank: int) -> list[tuple[slice, ...]]:
        """The keys of a rank's blocks: none if it owns nothing, and several only if cyclic."""
        return [tuple(map(slice, box.lo, box.hi)) for box in self._core.owned(rank)]

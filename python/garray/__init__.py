"""A NumPy array, a dict and a graph that span an MPI job.

    import garray

    team = garray.world()
    counts = garray.Array(1000, "int64")
    counts.accumulate([3, 3, 500], 1)
    team.sync()
    print(counts[3])  # Twice the number of ranks.

Run it with `mpirun -n 4 python script.py`. A call that says "collective" is made by every rank of
the team, in the same order. The others are one-sided: a rank makes them by itself.
"""

from importlib.metadata import version

from garray._algorithms import copyto, dot, full, full_like, norm, ones, zeros, zeros_like
from garray._array import Array, asarray
from garray._checkpoint import load, save
from garray._distribution import Distribution
from garray._errors import DataLossError, GraphFileWarning, RaceError
from garray._graph import Graph, read_graph
from garray._map import Map
from garray._neighbors import NeighborLists, NeighborTable
from garray._products import matmul
from garray._request import Request
from garray._sparse import SparseMatrix, read_matrix
from garray._sync import Locks, TaskCounter
from garray._team import Team, world

__version__ = version("garray")
__all__ = [
    "Array",
    "DataLossError",
    "Distribution",
    "Graph",
    "GraphFileWarning",
    "Locks",
    "Map",
    "NeighborLists",
    "NeighborTable",
    "RaceError",
    "Request",
    "SparseMatrix",
    "TaskCounter",
    "Team",
    "asarray",
    "copyto",
    "dot",
    "full",
    "full_like",
    "load",
    "matmul",
    "norm",
    "ones",
    "read_graph",
    "read_matrix",
    "save",
    "world",
    "zeros",
    "zeros_like",
]

for _name in __all__:
    globals()[_name].__module__ = __name__

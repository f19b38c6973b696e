"""Graphs, against SciPy's answers and dense products."""

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse import csgraph

import garray


@pytest.fixture(scope="module")
def matrix():
    random = np.random.default_rng(3)
    dense = random.integers(1, 9, (40, 40)) * (random.random((40, 40)) < 0.06)
    np.fill_diagonal(dense, 0)
    dense[39] = dense[:, 39] = 0
    return scipy.sparse.csr_matrix(dense)


@pytest.fixture(scope="module")
def graph(matrix):
    return garray.Graph.from_scipy(matrix)


def smallest_of_each(labels):
    return [list(labels).index(label) for label in labels]


def test_finds_paths_and_components(graph, matrix):
    assert (graph.vertex_count, graph.arc_count) == (40, matrix.nnz)
    assert np.array_equal(graph.shortest_paths(1), csgraph.dijkstra(matrix, indices=1))
    depths = graph.bfs(1)[...]
    hops = csgraph.dijkstra(matrix, indices=1, unweighted=True)
    assert np.array_equal(np.where(depths > 40, np.inf, depths), hops)
    for kernel, kind in ((graph.connected_components, "weak"), (graph.strong_components, "strong")):
        assert list(kernel()) == smallest_of_each(
            csgraph.connected_components(matrix, connection=kind)[1]
        )


def test_ranks_pages(graph, matrix):
    arcs = matrix.toarray() > 0
    degrees = arcs.sum(1, keepdims=True)
    step = np.where(degrees > 0, arcs / np.maximum(degrees, 1), 1 / 40)
    expected = np.linalg.solve(np.eye(40) - 0.85 * step.T, np.full(40, 0.15 / 40))
    assert np.allclose(graph.pagerank(tolerance=1e-12), expected)
    assert np.array_equal(graph.degrees(), degrees.ravel())
    assert np.array_equal(graph.reverse().degrees(), graph.degrees(incoming=True))


def test_has_the_other_kernels(team):
    # A triangle with a tail, from one rank alone.
    edges = np.array([[10, 20], [20, 30], [30, 10], [30, 40]] if team.rank == 0 else [])
    graph = garray.Graph.from_edges(edges, directed=False)
    assert list(graph.ids) == [10, 20, 30, 40]
    assert list(graph.triangles()) == [1, 1, 1, 0]
    assert list(graph.clustering()) == pytest.approx([1, 1, 1 / 3, 0])
    assert list(graph.core_numbers()) == [2, 2, 2, 1]
    assert list(graph.betweenness()) == [0, 0, 4, 0]
    assert list(graph.betweenness(40)) == [0, 0, 2, 0]
    assert list(graph.communities(1)) == [20, 10, 10, 30]
    assert list(graph.find([40, 10])) == [3, 0]
    mask = garray.zeros_like(graph.ids, bool)
    mask.local = graph.ids.local > 10
    assert graph.subgraph(mask).arc_count == 4
    with pytest.raises(KeyError, match="15"):
        graph.bfs(15)
    with pytest.raises(TypeError, match="not a list"):
        graph.shortest_paths([10, 20])


def test_samples_neighbors(graph, matrix):
    table = graph.neighbor_table(weights=True)
    whole, some = table.fetch(np.arange(40)), table.sample(np.arange(40), 2, rng=5)
    assert np.array_equal(whole.neighbors, matrix.indices)
    assert np.array_equal(whole.weights, matrix.data)
    assert np.array_equal(some.counts, np.minimum(whole.counts, 2))
    assert all(set(some[i]) <= set(whole[i]) for i in range(40))
    with pytest.raises(IndexError):
        table.fetch([40])


def test_reads_files(team, folder):
    path = folder / "people é.csv"
    if team.rank == 0:
        path.write_bytes('\ufeffsource,target\r\n"Lee, Ann",Zoë\r\nZoë,Bob\r\n'.encode())
    team.sync()
    graph = garray.read_graph(path, names=True)
    depths = dict(zip(graph.names(graph.ids[...]), graph.bfs("Lee, Ann"), strict=True))
    assert depths == {"Lee, Ann": 0, "Zoë": 1, "Bob": 2}
    with pytest.raises(ValueError, match="names=True"):
        garray.read_graph(path)
    with pytest.raises(FileNotFoundError):
        garray.read_graph(folder / "absent.csv")


def test_builds_from_names_and_refuses_bad_edges(team):
    graph = garray.Graph.from_edges(["b"], ["a"], [2.0], repeats="sum")
    assert list(graph.shortest_paths("b")) == [2 * team.size, 0]
    for edges, error in [
        (([1], [2, 3]), ValueError),
        (([1.5], [2]), TypeError),
        (([-1], [2]), ValueError),
    ]:
        with pytest.raises(error):
            garray.Graph.from_edges(*(edges if team.rank == 0 else ([], [])))


def test_warns_of_names_in_another_encoding(team, folder, recwarn):
    if team.rank == 0:
        (folder / "excel.csv").write_bytes("from,to\r\nAnn,Zoë\r\n".encode("cp1252"))
    team.sync()
    garray.read_graph(folder / "excel.csv", names=True)
    assert ["not UTF-8" in str(each.message) for each in recwarn] == [True] * (team.rank == 0)

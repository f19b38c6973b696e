"""Products against NumPy, and sparse matrices against SciPy."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose

import garray

PUBLIC_MATRICES = sorted((Path(__file__).parents[4] / "shared/graphs").glob("*.mtx"))


def numbers(shape, dtype=float, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=shape) + 1j * random.normal(size=shape)
    return (values if np.dtype(dtype).kind == "c" else 9 * values.real).astype(dtype)


def assert_same(array, wanted):
    assert (array.shape, array.dtype) == (wanted.shape, wanted.dtype)
    assert_allclose(
        array[...], wanted, rtol=1e-4 if wanted.dtype.char in "fF" else 1e-11, atol=1e-12
    )
    array.team.sync()


@pytest.mark.parametrize(
    ("left", "right"), [((7, 5), (5, 6)), ((7, 5), (5,)), ((5,), (5, 6)), ((3, 0), (0, 2))]
)
@pytest.mark.parametrize("types", [("f4", "f4"), ("f8", "c16"), ("i4", "f8")])
def test_dense_products_are_numpys(left, right, types):
    a, b = numbers(left, types[0]), numbers(right, types[1], seed=1)
    assert_same(garray.asarray(a) @ garray.asarray(b), a @ b)


def test_a_dense_product_takes_factors_and_ops():
    a, b, c = (numbers(shape, complex, seed) for seed, shape in enumerate([(4, 3), (5, 4), (3, 5)]))
    out = garray.asarray(c, distribution=garray.Distribution(c.shape, block=2))
    left, right = garray.asarray(a), garray.asarray(b)
    assert garray.matmul(left, right, out, alpha=2, beta=1j, op_a="C", op_b="T") is out
    assert_same(out, 2 * a.conj().T @ b.T + 1j * c)
    assert_same(garray.dot(right, left), b @ a)
    vector = garray.asarray(a[:, 0])
    assert vector @ vector == pytest.approx(a[:, 0] @ a[:, 0])


def test_mistakes_raise_on_every_rank(team):
    a, whole = garray.ones((3, 4)), garray.ones((4, 4), int)
    square = garray.ones((4, 4))
    matrix = garray.SparseMatrix.from_triples([], [], [], (3, 4), "f4")
    for error, text, call in [
        (ValueError, r"\(3, 4\) times \(3, 4\)", lambda: a @ a),
        (ValueError, "do not match", lambda: matrix @ garray.ones(3, "f4")),
        (TypeError, "not int64: use astype", lambda: whole @ whole),
        (TypeError, "garray.asarray", lambda: a @ (np.ones(4) if team.rank == 0 else square)),
        (TypeError, "garray.asarray", lambda: np.ones(3) @ a),
        (TypeError, "garray.asarray", lambda: np.ones(3) @ matrix),
        (TypeError, "would be float64", lambda: matrix @ square),
        (NotImplementedError, "two sparse", lambda: matrix @ matrix.T),
        (ValueError, "overlaps", lambda: garray.matmul(square, square, square)),
        (ValueError, "beta goes with out", lambda: garray.matmul(a, square, beta=1)),
        (ValueError, "out is", lambda: garray.matmul(a, square, square)),
        (IndexError, "outside", lambda: garray.SparseMatrix.from_triples([3], [0], [1], (3, 4))),
        (
            TypeError,
            "hold bool",
            lambda: garray.SparseMatrix.from_triples([0], [0], [True], (3, 4)),
        ),
        (TypeError, "make a matrix with", lambda: garray.SparseMatrix((3, 3))),
        (FileNotFoundError, "missing", lambda: garray.read_matrix("missing.mtx")),
    ]:
        # A rank that had no mistake of its own hears of another's.
        with pytest.raises(Exception, match=text) as raised:
            call()
        assert isinstance(raised.value, error) or team.rank > 0


def assert_multiplies_as(matrix, model):
    assert (matrix.shape, matrix.dtype, matrix.nnz) == (model.shape, model.dtype, model.nnz)
    rows, columns = model.shape
    for width in [(), (3,)]:
        x, y = numbers((columns, *width), model.dtype), numbers((rows, *width), model.dtype)
        assert_same(matrix @ garray.asarray(x), model @ x)
        assert_same(matrix.T @ garray.asarray(y), model.T @ y)
        assert_same(garray.asarray(y.T) @ matrix, y.T @ model)
        out = garray.asarray(x)
        garray.matmul(matrix, garray.asarray(y), out, alpha=2, beta=3, op_a="C")
        assert_same(out, 2 * (model.conj().T @ y) + 3 * x)


@pytest.mark.parametrize("dtype", ["i8", "f8", "c16"])
def test_sparse_products_are_scipys(team, folder, dtype):
    values = numbers((23, 17), dtype)
    model = scipy.sparse.coo_matrix(np.where(numbers((23, 17), seed=1) > 8, values, 0))
    assert_multiplies_as(garray.SparseMatrix.from_scipy(model), model)
    alone = garray.SparseMatrix.from_scipy(model.tocsc() if team.rank == team.size - 1 else None)
    if team.rank == 0:
        scipy.io.mmwrite(folder / "a.mtx", model, precision=17)
    team.sync()
    assert_multiplies_as(garray.read_matrix(folder / "a.mtx", dtype), model)
    garray.save(folder / "a.h5", a=alone, turned=alone.T)
    loaded = garray.load(folder / "a.h5")
    assert sorted(loaded) == ["a", "turned"]
    assert_multiplies_as(loaded["a"], model)
    assert_multiplies_as(loaded["turned"], model.T)


@pytest.mark.parametrize("path", PUBLIC_MATRICES, ids=lambda path: path.name)
def test_public_matrices_are_read_as_scipy_does(path):
    model = scipy.io.mmread(path).tocsr().astype(float)
    assert_multiplies_as(garray.read_matrix(path), model)
    assert_multiplies_as(garray.SparseMatrix.from_graph(garray.read_graph(path)), model)


def test_triples_of_all_ranks_are_summed(team):
    own = ([1, 1], [2, 2], [team.rank, 1]) if team.rank > 0 else ([], [], [])
    rows = garray.Distribution.irregular([0] * team.size + [2])
    matrix = garray.SparseMatrix.from_triples(*own, (2, 3), row_distribution=rows, name="a")
    assert matrix.dtype == (int if team.size > 1 else float)
    triples = [each.tolist() for each in matrix.local_triples()]
    total = sum(range(2, team.size + 1))
    assert triples == ([[1], [2], [total]] if 0 < team.rank == team.size - 1 else [[], [], []])
    matrix.free()
    with pytest.raises(Exception, match="freed"):
        matrix.local_triples()

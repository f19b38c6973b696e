"""The whole-array algorithms, against NumPy's."""

import numpy as np
import pytest

import garray


@pytest.fixture(params=["bool", "int8", "uint32", "int64", "float32", "float64"])
def model(request):
    return np.random.default_rng(1).integers(0, 100, 37).astype(request.param)


@pytest.mark.parametrize("name", ["sum", "mean", "min", "max", "argmin", "argmax", "any", "all"])
def test_reduces(model, name):
    result, expected = getattr(np, name)(garray.asarray(model)), getattr(np, name)(model)
    assert type(result) is type(expected)
    assert result == pytest.approx(expected)


def test_scans_and_sorts(model):
    array = garray.asarray(model)
    assert np.array_equal(array.cumsum(), model.cumsum())
    assert np.array_equal(model[array.argsort()[...]], np.sort(model))
    array.sort()
    assert np.array_equal(array, np.sort(model))


def test_nan_behaves_as_in_numpy():
    model = np.array([2, np.nan, -1, np.nan, 5])
    array = garray.asarray(model)
    assert np.isnan(array.min())
    assert array.argmax() == 1
    array.sort()
    assert np.array_equal(array, np.sort(model), equal_nan=True)


def test_computes_with_vectors():
    model = np.linspace(-2, 3, 21)
    x, y = garray.asarray(model), garray.ones(21, distribution=garray.Distribution(21, block=2))
    y.add_scaled(2, x)
    y.scale(0.5)
    assert garray.dot(x, y) == pytest.approx(model @ (model + 0.5))
    for order in (None, 1, np.inf):
        assert garray.norm(x, order) == pytest.approx(np.linalg.norm(model, order))
    garray.copyto(y, x)
    x.fill(7)
    assert np.array_equal(y, model)
    assert x.min() == 7


def test_transposes():
    model = np.arange(24).reshape(2, 3, 4)
    assert np.array_equal(garray.asarray(model).transpose(), model.T)
    assert np.array_equal(garray.asarray(model).transpose(1, -1, 0), model.transpose(1, 2, 0))


def test_refuses_what_it_lacks():
    array = garray.ones((3, 3))
    for call in (lambda: array.sum(axis=0), array.sort):
        with pytest.raises(NotImplementedError):
            call()
    for call in (lambda: array + 1, lambda: np.sqrt(array), lambda: array == 1):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match=r"empty|no element"):
        garray.Array(0).min()

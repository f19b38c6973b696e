"""Reading and assigning, against NumPy. Each rank works alone on an array that all ranks hold."""

import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import garray

EXAMPLES = int(os.environ.get("GARRAY_TEST_EXAMPLES", "60"))


def uneven(shape, ranks):
    """Rank 0 has one row, the last has the others, and those between have none."""
    rows = [0] + [1] * (ranks - 1) + [shape[0]]
    return garray.Distribution.irregular(rows, *([0, extent] for extent in shape[1:]))


LAYOUTS = {
    "vector": ((11,), "int64", lambda shape, ranks: {}),
    "uneven": ((5, 4), "float32", lambda shape, ranks: {"distribution": uneven(shape, ranks)}),
    "ghosts": ((8, 6), "int16", lambda shape, ranks: {"ghosts": 1}),
    "cyclic": (
        (4, 3, 5),
        "complex128",
        lambda shape, ranks: {"distribution": garray.Distribution(shape, block=2)},
    ),
    "empty": ((3, 0, 2), "uint8", lambda shape, ranks: {}),
}


@pytest.fixture(scope="module", params=LAYOUTS)
def array(request, team):
    shape, dtype, options = LAYOUTS[request.param]
    arrays = [garray.Array(shape, dtype, **options(shape, team.size)) for _ in range(team.size)]
    yield arrays[team.rank]
    team.sync()


def items(extent):
    """One item of a key, which may well be out of bounds."""
    index = st.integers(-extent - 1, extent)
    inside = st.integers(-extent, max(extent - 1, 0))
    bound = st.none() | st.integers(-extent - 3, extent + 3)
    shapes = hnp.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3)
    return st.one_of(
        index,
        index.map(np.int32),
        st.builds(slice, bound, bound, st.none() | st.integers(-3, 3)),
        st.just(slice(None)),
        st.lists(index, max_size=3),
        hnp.arrays(st.sampled_from([np.int64, np.int8]), shapes, elements=inside),
        hnp.arrays(bool, extent),
        st.sampled_from([None, ...]),
    )


def keys(shape):
    tuples = [st.tuples(*map(items, (*shape, 2, 2)[:count])) for count in range(len(shape) + 2)]
    return st.one_of(
        hnp.basic_indices(shape, allow_newaxis=True),
        items(shape[0]),
        hnp.arrays(bool, shape),
        st.one_of(tuples),
    )


def numbered(array):
    model = (np.arange(array.size) % 100).reshape(array.shape).astype(array.dtype)
    array[...] = model
    return model


def values_for(data, shape):
    """Values that broadcast to `shape`, in any memory order."""
    kept = shape[data.draw(st.integers(0, len(shape))) :]
    kept = tuple(data.draw(st.sampled_from([extent, extent, 1])) for extent in kept)
    values = data.draw(hnp.arrays(np.uint8, kept, elements=st.integers(0, 9)))
    forms = [np.asarray, np.flip, lambda a: np.array(a, order="F"), lambda a: a.tolist()]
    return data.draw(st.sampled_from(forms if values.size else forms[:1]))(values)


def outcome(model, key):
    """NumPy's result, or the class of its error."""
    try:
        return model[key]
    except (IndexError, ValueError) as error:
        return type(error)


def random_cases(test):
    options = settings(
        max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    return seed(garray.world().rank)(options(given(data=st.data())(test)))


# NumPy 1 and early NumPy 2 let an index be out of bounds if the result is empty.
pytestmark = pytest.mark.filterwarnings("ignore:Out of bound index found")


def is_lenient(expected):
    return not isinstance(expected, type) and expected.size == 0


@random_cases
def test_reads_as_numpy_does(array, data):
    key = data.draw(keys(array.shape))
    expected = outcome(numbered(array), key)
    read = data.draw(st.sampled_from([array.__getitem__, lambda key: array.get_async(key).wait()]))
    if isinstance(expected, type):
        with pytest.raises((IndexError, ValueError)):
            read(key)
        return
    try:
        result = read(key)
    except IndexError:
        assert is_lenient(expected)
        return
    assert (type(result), result.shape, result.dtype) == (
        type(expected),
        expected.shape,
        expected.dtype,
    )
    assert np.array_equal(result, expected)


@random_cases
def test_assigns_and_accumulates_as_numpy_does(array, data):
    key = data.draw(keys(array.shape))
    model = numbered(array)
    positions = outcome(np.arange(model.size).reshape(model.shape), key)
    if isinstance(positions, type):
        with pytest.raises((IndexError, ValueError)):
            array[key] = 1
    elif not is_lenient(positions):
        values = values_for(data, np.shape(positions))
        spread = np.broadcast_to(values, np.shape(positions)).astype(array.dtype)
        way = data.draw(
            st.sampled_from(["put", "put_async", "accumulate", "accumulate_async", "fetch_add"])
        )
        if "put" in way and np.unique(positions).size == np.size(positions):
            model.reshape(-1)[positions] = spread
            (array.__setitem__ if way == "put" else array.put_async)(key, values)
        else:
            np.add.at(model.reshape(-1), positions, spread)
            getattr(array, "accumulate" if "put" in way else way)(key, values)
        array.flush()
    assert np.array_equal(array[...], model)


@pytest.mark.parametrize(
    "key", [1.0, "name", [0.5], True, (0, 0, 0), (..., ...), 4, -5, 2**70, [4]]
)
def test_refuses_other_keys(key):
    array = garray.Array((4, 2))
    with pytest.raises(IndexError):
        array[key]
    with pytest.raises(IndexError):
        array[key] = 1
    assert array.sum() == 0


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "float64", "complex64"])
@pytest.mark.parametrize(
    "value", [True, 3, 2.75, 2**53 + 1, np.float32(1.5), float("inf"), "x", None, 1j]
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_converts_one_value_as_numpy_does(team, dtype, value):
    array, model = garray.Array(team.size, dtype), np.zeros(1, dtype)
    at = (team.rank + 1) % team.size
    try:
        model[0] = value
    except (TypeError, ValueError, OverflowError) as error:
        with pytest.raises(type(error)):
            array[at] = value
    else:
        array[at] = value
    assert type(array[at]) is type(model[0])
    assert np.array_equal(array[at], model[0], equal_nan=True)


def test_the_last_of_repeated_indices_wins(team):
    array = garray.Array((team.size, 3), int)
    array[team.rank, [1, 1, 1]] = [4, 5, 6]
    assert array[team.rank, 1] == 6


def test_assigns_from_its_own_block(team):
    array = garray.asarray(np.arange(8 * team.size))
    first = 8 * team.rank
    array[first + 1 : first + 8] = array.local[:-1]
    assert list(array.local - first) == [0, 0, 1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "dtype", ["float16", "S5", "datetime64[s]", [("id", "i4"), ("mass", "f8")]]
)
def test_moves_elements_of_other_types(dtype):
    model = np.arange(10).astype(dtype)
    array = garray.asarray(model)
    assert array[3] == model[3]
    assert np.array_equal(array[[9, 0]], model[[9, 0]])
    with pytest.raises(TypeError, match="no operation"):
        array.accumulate(0, model[0])

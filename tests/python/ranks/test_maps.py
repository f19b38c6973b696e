import os

import numpy as np
import pytest

import garray

SAMPLES = {
    int: [0, -7, 2**62],
    float: [0.0, 0.5, -1e300],
    bytes: [b"", b"a\0", b"\xff" * 99],
    str: ["", "é\0", "x" * 99],
}


@pytest.mark.parametrize("key_type", SAMPLES)
@pytest.mark.parametrize("value_type", SAMPLES)
def test_is_a_mapping(team, key_type, value_type):
    table = garray.Map(key_type, value_type)
    model = dict(zip(SAMPLES[key_type], SAMPLES[value_type], strict=True))
    first, second, third = model
    if team.rank == team.size - 1:
        table[first] = model[first]
        table[[second, third]] = [model[second], model[third]]
    assert dict(table.items()) == model
    assert len(table) == 3
    assert table[third] == model[third]
    assert (
        list(table[list(model)]) == list(table.collective_get(list(model))) == list(model.values())
    )
    team.sync()
    if team.rank == 0:
        del table[first]
        assert table.pop(second) == model[second]
    team.sync()
    assert first not in table
    assert table.get(first) is None
    assert list(table.contains(list(model))) == [False, False, True]
    for use in (table.__getitem__, table.__delitem__, lambda key: table[[third, key]]):
        with pytest.raises(KeyError):
            use(first)
    table.clear()
    assert list(table) == []


@pytest.mark.skipif(
    os.environ.get("GARRAY_TRANSPORT") == "rma", reason="it needs the served transport"
)
def test_grows_under_one_sided_writes(team):
    table = garray.Map("int64", "int32", capacity=1)
    keys = np.arange(20_000) * 7919
    table.accumulate(keys, 1)
    assert len(table) == len(keys)
    assert (table[keys] == team.size).all()
    assert list(table.get([0, 1], -1)) == [team.size, -1]


def test_updates_are_atomic(team):
    table = garray.Map(str, int)
    assert team.allreduce(table.insert("winner", team.rank)) == 1
    tickets = team.allgather([table.fetch_add("next") for _ in range(10)])
    assert sorted(np.concatenate(tickets)) == list(range(10 * team.size))
    table.collective_accumulate(["most", "most"], [team.rank, -1], op="max")
    assert table["most"] == team.size - 1
    team.sync()
    assert team.allreduce(table.compare_exchange("next", 10 * team.size, 0) != 0) == 1


def test_refuses_other_types_and_lengths():
    table = garray.Map(str, "uint8")
    for key, value, error in [
        (b"a", 1, TypeError),
        ("a", 1.5, TypeError),
        ("a", 256, OverflowError),
        (["a"], [1, 2], ValueError),
    ]:
        with pytest.raises(error):
            table[key] = value
    assert len(table) == 0
    with pytest.raises(OverflowError, match="another key"):
        garray.Map("float32", int)[2**24 + 1] = 1


def test_takes_what_python_programs_have():
    table, counts = garray.Map(str, int), {"a": 2, "b": 3}
    table.collective_put(counts.keys(), counts.values())
    assert list(table[np.array(["b", "a"])]) == list(table[(key for key in "ba")]) == [3, 2]
    assert np.array_equal(table.get(["a", "z"], np.nan), [2, np.nan], equal_nan=True)
    assert list(table.get(["a", "z"])) == [2, None]
    with pytest.raises(TypeError, match="pass a list"):
        table["a", "b"]


def test_gives_a_rank_its_own_entries(team):
    table = garray.Map(int, "float32")
    table.collective_put(range(100), np.arange(100) / 2)
    assert [key in table for key in (1.0, 1.5, "1")] == [True, False, False]
    keys, values = table.local_lists()
    assert (values.dtype, team.allreduce(len(keys))) == (np.float32, 100)
    assert np.array_equal(values, keys / 2)
    assert all(table.owner(key) == team.rank for key, _ in table.local_items())

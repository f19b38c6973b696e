"""Creation, atomics, requests, local views, ghost cells and lifetimes."""

import gc
import pickle

import numpy as np
import pytest

import garray


def test_begins_as_zeros_and_describes_itself(team):
    array = garray.Array((6, 4), "float32", name="grid")
    assert (array.shape, array.dtype, array.size, len(array)) == ((6, 4), np.float32, 24, 6)
    assert np.array_equal(array, np.zeros((6, 4)))
    assert "(6, 4), float32, name='grid', distribution: " in repr(array)
    assert team.allreduce(array.local.size) == 24
    assert garray.full(3, 2.5)[-1] == 2.5
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(array)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((-1,), ValueError),
        ((3, object), TypeError),
        ((2.5,), TypeError),
        (((1,) * 8,), ValueError),
        ((2**50,), MemoryError),
    ],
)
def test_refuses_to_create(arguments, error):
    with pytest.raises(error):
        garray.Array(*arguments)


def test_one_ranks_mistake_raises_on_all(team):
    with pytest.raises(TypeError, match="cannot hold object"):
        garray.Array(4, object if team.rank == team.size - 1 else int)
    if team.size > 1:
        with pytest.raises(ValueError, match="different arguments"):
            garray.Array(4 + team.rank)
        with pytest.raises(ValueError, match="checksum"):
            garray.asarray(np.full(4, team.rank))
    with pytest.raises(TypeError):
        garray.ones(4).sum(dtype="unknown" if team.rank == 0 else None)
    assert garray.ones(4).sum() == 4


def test_accumulates_atomically(team):
    array = garray.Array((5, 3), int)
    for _ in range(50):
        array.accumulate([4, 4, 0], [1, 2, 3])
        array.accumulate((slice(1, 3), 0), 1)
    team.sync()
    expected = np.array([[1, 2, 3], [1, 0, 0], [1, 0, 0], [0, 0, 0], [2, 4, 6]])
    assert np.array_equal(array, 50 * team.size * expected)


@pytest.mark.parametrize(
    ("op", "ufunc"),
    [
        ("prod", np.multiply),
        ("min", np.minimum),
        ("max", np.maximum),
        ("and", np.bitwise_and),
        ("or", np.bitwise_or),
        ("xor", np.bitwise_xor),
    ],
)
def test_has_each_operation(team, op, ufunc):
    array = garray.full(4, 6)
    array.accumulate(..., team.rank + 5, op=op)
    team.sync()
    assert list(array) == [ufunc.reduce([6, *range(5, team.size + 5)])] * 4


def test_accumulate_loses_nothing_in_conversion():
    array = garray.Array(4, "uint8")
    for value, error in [(0.5, TypeError), (256, OverflowError), ([-1], OverflowError)]:
        with pytest.raises(error):
            array.accumulate([0], value)
    for op in ("add", None):
        with pytest.raises(ValueError, match="one of sum"):
            array.accumulate(0, 1, op=op)
    assert array.sum() == 0


def test_hands_out_tickets(team):
    array = garray.Array(2, int)
    tickets = [int(array.fetch_add(-1)) for _ in range(20)]
    won = array.compare_exchange(0, 0, team.rank + 1) == 0
    assert sorted(np.concatenate(team.allgather(tickets))) == list(range(20 * team.size))
    assert team.allreduce(won) == 1
    assert array.wait_until(1, 20 * team.size) == array.load(1) == 20 * team.size


def test_a_dropped_request_keeps_its_buffer(team):
    array = garray.Array((team.size, 1 << 16), int)
    row = (team.rank + 1) % team.size
    array.put_async(row, np.full(1 << 16, row + 1))
    litter = [np.full(1 << 16, -1) for _ in range(4)]
    team.sync()
    assert (array[team.rank] == team.rank + 1).all()
    assert len(litter) == 4


def test_collective_lists_take_empty_ones(team):
    array = garray.Array((6, 2), int)
    rows = [5, 0, 5] if team.rank == 0 else []
    array.collective_accumulate(rows, [1, 2])
    array.collective_put(([2], [1]) if team.rank == 0 else ([], []), 9)
    assert array.collective_get([5, 2, 0]).tolist() == [[2, 4], [0, 9], [1, 2]]
    with pytest.raises(IndexError):
        array.collective_get([6] if team.rank == 0 else [0])


def test_local_is_a_view_that_outlives_the_array(team):
    array = garray.Array(1 << 20, int)
    view, packed = array.local, np.from_dlpack(array.local)
    view[...] = array.local_indices[0]
    team.sync()
    assert array[-1] == (1 << 20) - 1
    assert np.shares_memory(view, packed)
    expected = view.copy()
    array.free()
    for use in (lambda a: a[0], lambda a: a[:2], lambda a: a.local):
        with pytest.raises(RuntimeError, match="freed"):
            use(array)
    del array, view
    gc.collect()
    assert np.array_equal(packed, expected)


def test_ranks_collect_garbage_at_different_times(team):
    gc.disable()
    try:
        for step in range(30):
            cycle = [garray.full(100, step), garray.Map(int, int), garray.Array(9, ghosts=1)]
            cycle.append(cycle)
            assert cycle[0][-1] == step
            del cycle
            if step % (team.rank + 2) == 0:
                gc.collect()
    finally:
        gc.enable()


def test_updates_ghost_cells():
    model = np.arange(64.0).reshape(8, 8)
    array = garray.Array((8, 8), ghosts=1, periodic=True)
    array.local = model[array.local_indices]
    array.update_ghosts()
    rows, columns = (axis.ravel() for axis in array.local_indices)
    around = np.pad(model, 1, "wrap")[rows[0] : rows[-1] + 3, columns[0] : columns[-1] + 3]
    assert np.array_equal(array.local_with_ghosts, around)


def test_distributions_name_the_owners(team):
    layout = garray.Distribution(10, block=2)
    assert [layout.owner(i) for i in range(10)] == [i // 2 % team.size for i in range(10)]
    assert layout.owned(0)[0][0].start == 0
    assert garray.Array(10, distribution=layout).distribution == layout


def test_teams_split_and_talk(team):
    half = team.split(team.rank % 2)
    assert half.allgather(team.rank) == list(range(team.rank % 2, team.size, 2))
    array = garray.Array(3, team=half)
    array.accumulate(1, 1)
    assert array.sum() == half.size
    assert team.broadcast({"root": team.rank}, team.size - 1) == {"root": team.size - 1}
    assert list(team.allreduce([team.rank, -team.rank], "max")) == [team.size - 1, 0]


def test_locks_make_increments_safe(team):
    locks, array = garray.Locks(3), garray.Array(1, int)
    for _ in range(20):
        with locks[-1]:
            array[0] += 1
    with pytest.raises(ZeroDivisionError), locks[2]:
        raise ZeroDivisionError
    team.sync()
    with locks.shared(2):
        assert array[0] == 20 * team.size


@pytest.mark.parametrize("options", [{}, {"chunk": 7}, {"guided": True}])
def test_each_task_is_handed_out_once(team, options):
    tasks = garray.TaskCounter(100, **options)
    for size in (100, 0, 3):
        done = [task for own in team.allgather(list(tasks)) for task in own]
        assert sorted(done) == list(range(size))
        tasks.reset(0 if size == 100 else 3)


def test_a_closed_teams_objects_raise(team):
    some = team.split(0)
    tasks, array = garray.TaskCounter(9, team=some), garray.Array(9, team=some)
    some.close()
    for use in (lambda: next(tasks), lambda: array[0], lambda: array.fetch_add(0), array.sum):
        with pytest.raises(RuntimeError):
            use()

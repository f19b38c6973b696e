import numpy as np
import pytest

import garray


def test_saves_and_loads_each_kind(team, folder):
    model = np.arange(12, dtype="float32").reshape(4, 3)
    records = np.array([(1, b"ab"), (2, b"c")], [("id", "i4"), ("tag", "S3")])
    words = garray.Map(str, bytes)
    words["é"] = b"\xff"
    graph = garray.Graph.kronecker(6)
    small = {"step": 7, "rate": 0.5, "done": True, "note": "naïve"}
    path = folder / "run.h5"
    garray.save(
        path,
        a=garray.asarray(model),
        records=garray.asarray(records),
        words=words,
        graph=graph,
        **small,
    )

    loaded = garray.load(path, team=team.split(team.rank == 0))
    assert sorted(loaded) == sorted(["a", "records", "words", "graph", *small])
    assert [(loaded[name], type(loaded[name])) for name in small] == [
        (v, type(v)) for v in small.values()
    ]
    assert loaded["a"].dtype == np.float32
    assert np.array_equal(loaded["a"], model)
    assert np.array_equal(loaded["records"], records)
    assert dict(loaded["words"].items()) == {"é": b"\xff"}
    assert np.array_equal(loaded["graph"].triangles(), graph.triangles())
    layout = garray.Distribution((4, 3), block=1)
    assert garray.load(path, "a", distribution=layout).distribution == layout


def test_names_what_is_wrong(team, folder):
    path = folder / "run.h5"
    with pytest.raises(FileNotFoundError):
        garray.load(path)
    with pytest.raises(TypeError, match="asarray"):
        garray.save(path, a=np.zeros(3))
    garray.save(path, a=garray.ones(3))
    with pytest.raises(KeyError, match="no 'b'"):
        garray.load(path, "b")
    team.sync()
    if team.rank == 0:
        path.write_bytes(path.read_bytes()[:900])
    team.sync()
    with pytest.raises(garray.DataLossError):
        garray.load(path)

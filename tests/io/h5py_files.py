"""The h5py side of files_test.sh: h5py_files.py FUNCTION FILE..."""

import sys

import h5py
import numpy as np


def strings(group: h5py.Group, name: str) -> list[bytes]:
    data, ends = group[name + "s"][...].tobytes(), group[name + "_ends"][...].tolist()
    return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def check_sample(path: str) -> None:
    with h5py.File(path) as file:
        expected = {
            "heat": (10 * np.arange(3)[:, None] + np.arange(5)) / 4,
            "counts": np.arange(33000, dtype="u2"),
            "wave": (np.arange(3) - 1j).astype("c8"),
            "odd": np.array([False, True, False, True]),
            "points": np.array([1, 2, 0, 1, 2, 1], dtype="i2").view("V6"),
            "leer ∅": np.zeros((0, 4)),
        }
        for name, values in expected.items():
            assert (file[name].shape, file[name].dtype) == (values.shape, values.dtype), name
            assert file[name][...].tobytes() == values.tobytes(), name
        words = dict(
            zip(strings(file["words"], "key"), strings(file["words"], "value"), strict=True)
        )
        assert words == {b"": b"empty key", b"long": b"x" * 40, b"z\0ro": b""}
        assert dict(zip(file["roots/keys"], file["roots/values"], strict=True)) == {
            -1: 0.5,
            4: 2,
            9: 3,
        }
        assert dict(file.attrs) == {
            "garray_format": 1,
            "step": -12,
            "seed": 2**64 - 1,
            "time": 0.1,
            "title": 'Wärme "1"\n'.encode(),
            "note": b"",
        }


def write_foreign(path: str) -> None:
    layouts = {
        "contiguous": {},
        "chunked": {"chunks": (7, 300), "maxshape": (None, None)},
        "gzip": {"chunks": (50, 9), "compression": "gzip", "shuffle": True, "fletcher32": True},
    }
    counting = np.arange(201 * 499).reshape(201, 499)
    with h5py.File(path, "w", userblock_size=512) as file:
        for order, sign in {"little": "<", "big": ">"}.items():
            for layout, options in layouts.items():
                for kind in ("i4", "c16"):
                    data = counting.astype(sign + kind)
                    file.create_dataset(f"{order}/{layout}/{kind}", data=data, **options)
        file.create_dataset("sparse", (10**6,), "i8", chunks=(10,), fillvalue=-7)[5] = 1
        file.create_dataset("huge", (2**50,), "i8", chunks=(10,))
        file.create_dataset("lzf", data=np.arange(99), compression="lzf")
        file["mask"] = np.array([0, 1, 2, 255], "u1").view(bool)
        file["scalar"] = 1
        file.attrs.update(title="Wärme", step=np.array(3, ">i2"), done=True)


NAMES = {"f4": "float", "f8": "double", "c8": "complex<float>", "c16": "complex<double>"}
KINDS = ["?", "c16", "c8", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]


def write_unknown(path: str) -> None:
    with h5py.File(path, "w") as file:
        for dims, kind in enumerate(KINDS):
            shape = (50, *[2] * (dims % 7))
            file[f"numbers/{kind}"] = (np.arange(np.prod(shape)) % 100).reshape(shape).astype(kind)
        file["numbers/up"] = file["/"]
        file["odd/broken"] = h5py.SoftLink("/nowhere")
        file["odd/half"] = np.zeros(2, "f2")
        file["odd/keys"] = np.zeros((0, 2), ">i4")  # With these, the group still is no map.
        file["odd/values"] = np.zeros(2, "V5")
        file["scalar"] = 1
        file["text"] = ["a", "b"]
        file.attrs.update(list=[1, 2], step=np.array(3, ">i2"))


def describe_unknown(path: str) -> None:
    """Prints what examples/inspect should."""
    with h5py.File(path) as file:
        for kind in KINDS:
            data = file[f"numbers/{kind}"][...]
            total = f"{int(data.sum().real)}{'+0i' if kind[0] == 'c' else ''}"
            name = NAMES.get(kind, data.dtype.name)
            print(f"array numbers/{kind}: {name} {list(data.shape)}, sum {total}")
    no_type = "cannot be loaded: it holds {} elements, which garray has no type for".format
    print("array odd/broken: cannot be loaded: cannot open it: component not found")
    print("array odd/half:", no_type("float16"))
    print("array odd/keys: int32 [0, 2], sum 0")
    print("array odd/values: opaque [2], 5 bytes each, no sum")
    print("array scalar: cannot be loaded: an array has 1 to 7 dimensions, not 0")
    print("array text:", no_type("string"))
    print("attribute list: cannot be loaded: it has 2 values, not one")
    print("attribute step: int64")


def write_large_chunk(path: str) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("zeros", data=np.zeros(5 << 20, "i8"), chunks=(5 << 20,), compression=1)


def recompress(path: str) -> None:
    with h5py.File(path, "r+") as file:
        data, attributes = file["counts"][...], dict(file["counts"].attrs)
        del file["counts"]
        file.create_dataset("counts", data=data, compression="gzip").attrs.update(attributes)


def change_a_value(path: str) -> None:
    with h5py.File(path, "r+") as file:
        file["counts"][32999] = 0


def claim_a_later_version(path: str) -> None:
    with h5py.File(path, "r+") as file:
        file.attrs["garray_format"] = 2


def same_grid(path: str, other: str) -> None:
    with h5py.File(path) as first, h5py.File(other) as second:
        assert first["grid"].shape == (37, 37)
        assert first["grid"][...].any()
        assert first["grid"][...].tobytes() == second["grid"][...].tobytes()
        assert first.attrs["step"] == second.attrs["step"] == 20


globals()[sys.argv[1]](*sys.argv[2:])

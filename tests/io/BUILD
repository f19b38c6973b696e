load("//tools:rules.bzl", "garray_binary", "garray_c_binary", "garray_library", "mpi_test")

package(default_testonly = True)

mpi_test(
    name = "checkpoint_test",
    srcs = [
        "any_test.cc",
        "checkpoint_test.cc",
        "fixture.h",
        "graph_test.cc",
        "limits_test.cc",
        "matrix_test.cc",
    ],
    data = [
        "graph1.h5",
        "matrix1.h5",
        "version1.h5",
    ],
    env = {"MALLOC_PERTURB_": "165"},  # So that HDF5 crashes where it uses memory that is not set.
    ranks = [
        1,
        2,
        3,
    ],
    tags = ["hosts"],
    deps = [
        ":sample",
        "//garray/graph",
        "//garray/io",
        "//garray/linear:sparse",
        "//tests:mpi_test",
    ],
)

garray_library(
    name = "sample",
    srcs = ["sample.cc"],
    hdrs = ["sample.h"],
    copts = ["-O0"],
    deps = [
        "//garray",
        "//garray/io",
    ],
)

garray_binary(
    name = "checkpoint_tool",
    srcs = ["checkpoint_tool.cc"],
    copts = ["-O0"],
    deps = [
        ":sample",
        "//garray",
        "//garray/io",
    ],
)

garray_c_binary(
    name = "interrupt.so",
    srcs = ["interrupt.c"],
    copts = ["-fPIC"],
    linkshared = True,
)

[sh_test(
    name = part + "_test",
    srcs = ["files_test.sh"],
    args = [part],
    data = [
        "h5py_files.py",
        ":checkpoint_tool",
        ":interrupt.so",
        "//examples:inspect",
        "//examples:kvstore",
        "//examples:stencil",
        "//tests:expect.sh",
        "//tools:launchers",
    ],
    tags = tags + [
        "exclusive",
        "mpi",
    ],
) for part, tags in {
    "examples": ["example"],
    "full_disk": ["manual"],  # It needs root, to mount a file system.
    "h5py": [],
    "inspect": ["example"],
    "kills": [],
    "kills_in_open": ["manual"],  # It needs root too, and Open MPI 4.
    "large_chunk": ["nosan"],
    "moved_from": [],
    "two_jobs": ["nosan"],  # A sanitizer's runtime must be the first library.
}.items()]

load("//tools:rules.bzl", "mpi_test")

package(default_testonly = True)

[mpi_test(
    name = name + "_test",
    srcs = [
        name + "_test.c",
        "expect.h",
    ],
    ranks = ranks,
    tags = ["hosts"],
    deps = ["//garray/c"] + deps,
) for name, ranks, deps in [
    (
        "basics",
        [
            1,
            2,
            3,
            5,
        ],
        [],
    ),
    (
        "checkpoint",
        [3],
        ["//garray/c:checkpoint"],
    ),
    (
        "features",
        [
            1,
            2,
            3,
            5,
        ],
        [],
    ),
    (
        "linear",
        [3],
        ["//garray/c:linear"],
    ),
]]

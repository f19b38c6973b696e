load("//tools:rules.bzl", "garray_library", "mpi_test")

package(default_testonly = True)

garray_library(
    name = "support",
    hdrs = [
        "history.h",
        "samples.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = ["//tests:mpi_test"],
)

mpi_test(
    name = "hash_map_test",
    srcs = [
        "capacity_test.cc",
        "find_test.cc",
        "fixtures.h",
        "hash_map_test.cc",
        "lists_test.cc",
        "model_test.cc",
        "queue_test.cc",
    ],
    tags = ["hosts"],
    deps = [":support"],
)

mpi_test(
    name = "concurrent_test",
    srcs = ["concurrent_test.cc"],
    ranks = [
        2,
        3,
    ],
    tags = [
        "hosts",
        "threads",
    ],
    deps = [":support"],
)

mpi_test(
    name = "growth_test",
    srcs = ["growth_test.cc"],
    ranks = [2],
    tags = [
        "large",
        "manual",
    ],
    deps = ["//tests:mpi_test"],
)

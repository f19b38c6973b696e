load("//tools:rules.bzl", "garray_binary", "garray_c_binary", "garray_library", "garray_test", "mpi_test")

package(default_testonly = True)

exports_files(["expect.sh"])

garray_library(
    name = "model",
    hdrs = [
        "model.h",
        "status_matchers.h",
    ],
    deps = [
        "//garray/base",
        "//garray/layout",
        "@com_google_googletest//:gtest",
    ],
)

garray_library(
    name = "mpi_test",
    srcs = ["mpi_test.cc"],
    hdrs = [
        "limits.h",
        "mpi_test.h",
        "operands.h",
    ],
    copts = ["-O0"],
    visibility = [":__subpackages__"],
    deps = [
        ":model",
        "//garray",
    ],
)

garray_library(
    name = "failing_allocator",
    srcs = ["failing_allocator.cc"],
    hdrs = ["failing_allocator.h"],
    visibility = [":__subpackages__"],
    alwayslink = True,
)

garray_test(
    name = "layout_test",
    srcs = ["layout_test.cc"],
    deps = [":model"],
)

[mpi_test(
    name = name + "_test",
    srcs = [part + "_test.cc" for part in parts],
    tags = ["hosts"],
    deps = [":mpi_test"],
) for name, parts in {
    "algorithms": [
        "algorithms",
        "arguments",
        "halo",
        "rearrange",
        "sort",
        "without_syncs",
    ],
    "array": [
        "array",
        "atomic",
        "batch",
        "completion",
        "rows",
    ],
    "team": [
        "exchange",
        "neighbor_exchange",
        "relay",
        "remote",
        "sync",
        "team",
    ],
}.items()]

mpi_test(
    name = "failures_test",
    srcs = [
        "deadlock_test.cc",
        "limits_test.cc",
    ],
    copts = ["-O0"],
    tags = ["hosts"],
    timeout_seconds = 120,
    deps = [":mpi_test"],
)

mpi_test(
    name = "graph_test",
    srcs = glob(["graph/*"]),
    tags = ["hosts"],
    deps = [
        ":mpi_test",
        "//garray/graph",
    ],
)

mpi_test(
    name = "text_test",
    srcs = ["text_test.cc"],
    deps = [
        ":mpi_test",
        "//garray/text",
        "@zlib",
    ],
)

mpi_test(
    name = "threads_test",
    srcs = ["threads_test.cc"],
    tags = [
        "hosts",
        "threads",
    ],
    deps = [":mpi_test"],
)

mpi_test(
    name = "out_of_memory_test",
    srcs = ["out_of_memory_test.cc"],
    copts = ["-O0"],
    ranks = [
        2,
        3,
    ],
    tags = ["hosts"],
    deps = [
        ":failing_allocator",
        ":mpi_test",
    ],
)

mpi_test(
    name = "resources_test",
    srcs = ["resources_test.cc"],
    ranks = [2],
    tags = [
        "large",
        "manual",
    ],
    deps = [
        ":mpi_test",
        "//garray/graph",
    ],
)

mpi_test(
    name = "large_test",
    srcs = ["large_test.cc"],
    ranks = [2],
    tags = [
        "large",
        "manual",
    ],
    deps = [":mpi_test"],
)

garray_binary(
    name = "faults",
    srcs = ["faults.cc"],
    copts = ["-O0"],
    deps = ["//garray"],
)

garray_binary(
    name = "broken_tests",
    srcs = ["broken_tests.cc"],
    copts = ["-O0"],
    deps = [":mpi_test"],
)

sh_test(
    name = "faults_test",
    srcs = ["faults_test.sh"],
    data = [
        "expect.sh",
        ":broken_tests",
        ":faults",
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "hosts",
    ],
)

garray_binary(
    name = "hangs",
    srcs = ["hangs.cc"],
    copts = ["-O0"],
    deps = ["//garray"],
)

sh_test(
    name = "hangs_test",
    srcs = ["hangs_test.sh"],
    data = [
        "expect.sh",
        ":hangs",
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "hosts",
    ],
)

mpi_test(
    name = "check_test",
    srcs = [
        "check_test.cc",
        "stats_test.cc",
    ],
    copts = ["-O0"],
    ranks = [
        2,
        3,
    ],
    tags = ["hosts"],
    deps = [":mpi_test"],
)

garray_c_binary(
    name = "broken_mpi.so",
    srcs = ["broken_mpi.c"],
    copts = ["-fPIC"],
    linkshared = True,
    deps = ["@mpi"],
)

sh_test(
    name = "doctor_test",
    srcs = ["doctor_test.sh"],
    data = [
        "expect.sh",
        ":broken_mpi.so",
        "//garray/doctor:garray-doctor",
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "hosts",
        "nosan",  # A sanitizer's runtime must be the first library.
    ],
)

garray_c_binary(
    name = "late_load",
    srcs = ["late_load.c"],
    linkopts = ["-ldl"],
    deps = ["@mpi"],
)

garray_binary(
    name = "late_module.so",
    srcs = ["late_module.cc"],
    copts = [
        "-O0",
        "-fPIC",
    ],
    linkshared = True,
    deps = ["//garray"],
)

sh_test(
    name = "late_load_test",
    srcs = ["late_load_test.sh"],
    data = [
        "expect.sh",
        ":late_load",
        ":late_module.so",
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "hosts",
        "nosan",  # A sanitizer's runtime must be the first library.
    ],
)

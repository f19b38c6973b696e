load("//tools:rules.bzl", "garray_binary", "garray_library")

# Every target is manual, because it needs Global Arrays. tools/bench runs GROUP_bench.

garray_library(
    name = "harness",
    srcs = [
        "alltoallv.cc",
        "baselines.cc",
        "cores.cc",
        "harness.cc",
        "huge_pages.cc",
        "measure.cc",
    ],
    hdrs = [
        "alltoallv.h",
        "baselines.h",
        "cores.h",
        "harness.h",
        "huge_pages.h",
        "measure.h",
        "serial_map.h",
    ],
    tags = ["manual"],
    deps = [
        "//garray",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/hash",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@global_arrays",
        "@mpi",
    ],
)

garray_library(
    name = "rma_case",
    srcs = ["rma_case.cc"],
    hdrs = ["rma_case.h"],
    tags = ["manual"],
    deps = [
        ":harness",
        "//garray",
        "@com_google_absl//absl/strings",
    ],
)

[garray_binary(
    name = group + "_bench",
    srcs = [group + "_bench.cc"],
    tags = ["manual"],
    deps = [
        ":harness",
        "//garray",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@global_arrays",
        "@mpi",
    ],
) for group in [
    "algorithms",
    "array",
    "async",
    "batch",
    "map",
    "progress",
    "served",
]]

[garray_binary(
    name = group + "_bench",
    srcs = [group + "_bench.cc"],
    tags = ["manual"],
    deps = [
        ":harness",
        ":rma_case",
        "//garray",
        "@com_google_absl//absl/status",
        "@mpi",
    ],
) for group in [
    "rma",
    "rma_threads",
]]

garray_binary(
    name = "graph_bench",
    srcs = [
        "graph_bench.cc",
        "graph_inputs.cc",
        "graph_inputs.h",
        "tutorial_kernels.h",
    ],
    tags = ["manual"],
    deps = [
        ":harness",
        "//examples:command_line",
        "//garray",
        "//garray/graph",
        "//garray/graph/files",
        "//garray/io",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@xxhash",
    ],
)

garray_binary(
    name = "linear_bench",
    srcs = ["linear_bench.cc"] + glob(["linear/*"]),
    # The loops that a user writes, with garray or without, are compiled as that user would.
    copts = [
        "-O3",
        "-march=native",
        "-fopenmp-simd",
    ],
    tags = ["manual"],
    deps = [
        ":harness",
        "//examples:conjugate_gradients",
        "//garray",
        "//garray/graph",
        "//garray/linear",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@mpi",
        "@petsc",
        "@scalapack",
    ],
)

garray_binary(
    name = "checkpoint_bench",
    srcs = ["checkpoint_bench.cc"],
    tags = ["manual"],
    deps = [
        ":harness",
        "//garray",
        "//garray/io",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
        "@mpi",
    ],
)

garray_binary(
    name = "scale_bench",
    srcs = ["scale_bench.cc"],
    tags = ["manual"],
    deps = [
        "//garray",
        "//garray/graph",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
    ],
)

exports_files(["tutorial_kernels.h"])

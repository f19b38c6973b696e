load("@hdf5//:module.bzl", HAS_HDF5 = "FOUND")
load("//tools:rules.bzl", "garray_library")

# The parts of //examples:garray-graph and //examples:graph.
garray_library(
    name = "graph_driver",
    srcs = glob(
        ["*.cc"],
        exclude = ["no_checkpoints.cc" if HAS_HDF5 else "checkpoints.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-O1"],
    visibility = ["//examples:__pkg__"],
    deps = [
        "//examples:command_line",
        "//garray",
        "//garray/graph",
        "//garray/graph/files",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
        "@spdlog",
    ] + (["//garray/io"] if HAS_HDF5 else []),
)

load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "io",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//garray/array",
        "//garray/base",
        "//garray/containers",
        "//garray/graph:parts",
        "//garray/layout",
        "//garray/linear:sparse",
        "//garray/rma",
        "//garray/team",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@hdf5",
        "@mpi",
    ],
)

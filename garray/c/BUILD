load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "c",
    srcs = glob(["internal/*.cc"]) + ["internal/handles.h"],
    hdrs = ["garray.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//garray/array",
        "//garray/base",
        "//garray/containers",
        "//garray/layout",
        "//garray/rma",
        "//garray/sync",
        "//garray/team",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@mpi",
    ],
)

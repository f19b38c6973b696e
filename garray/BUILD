load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "garray",
    hdrs = [
        "garray.h",
        "mpi_interop.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//garray/algorithms",
        "//garray/algorithms:any",
        "//garray/array",
        "//garray/base",
        "//garray/containers",
        "//garray/exchange",
        "//garray/halo",
        "//garray/layout",
        "//garray/remote",
        "//garray/rma",
        "//garray/sync",
        "//garray/team",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@mpi",
        "@spdlog",
    ],
)

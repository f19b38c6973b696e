load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "serve",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//garray/array:__pkg__",
        "//garray/containers:__pkg__",
        "//garray/remote:__pkg__",
        "//garray/rma:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//garray/base",
        "//garray/team",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:any_invocable",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@mpi",
    ],
)

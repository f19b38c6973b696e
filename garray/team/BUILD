load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "team",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//garray/algorithms:__pkg__",
        "//garray/array:__pkg__",
        "//garray/c:__pkg__",
        "//garray/check:__pkg__",
        "//garray/containers:__pkg__",
        "//garray/doctor:__pkg__",
        "//garray/exchange:__pkg__",
        "//garray/fortran:__pkg__",
        "//garray/halo:__pkg__",
        "//garray/io:__pkg__",
        "//garray/linear:__pkg__",
        "//garray/remote:__pkg__",
        "//garray/rma:__pkg__",
        "//garray/serve:__pkg__",
        "//garray/sync:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "//garray/base",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@mpi",
    ],
)

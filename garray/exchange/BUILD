load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "exchange",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//garray/algorithms:__pkg__",
        "//garray/array:__pkg__",
        "//garray/containers:__pkg__",
        "//garray/halo:__pkg__",
        "//garray/remote:__pkg__",
        "//garray/sync:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "//garray/base",
        "//garray/team",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@mpi",
    ],
)

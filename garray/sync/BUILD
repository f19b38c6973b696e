load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "sync",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//garray/algorithms:__pkg__",
        "//garray/c:__pkg__",
        "//garray/containers:__pkg__",
        "//garray/halo:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "//garray/array",
        "//garray/base",
        "//garray/check",
        "//garray/exchange",
        "//garray/layout",
        "//garray/rma",
        "//garray/team",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

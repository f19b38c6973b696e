load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "halo",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "//garray/array",
        "//garray/base",
        "//garray/exchange",
        "//garray/layout",
        "//garray/rma",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "remote",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = ["//garray:__pkg__"],
    deps = [
        "//garray/base",
        "//garray/check",
        "//garray/containers",
        "//garray/exchange",
        "//garray/rma",
        "//garray/serve",
        "//garray/team",
        "@com_google_absl//absl/functional:any_invocable",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

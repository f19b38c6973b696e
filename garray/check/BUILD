load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "check",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//garray/array:__pkg__",
        "//garray/containers:__pkg__",
        "//garray/remote:__pkg__",
        "//garray/sync:__pkg__",
    ],
    deps = [
        "//garray/base",
        "//garray/layout",
        "//garray/rma",
        "//garray/team",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

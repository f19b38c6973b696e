load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "containers",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//garray/c:__pkg__",
        "//garray/io:__pkg__",
        "//garray/remote:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//garray/array",
        "//garray/base",
        "//garray/check",
        "//garray/exchange",
        "//garray/layout",
        "//garray/rma",
        "//garray/serve",
        "//garray/team",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/container:node_hash_map",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@xxhash",
    ],
)

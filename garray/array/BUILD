load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "array",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//garray:__pkg__",
        "//garray/algorithms:__pkg__",
        "//garray/c:__pkg__",
        "//garray/containers:__pkg__",
        "//garray/doctor:__pkg__",
        "//garray/halo:__pkg__",
        "//garray/io:__pkg__",
        "//garray/linear:__pkg__",
        "//garray/sync:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "//garray/base",
        "//garray/check",
        "//garray/exchange",
        "//garray/layout",
        "//garray/rma",
        "//garray/serve",
        "//garray/team",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

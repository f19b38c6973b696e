load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "base",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["**/*.h"]),
    copts = [
        "-ftree-vectorize",
        "-ffp-contract=off",  # A scaled sum rounds alike on every processor and on both paths.
    ],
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
        "//garray/layout:__pkg__",
        "//garray/linear:__pkg__",
        "//garray/remote:__pkg__",
        "//garray/rma:__pkg__",
        "//garray/serve:__pkg__",
        "//garray/sync:__pkg__",
        "//garray/team:__pkg__",
        "//garray/text:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
        "@spdlog",
        "@xxhash",
    ],
)

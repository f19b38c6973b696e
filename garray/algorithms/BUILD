load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "algorithms",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(
        [
            "*.h",
            "internal/*.h",
        ],
        exclude = ["any_algorithms.h"],
    ),
    visibility = [
        "//garray:__pkg__",
        "//garray/halo:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "//garray/array",
        "//garray/base",
        "//garray/exchange",
        "//garray/layout",
        "//garray/rma",
        "//garray/team",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

# The algorithms compiled for every element type. A program that uses none of them links none.
garray_library(
    name = "any",
    srcs = glob(["internal/any/*"]),
    hdrs = ["any_algorithms.h"],
    copts = ["-ftree-vectorize"],
    visibility = ["//garray:__pkg__"],
    deps = [
        ":algorithms",
        "//garray/array",
        "//garray/base",
        "//garray/layout",
        "//garray/team",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

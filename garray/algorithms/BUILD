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
    copts = ["-ffp-contract=off"],  # A sum of products rounds alike on every processor.
    visibility = [
        "//garray:__pkg__",
        "//garray/halo:__pkg__",
        "//garray/linear:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        "//garray/array",
        "//garray/base",
        "//garray/exchange",
        "//garray/layout",
        "//garray/rma",
        "//garray/team",
        "@com_google_absl//absl/container:inlined_vector",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

# The algorithms compiled for every element type. A program that uses none of them links none.
garray_library(
    name = "any",
    srcs = glob(["internal/any/*.cc"]),
    hdrs = [
        "any_algorithms.h",
        "internal/any/typed_call.h",
    ],
    copts = ["-ftree-vectorize"],
    visibility = [
        "//garray:__pkg__",
        "//garray/linear:__pkg__",
    ],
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

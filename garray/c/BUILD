load("//tools:rules.bzl", "garray_library")

_DEPS = [
    "//garray",
    "//garray/base",
    "@com_google_absl//absl/functional:function_ref",
    "@com_google_absl//absl/status",
    "@com_google_absl//absl/status:statusor",
    "@com_google_absl//absl/strings",
]

garray_library(
    name = "c",
    srcs = glob(
        ["internal/*.cc"],
        exclude = [
            "internal/checkpoint.cc",
            "internal/linear.cc",
        ],
    ),
    hdrs = glob(
        ["**/*.h"],
        exclude = [
            "checkpoint.h",
            "linear.h",
        ],
    ),
    visibility = ["//visibility:public"],
    deps = _DEPS + [
        "//garray/team",
        "@mpi",
    ],
)

# Apart from the rest, since it needs HDF5.
garray_library(
    name = "checkpoint",
    srcs = ["internal/checkpoint.cc"],
    hdrs = ["checkpoint.h"],
    visibility = ["//visibility:public"],
    deps = _DEPS + [
        ":c",
        "//garray/io",
    ],
)

# Likewise, since it needs a BLAS.
garray_library(
    name = "linear",
    srcs = ["internal/linear.cc"],
    hdrs = ["linear.h"],
    visibility = ["//visibility:public"],
    deps = _DEPS + [
        ":c",
        "//garray/linear",
    ],
)

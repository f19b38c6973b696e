load("//tools:rules.bzl", "garray_library")

_DEPS = [
    "//garray",
    "//garray/algorithms",
    "//garray/algorithms:any",
    "//garray/array",
    "//garray/base",
    "//garray/layout",
    "//garray/rma",
    "//garray/team",
    "@com_google_absl//absl/functional:function_ref",
    "@com_google_absl//absl/status",
    "@com_google_absl//absl/status:statusor",
    "@com_google_absl//absl/strings",
]

# Everything. Without a BLAS, wildcards skip it.
garray_library(
    name = "linear",
    srcs = glob(["internal/dense/*.cc"]),
    hdrs = [
        "multiply.h",
        "scalapack.h",
    ] + glob(["internal/dense/*.h"]),
    visibility = ["//visibility:public"],
    deps = _DEPS + [
        ":sparse",
        "@blas",
        "@mpi",
    ],
)

# Sparse matrices, which need no BLAS.
garray_library(
    name = "sparse",
    srcs = glob(["internal/*.cc"]),
    hdrs = [
        "multiply_options.h",
        "read_matrix.h",
        "sparse_matrix.h",
        "sparse_multiply.h",
    ] + glob(["internal/*.h"]),
    copts = ["-ftree-vectorize"],
    visibility = ["//visibility:public"],
    deps = _DEPS + [
        "//garray/graph:parts",
        "//garray/graph/files",
    ],
)

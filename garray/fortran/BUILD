load("@blas//:module.bzl", HAS_BLAS = "FOUND")
load("//tools:rules.bzl", "garray_library")
load(":rules.bzl", "fortran_module")

fortran_module(
    name = "garray",
    src = "garray.f90",
)

# What the module's interfaces name. Each converts its arguments, and calls the C API.
garray_library(
    name = "fortran",
    srcs = ["garray.o"] + glob(
        ["internal/*"],
        exclude = ["internal/no_linear.cc" if HAS_BLAS else "internal/linear.cc"],
    ),
    visibility = ["//visibility:public"],
    deps = [
        "//garray",
        "//garray/base",
        "//garray/c",
        "//garray/team",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@fortran",
        "@mpi",
    ] + (["//garray/c:linear"] if HAS_BLAS else []),
)

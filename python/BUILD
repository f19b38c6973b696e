load("@blas//:module.bzl", HAS_BLAS = "FOUND")
load("@hdf5//:module.bzl", HAS_HDF5 = "FOUND")
load("//tools:rules.bzl", "garray_binary")

# The module garray._core. `pip install` builds it, through build_hook.py.
garray_binary(
    name = "_core.so",
    srcs = glob(
        ["binding/*"],
        exclude = [
            "binding/no_checkpoints.cc" if HAS_HDF5 else "binding/checkpoints.cc",
            "binding/no_dense.cc" if HAS_BLAS else "binding/dense.cc",
        ],
    ),
    copts = [
        "-fPIC",
        "-fvisibility=hidden",
    ],
    linkopts = ["-Wl,-rpath,$$ORIGIN"],  # The shared libraries lie beside it.
    linkshared = True,
    deps = [
        "//packaging:garray-io-shared" if HAS_HDF5 else "//packaging:garray-shared",
        "@python_build//:nanobind",
    ] + (["//packaging:garray-linear-shared"] if HAS_BLAS else []),
)

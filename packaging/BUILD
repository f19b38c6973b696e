load(":package.bzl", "garray_package")

# The archives that tools/install unpacks.

_CORE = [
    "//garray",
    "//garray/c",
    "//garray/graph",
    "//garray/graph/files",
]

garray_package(
    name = "garray",
    files = {
        "garray.pc": "lib/pkgconfig",
        "garrayConfig.cmake": "lib/cmake/garray",
        "garrayConfigVersion.cmake": "lib/cmake/garray",
        "//garray/doctor:garray-doctor": "bin",
    },
    libraries = _CORE,
    module = "@mpi//:module",
)

garray_package(
    name = "garray-io",
    files = {
        "garray-io.pc": "lib/pkgconfig",
    },
    libraries = ["//garray/io"],
    module = "@hdf5//:module",
    without = _CORE,
)

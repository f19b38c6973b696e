load(":merged_library.bzl", "merged_library")
load(":package.bzl", "garray_package")

merged_library(
    name = "garray-shared",
    library = "garray",
    packages = [
        "//garray",
        "//garray/c",
        "//garray/graph",
        "//garray/graph/files",
        "//garray/text",
    ],
    visibility = ["//visibility:public"],
)

# Whatever needs HDF5.
merged_library(
    name = "garray-io-shared",
    base = ":garray-shared",
    library = "garray-io",
    packages = [
        "//garray/c:checkpoint",
        "//garray/io",
    ],
    visibility = ["//visibility:public"],
)

# The archives that tools/install unpacks.

garray_package(
    name = "garray",
    files = {
        "garrayConfig.cmake": "lib/cmake/garray",
        "garrayConfigVersion.cmake": "lib/cmake/garray",
        "//garray/doctor:garray-doctor": "bin",
    },
    library = ":garray-shared",
    module = "@mpi//:module",
    pkg_config = "garray.pc",
)

garray_package(
    name = "garray-io",
    library = ":garray-io-shared",
    module = "@hdf5//:module",
    pkg_config = "garray-io.pc",
)

load("@blas//:module.bzl", HAS_BLAS = "FOUND")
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
        "//garray/linear:sparse",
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

# Whatever needs a BLAS.
merged_library(
    name = "garray-linear-shared",
    base = ":garray-shared",
    library = "garray-linear",
    packages = [
        "//garray/c:linear",
        "//garray/linear",
    ],
    visibility = ["//visibility:public"],
)

merged_library(
    name = "garray-fortran-shared",
    base = ":garray-linear-shared" if HAS_BLAS else ":garray-shared",
    library = "garray-fortran",
    packages = ["//garray/fortran"],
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

garray_package(
    name = "garray-linear",
    library = ":garray-linear-shared",
    module = "@blas//:module",
    pkg_config = "garray-linear.pc",
)

garray_package(
    name = "garray-fortran",
    files = {"//garray/fortran:garray.mod": "include/garray/fortran"},
    library = ":garray-fortran-shared",
    module = "@fortran//:module",
    pkg_config = "garray-fortran.pc",
)

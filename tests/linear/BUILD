load("//tools:rules.bzl", "mpi_test")

package(default_testonly = True)

mpi_test(
    name = "linear_test",
    srcs = glob(["*.cc"]),
    env = {"OPENBLAS_NUM_THREADS": "1"},
    tags = ["hosts"],
    deps = [
        "//garray/graph",
        "//garray/linear",
        "//tests:mpi_test",
    ],
)

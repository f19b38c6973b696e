load("//tools:rules.bzl", "mpi_test")

package(default_testonly = True)

mpi_test(
    name = "any_test",
    srcs = [
        "algorithms_test.cc",
        "array_test.cc",
        "containers_test.cc",
        "types.h",
        "value_test.cc",
    ],
    copts = ["-O0"],
    tags = ["hosts"],
    deps = [
        "//garray/c",
        "//tests:mpi_test",
    ],
)

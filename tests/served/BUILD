load("//tools:rules.bzl", "mpi_test")

package(default_testonly = True)

mpi_test(
    name = "served_test",
    srcs = [
        "choice_test.cc",
        "fixture.h",
        "load_test.cc",
        "messages_test.cc",
        "order_test.cc",
    ],
    ranks = [
        2,
        3,
        5,
    ],
    tags = [
        "hosts",
        "threads",
    ],
    deps = ["//tests:mpi_test"],
)

mpi_test(
    name = "billion_test",
    srcs = ["billion_test.cc"],
    copts = ["-O2"],
    ranks = [2],
    tags = ["manual"],
    timeout_seconds = 800,
    deps = ["//tests:mpi_test"],
)

load("//tools:rules.bzl", "mpi_test")

# tools/check-install builds the other programs here, against an installation.

mpi_test(
    name = "shared_test",
    srcs = ["everything.cc"],
    copts = ["-O0"],
    ranks = [2],
    tags = ["nosan"],
    deps = ["//packaging:garray-io-shared"],
)

sh_test(
    name = "checks_test",
    size = "small",
    srcs = ["checks_test.sh"],
    data = [
        "//tools:check-boundary",
        "//tools:check-headers",
    ],
)

load("//tools:rules.bzl", "garray_binary", "garray_c_binary")

package(default_testonly = True)

# Building these compiles every block of C++ and of C in the manual.
genrule(
    name = "extract",
    srcs = [
        "//:README.md",
        "//docs",
    ],
    outs = [
        "blocks.c",
        "blocks.cc",
    ],
    cmd = "$(location extract.py) $(OUTS) $(SRCS)",
    tools = ["extract.py"],
)

_LENIENT = [
    "-O0",
    "-Wno-conversion",
    "-Wno-unused",
    "-Wno-unused-parameter",
]

garray_binary(
    name = "cxx_blocks",
    srcs = [
        "context.h",
        ":blocks.cc",
    ],
    copts = _LENIENT,
    deps = [
        "//garray",
        "//garray/c",
        "//garray/graph",
        "//garray/graph/files",
        "//garray/io",
        "//garray/linear",
        "//garray/text",
        "@scalapack",
    ],
)

garray_c_binary(
    name = "c_blocks",
    srcs = [":blocks.c"],
    deps = ["//garray/c"],
)

# The whole programs also run.
sh_test(
    name = "docs_test",
    srcs = ["docs_test.sh"],
    data = [
        ":c_blocks",
        ":cxx_blocks",
        "//benchmarks:tutorial_kernels.h",
        "//docs",
        "//tests:expect.sh",
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "mpi",
    ],
)

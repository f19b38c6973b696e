load("//tools:rules.bzl", "garray_library", "garray_test", "mpi_test")

package(default_testonly = True)

garray_library(
    name = "support",
    srcs = ["support.cc"],
    hdrs = ["support.h"],
    copts = ["-O1"],
    deps = [
        "//garray/graph/files:parsers",
        "@zlib",
    ],
)

garray_test(
    name = "parsers_test",
    srcs = [
        "check.h",
        "formats_test.cc",
        "names_test.cc",
        "property_test.cc",
        "tables_test.cc",
    ],
    deps = [
        ":support",
        "@com_google_absl//absl/strings",
    ],
)

mpi_test(
    name = "read_graph_test",
    srcs = [
        "exhaustion_test.cc",
        "read_graph_test.cc",
    ],
    deps = [
        ":support",
        "//garray/graph/files",
        "//tests:failing_allocator",
        "//tests:mpi_test",
    ],
)

# Only compiled here; docs/graph-files.md says how to run it.
garray_library(
    name = "fuzz",
    srcs = ["fuzz.cc"],
    deps = [":support"],
)

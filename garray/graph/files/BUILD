load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "files",
    srcs = ["internal/read_graph.cc"],
    hdrs = ["read_graph.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":parsers",
        "//garray",
        "//garray/graph",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
    ],
)

# Everything that needs no MPI.
garray_library(
    name = "parsers",
    srcs = [
        "internal/adjacency_list.cc",
        "internal/byte_source.cc",
        "internal/columns.cc",
        "internal/dimacs.cc",
        "internal/edge_list.cc",
        "internal/fields.cc",
        "internal/foreign_formats.cc",
        "internal/graph_file.cc",
        "internal/line_reader.cc",
        "internal/matrix_market.cc",
        "internal/metis.cc",
        "internal/names.cc",
        "internal/preamble.cc",
    ],
    hdrs = [
        "internal/byte_source.h",
        "internal/columns.h",
        "internal/fields.h",
        "internal/foreign_formats.h",
        "internal/graph_file.h",
        "internal/line_reader.h",
        "internal/names.h",
        "options.h",
        "internal/parser.h",
        "internal/preamble.h",
    ],
    visibility = ["//tests/graph_files:__pkg__"],
    deps = [
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@zlib",
    ],
)

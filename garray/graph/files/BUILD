load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "files",
    srcs = ["read_graph.cc"],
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
        "adjacency_list.cc",
        "byte_source.cc",
        "columns.cc",
        "dimacs.cc",
        "edge_list.cc",
        "fields.cc",
        "foreign_formats.cc",
        "graph_file.cc",
        "line_reader.cc",
        "matrix_market.cc",
        "metis.cc",
        "names.cc",
        "preamble.cc",
    ],
    hdrs = [
        "byte_source.h",
        "columns.h",
        "fields.h",
        "foreign_formats.h",
        "graph_file.h",
        "line_reader.h",
        "names.h",
        "options.h",
        "parser.h",
        "preamble.h",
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

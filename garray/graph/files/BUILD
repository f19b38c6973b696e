load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "files",
    srcs = ["internal/read_graph.cc"],
    hdrs = [
        "internal/read_entries.h",
        "read_graph.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":parsers",
        "//garray",
        "//garray/graph",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings",
        "@spdlog",
    ],
)

# Everything that needs no MPI.
garray_library(
    name = "parsers",
    srcs = glob(
        ["internal/*.cc"],
        exclude = ["internal/read_graph.cc"],
    ),
    hdrs = ["options.h"] + glob(
        ["internal/*.h"],
        exclude = ["internal/read_entries.h"],
    ),
    visibility = ["//tests/graph_files:__pkg__"],
    deps = [
        "//garray/graph:plain",
        "//garray/text:lines",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

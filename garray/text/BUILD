load("//tools:rules.bzl", "garray_library")

garray_library(
    name = "text",
    srcs = [
        "internal/file_share.cc",
        "internal/text_reader.cc",
    ],
    hdrs = [
        "internal/file_share.h",
        "text_options.h",
        "text_reader.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":lines",
        "//garray",
        "//garray/base",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

# It needs no MPI.
garray_library(
    name = "lines",
    srcs = [
        "internal/byte_source.cc",
        "internal/line_reader.cc",
    ],
    hdrs = [
        "internal/byte_source.h",
        "line_reader.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@zlib",
    ],
)

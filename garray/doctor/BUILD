load("//tools:rules.bzl", "garray_binary")

garray_binary(
    name = "garray-doctor",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = ["-O1"],
    visibility = ["//visibility:public"],
    deps = [
        "//garray",
        "//garray/array",
        "//garray/base",
        "//garray/layout",
        "//garray/rma",
        "//garray/team",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
        "@mpi",
    ],
)

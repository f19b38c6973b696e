load("//tools:rules.bzl", "garray_library", "garray_test")

garray_library(
    name = "edge_list",
    srcs = ["edge_list.cc"],
    hdrs = ["edge_list.h"],
    deps = [
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

garray_test(
    name = "edge_list_test",
    srcs = ["edge_list_test.cc"],
    deps = [
        ":edge_list",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/strings",
    ],
)

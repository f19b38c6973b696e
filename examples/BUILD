load("//tools:rules.bzl", "garray_binary", "garray_library", "garray_test")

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

garray_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    copts = ["-O1"],  # CLI11 is slow to optimise, and runs once.
    deps = [
        "@cli11",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

garray_binary(
    name = "hello",
    srcs = ["hello.cc"],
    deps = ["//garray"],
)

garray_binary(
    name = "degrees",
    srcs = ["degrees.cc"],
    deps = [
        ":command_line",
        ":edge_list",
        "//garray",
        "@com_google_absl//absl/strings",
    ],
)

sh_test(
    name = "degrees_test",
    srcs = ["degrees_test.sh"],
    args = [
        "1",
        "2",
        "5",
    ],
    data = [
        ":degrees",
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "hosts",
        "mpi",
    ],
)

[garray_binary(
    name = example,
    srcs = [example + ".cc"],
    deps = [
        ":command_line",
        "//garray",
        "@com_google_absl//absl/strings",
    ],
) for example in [
    "gups",
    "tasks",
]]

# Examples that check their own results. The sizes leave uneven shares, batches and tiles.
[sh_test(
    name = name + "_test",
    srcs = ["verified_test.sh"],
    args = command.split(" "),
    data = [
        ":" + command.split(" ")[0],
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "hosts",
        "mpi",
    ],
) for name, command in {
    "gups": "gups --log-size=12 --batch=1000",
    "gups_collective": "gups --log-size=12 --batch=1820 --collective",
    "tasks": "tasks --order=50 --tile=16",
}.items()]

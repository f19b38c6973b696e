load("//garray/fortran:rules.bzl", "fortran_binary")
load("//tools:rules.bzl", "garray_binary", "garray_c_binary", "garray_library")

garray_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = [
        "command_line.h",
        "team_options.h",
    ],
    copts = ["-O0"],  # CLI11 is slow to optimise, and runs once.
    visibility = ["//:__subpackages__"],
    deps = [
        "//garray",
        "@cli11",
        "@com_google_absl//absl/status",
        "@com_google_absl//absl/status:statusor",
        "@com_google_absl//absl/strings",
    ],
)

garray_library(
    name = "conjugate_gradients",
    hdrs = ["conjugate_gradients.h"],
    visibility = ["//benchmarks:__pkg__"],
    deps = ["//garray"],
)

fortran_binary(
    name = "heat",
    src = "heat.f90",
)

garray_binary(
    name = "hello",
    srcs = ["hello.cc"],
    deps = ["//garray"],
)

garray_c_binary(
    name = "histogram",
    srcs = ["histogram.c"],
    deps = ["//garray/c"],
)

garray_c_binary(
    name = "inspect",
    srcs = ["inspect.c"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//garray/c",
        "//garray/c:checkpoint",
    ],
)

garray_binary(
    name = "degrees",
    srcs = ["degrees.cc"],
    deps = [
        ":command_line",
        "//garray",
        "//garray/graph/files",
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
        "example",
        "exclusive",
        "hosts",
        "mpi",
    ],
)

[garray_binary(
    name = program,
    srcs = [program.replace("-", "_") + ".cc"],
    deps = ["//examples/graph_driver"],
) for program in [
    "garray-graph",
    "graph",
]]

[sh_test(
    name = "graph_{}_test".format(part),
    srcs = ["graph_test.sh"],
    args = [part],
    data = [
        ":garray-graph",
        ":graph",
        "//tools:launchers",
    ],
    tags = tags + [
        "example",
        "exclusive",
        "mpi",
    ],
) for part, tags in {
    "command": ["hosts"],
    "misuse": [],
    "results": ["hosts"],
}.items()]

[garray_binary(
    name = example,
    srcs = [example + ".cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":command_line",
        "//garray",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ] + deps,
) for example, deps in {
    "cg": [":conjugate_gradients"],
    "gups": [],
    "kvstore": ["//garray/io"],
    "solve": [
        "//garray/linear",
        "@scalapack",
    ],
    "stencil": ["//garray/io"],
    "tasks": [],
    "toposort": [],
    "transpose": [],
    "wordcount": ["//garray/text"],
}.items()]

garray_binary(
    name = "kmers",
    srcs = ["kmers.cc"] + glob(["kmer_parts/*"]),
    deps = [
        ":command_line",
        "//garray",
        "//garray/text",
        "@com_google_absl//absl/strings",
    ],
)

[sh_test(
    name = example + "_test",
    srcs = [example + "_test.sh"],
    data = [
        ":" + example,
        "//tools:launchers",
    ],
    tags = [
        "example",
        "exclusive",
        "hosts",
        "mpi",
    ],
) for example in [
    "kmers",
    "wordcount",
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
        "example",
        "exclusive",
        "hosts",
        "mpi",
    ],
) for name, command in {
    "cg": "cg --size=23",
    "gups": "gups --log-size=12 --batch=1000",
    "gups_collective": "gups --log-size=12 --batch=1820 --collective",
    "heat": "heat",
    "histogram": "histogram",
    "kvstore": "kvstore --records=50 --operations=1000",
    "kvstore_batch": "kvstore --records=500 --operations=1000 --batch=64",
    "kvstore_uniform": "kvstore --records=70001 --operations=500 --mix=A --keys=uniform",
    "solve": "solve --order=53 --block=4",
    "stencil": "stencil --size=37 --steps=25",
    "stencil_tiny": "stencil --size=2 --steps=3",
    "tasks": "tasks --order=50 --tile=16",
    "toposort": "toposort --rows=3001",
    "toposort_tiny": "toposort --rows=2",
    "transpose_fence": "transpose --order=50 --tile=7 --completion=fence",
    "transpose_flush": "transpose --order=50 --tile=7 --completion=flush",
    "transpose_flush_all": "transpose --order=50 --tile=7 --completion=flush-all --puts=4",
    "transpose_flush_local": "transpose --order=50 --tile=7 --completion=flush-local",
    "transpose_tiny": "transpose --order=2",
}.items()]

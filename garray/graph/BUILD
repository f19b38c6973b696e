load("//tools:rules.bzl", "garray_library")

_WITHOUT_MPI = [
    "graph_options.h",
    "internal/name_list.h",
    "internal/scramble.h",
]

_KERNELS = [
    "betweenness.h",
    "bfs.h",
    "clustering.h",
    "communities.h",
    "components.h",
    "cores.h",
    "page_rank.h",
    "shortest_paths.h",
    "strong_components.h",
    "triangles.h",
]

# Everything. The kernels use only the public headers of `parts`; see tools/check-boundary.
garray_library(
    name = "graph",
    srcs = glob(["internal/kernels/*.cc"]),
    hdrs = _KERNELS + glob(["internal/kernels/*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        ":parts",
        "//garray",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_absl//absl/container:flat_hash_set",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
    ],
)

# The graph, and what kernels are written from. It is built on the public API alone: the core's own
# packages are not visible from here.
garray_library(
    name = "parts",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(
        [
            "*.h",
            "internal/*.h",
        ],
        exclude = _WITHOUT_MPI + _KERNELS,
    ),
    visibility = ["//garray:__subpackages__"],
    deps = [
        ":plain",
        "//garray",
        "@com_google_absl//absl/cleanup",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/hash",
        "@com_google_absl//absl/strings",
    ],
)

# What the parsers of files need too.
garray_library(
    name = "plain",
    hdrs = _WITHOUT_MPI,
    visibility = ["//garray/graph/files:__pkg__"],
)

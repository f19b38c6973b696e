# The record of release 0.1, commit a83b8e2: programs that use each of its public calls, classes,
# options, macros, header paths, build targets and flags, as a user's programs would.
#
# NEVER EDIT THESE TO FOLLOW A CHANGE. If one stops building or passing, so do users' programs: mend
# the library. A later release adds a folder of its own beside this one, for what it adds.
#
# They use none of the other tests' helpers, which may change, and only what the manual promises.

load("//tools:rules.bzl", "mpi_test")

package(default_testonly = True)

[mpi_test(
    name = name + "_test",
    srcs = srcs,
    copts = ["-O0"],
    ranks = [
        2,
        3,
    ],
    timeout_seconds = 120,
    deps = deps,
) for name, srcs, deps in [
    (
        "c",
        ["c_api.c"],
        ["//garray/c"],
    ),
    (
        "checkpoints",
        [
            "checkpoints.cc",
            "require.h",
        ],
        [
            "//garray",
            "//garray/io",
        ],
    ),
    (
        "cxx",
        [
            "algorithms.cc",
            "arrays.cc",
            "containers.cc",
            "coordination.cc",
            "graphs.cc",
            "headers.cc",
            "layouts.cc",
            "main.cc",
            "require.h",
            "teams.cc",
        ],
        [
            "//garray",
            "//garray/graph",
            "//garray/graph/files",
        ],
    ),
]]

_PUBLIC = [
    "//garray",
    "//garray/c",
    "//garray/doctor:garray-doctor",
    "//garray/graph",
    "//garray/graph/files",
    "//garray/io",
]

# Those of them that another project may depend on.
genquery(
    name = "public_targets",
    expression = "attr(visibility, '//visibility:public', set({}))".format(" ".join(_PUBLIC)),
    scope = _PUBLIC,
)

[sh_test(
    name = part + "_programs_test",
    srcs = ["programs_test.sh"],
    args = [part],
    data = data + ["//tools:launchers"],
    tags = [
        "exclusive",
        "mpi",
    ] + (["manual"] if part == "graphs" else []),  # Until //examples lets this package see those.
) for part, data in {
    "checkpoints": [
        "//examples:kvstore",
        "//examples:stencil",
    ],
    "core": [
        ":cxx_test_bin",
        ":public_targets",
        "//examples:gups",
        "//examples:tasks",
        "//examples:transpose",
        "//examples:wordcount",
        "//garray/doctor:garray-doctor",
    ],
    "graphs": [
        "//examples:degrees",
        "//examples:graph",
        "//examples:hello",
        "//examples:histogram",
    ],
}.items()]

load("//tools:rules.bzl", "garray_binary")

# SMPI loads a copy of this for each rank. tools/simulate builds and runs it.
garray_binary(
    name = "scale.so",
    srcs = [
        "counters.cc",
        "counters.h",
        "reduction.cc",
        "scale.cc",
    ],
    copts = ["-fPIC"],
    linkopts = ["-Wl,-Bsymbolic"],  # So that each copy calls its own counters.
    linkshared = True,
    tags = ["manual"],
    deps = [
        "//garray",
        "//garray/graph",
        "@com_google_absl//absl/functional:function_ref",
        "@com_google_absl//absl/strings:str_format",
        "@mpi",
    ],
)

"""Build rules for garray's own code. Their warning flags do not reach code that uses garray."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

# .ci/run adds -Werror, so that a newer compiler's warnings stop no user's build.
_WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wno-sign-conversion",  # Clang counts it among those; indices are signed throughout.
    "-Wno-missing-field-initializers",  # Option structs are filled in by name, in part.
]
_COPTS = _WARNINGS + [
    "-std=c++20",
    "-Wno-subobject-linkage",  # GCC takes the sources that a unit includes for headers,
    "-Wno-unknown-warning-option",  # and Clang does not know that flag.
]

# Tests spend longer compiling than running.
_TEST_COPTS = [
    "-O1",
    "-Wno-dangling-else",  # GoogleTest's macros cause it under any `if` without braces.
]

def _as_one_unit(name, srcs):
    """Returns `srcs` with its C++ files replaced by one that includes them all, and those files.

    A compiler spends most of its time on system headers, and so reads those once for a target.
    """
    parts = [file for file in srcs if file.endswith(".cc")]
    if len(parts) < 2:
        return srcs, []
    unit = name + "_unit.cc"
    native.genrule(
        name = name + "_unit",
        outs = [unit],
        cmd = "printf '#include \"{}/%s\"\\n' {} >$@".format(native.package_name(), " ".join(parts)),
    )
    return [unit] + [file for file in srcs if file not in parts], parts

def _holder(name, parts):
    """The dependencies through which a program's unit finds its `parts`."""
    if not parts:
        return []
    cc_library(name = name + "_parts", textual_hdrs = parts)
    return [name + "_parts"]

def garray_library(name, srcs = [], copts = [], **kwargs):
    """A static cc_library with garray's warnings, which may be linked into a shared one.

    Its sources are compiled as one unit, so their private names differ.

    Args:
      name: The library.
      srcs: Its sources and private headers.
      copts: Further compiler flags.
      **kwargs: Passed to cc_library.
    """
    srcs, parts = _as_one_unit(name, srcs)
    cc_library(
        name = name,
        srcs = srcs,
        textual_hdrs = parts,
        copts = _COPTS + ["-fPIC", "-fno-semantic-interposition"] + copts,
        linkstatic = True,
        **kwargs
    )

def garray_c_binary(name, copts = [], **kwargs):
    """A program in strict C11."""
    cc_binary(name = name, copts = ["-std=c11", "-Wpedantic", "-Wno-unknown-warning-option"] + _WARNINGS + copts, **kwargs)

def garray_binary(name, srcs, deps = [], copts = [], **kwargs):
    """A cc_binary with garray's warnings, whose sources are compiled as one unit."""
    srcs, parts = _as_one_unit(name, srcs)
    cc_binary(name = name, srcs = srcs, deps = deps + _holder(name, parts), copts = _COPTS + copts, **kwargs)

def garray_test(name, srcs, deps = [], copts = [], size = "small", **kwargs):
    """A GoogleTest without MPI, with GoogleTest's own main."""
    srcs, parts = _as_one_unit(name, srcs)
    cc_test(
        name = name,
        srcs = srcs,
        size = size,
        copts = _COPTS + _TEST_COPTS + copts,
        deps = deps + _holder(name, parts) + ["@com_google_googletest//:gtest_main"],
        **kwargs
    )

def _bazel_timeout(seconds):
    """The shortest of Bazel's limits that lets the launcher's own limit strike first."""
    for timeout, limit in [("short", 60), ("moderate", 300), ("long", 900)]:
        if seconds + 15 <= limit:
            return timeout
    return "eternal"

def mpi_test(
        name,
        srcs,
        deps,
        ranks = [1, 2, 3, 5],
        timeout_seconds = 240,
        tags = [],
        args = [],
        env = {},
        copts = [],
        **kwargs):
    """A test program, NAME_bin, run under mpirun as NAME_np1, NAME_np2, ... and all as NAME.

    Args:
      name: The test suite.
      srcs: The program's sources.
      deps: Its libraries, one of which supplies main.
      ranks: The rank counts to run it on. Each test is tagged with its own: np1, np2, ...
      timeout_seconds: When a run counts as hung.
      tags: "hosts" also runs it across hosts (--config=hosts); "threads" also under
        ThreadSanitizer; "nosan" never under a sanitizer; "manual" with "large" only on request.
      args: The program's arguments.
      env: The program's environment.
      copts: Further compiler flags.
      **kwargs: Passed to the program's cc_binary.
    """
    program = name + "_bin"
    binary = garray_c_binary if srcs[0].endswith(".c") else garray_binary
    binary(
        name = program,
        testonly = True,
        srcs = srcs,
        copts = _TEST_COPTS + copts,
        tags = ["manual"],  # Built only for the tests that are selected.
        deps = deps,
        **kwargs
    )
    for count in ranks:
        native.sh_test(
            name = "{}_np{}".format(name, count),
            timeout = _bazel_timeout(timeout_seconds),
            srcs = ["//tools:mpi-test"],
            args = [str(count), str(timeout_seconds), "$(rootpath :{})".format(program)] + args,
            data = [program, "//tools:launchers"],
            env = env,
            tags = tags + ["exclusive", "mpi", "np{}".format(count)],
        )
    native.test_suite(
        name = name,
        tags = ["manual"],  # Wildcards already match its tests.
        tests = ["{}_np{}".format(name, count) for count in ranks],
    )

load("//garray/fortran:rules.bzl", "fortran_binary")

package(default_testonly = True)

fortran_binary(
    name = "module_checks",
    src = "module_checks.f90",
)

sh_test(
    name = "module_test",
    srcs = ["module_test.sh"],
    data = [
        ":module_checks",
        "//tests:expect.sh",
        "//tools:launchers",
    ],
    tags = [
        "exclusive",
        "hosts",
        "mpi",
    ],
)

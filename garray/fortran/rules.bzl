"""Compiles Fortran with gfortran. Without that, wildcards skip whatever needs the results."""

load("@fortran//:module.bzl", "COMPILER", "MPI_WRAPPER")
load("@rules_cc//cc:defs.bzl", "cc_binary")

# tools/lint adds the warnings.
_FLAGS = "-std=f2018 -O2 -fPIC"

def fortran_module(name, src):
    """Makes NAME.o and NAME.mod from the source of the module NAME."""
    native.genrule(
        name = name + "_module",
        srcs = [src],
        outs = [name + ".o", name + ".mod"],
        cmd = "{} {} -c $< -J $(@D) -o $(location {}.o)".format(COMPILER, _FLAGS, name),
        tags = ["manual"],
        visibility = ["//:__subpackages__"],
    )

def fortran_binary(name, src, deps = [], **kwargs):
    """A program that uses the modules of garray and of Open MPI."""
    module = "//garray/fortran:garray.mod"
    native.genrule(
        name = name + "_object",
        srcs = [src, module],
        outs = [name + ".o"],
        cmd = "{} {} -c $(location {}) -I $$(dirname $(location {})) -o $@".format(MPI_WRAPPER, _FLAGS, src, module),
        tags = ["manual"],
    )
    cc_binary(name = name, srcs = [name + ".o"], deps = deps + ["//garray/fortran", "@mpi_fortran"], **kwargs)

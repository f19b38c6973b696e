#!/usr/bin/env python3
"""Runs clang-tidy on the given files, from the project's root, several to a translation unit.

Much of clang-tidy's time goes into reading system headers, and a unit pays for those once.
Files that define the same name go into different units. A unit that still does not compile is
split, so grouping affects only the time taken.
"""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import nanobind
import numpy

COMMAND = ["clang-tidy-22", "--quiet", "--config-file=.clang-tidy"]
MAX_SOURCES_PER_UNIT = 30
PKG_CONFIG_MODULES = [os.environ.get("GARRAY_MPI", "ompi-c"), "hdf5-openmpi", "petsc", "spdlog"]
ENTRY_POINTS = ["main", "Main"]  # Every program has these, so each file's get their own names.

# In Google style, what a source file defines at namespace scope begins in the first column.
DEFINITION = re.compile(
    r"^(?:(?:class|struct|enum class|enum|using) (\w+)[ ;]"
    r"|(?:TYPED_)?TEST\w*\((\w+,\s+\w+)\)"
    r"|(?!namespace)\w[^(={\n]*[ *&](\w+)(?:[(\[{;]| =))",
    re.MULTILINE,
)


@dataclass
class Unit:
    files: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def group(files: list[str]) -> list[list[str]]:
    units: list[Unit] = []
    for file in sorted(f for f in files if f.endswith(".cc")):
        names = {"".join(groups) for groups in DEFINITION.findall(Path(file).read_text())}
        names.difference_update(ENTRY_POINTS)
        for unit in units:
            if len(unit.files) < MAX_SOURCES_PER_UNIT and unit.names.isdisjoint(names):
                break
        else:
            unit = Unit()
            units.append(unit)
        unit.files.append(file)
        unit.names |= names
    # The headers of the C tests are C, and are checked through the files that include them.
    headers = [f for f in files if f.endswith(".h") and not f.startswith("tests/c/")]
    c_files = [[f] for f in files if f.endswith(".c")]
    return [unit.files for unit in units] + ([headers] if headers else []) + c_files


def compiler_flags(scratch: Path) -> list[str]:
    flags = subprocess.check_output(["pkg-config", "--cflags", *PKG_CONFIG_MODULES], text=True)
    system = [re.sub("^-I", "-isystem", flag) for flag in flags.split()]
    of_python = [sysconfig.get_path("include"), numpy.get_include(), nanobind.include_dir()]
    system += [f"-isystem{folder}" for folder in of_python]
    # GCC keeps this among its own headers. Clang has one too, for another compiler.
    header = "ISO_Fortran_binding.h"
    found = subprocess.check_output(["gfortran", f"-print-file-name=include/{header}"], text=True)
    (scratch / header).symlink_to(found.strip())
    system.append(f"-isystem{scratch}")
    return ["-I.", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", *system]


def check(files: list[str], flags: list[str]) -> list[str]:
    """Returns clang-tidy's findings, each with its notes."""
    suffix, standard = (".c", "-std=c11") if files[0].endswith(".c") else (".cc", "-std=c++20")
    with tempfile.NamedTemporaryFile("w", suffix=suffix) as source:
        for index, file in enumerate(files):
            for number, name in enumerate(ENTRY_POINTS):
                print(f"#define {name} Entry{number}Of{index}", file=source)
            print(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)', file=source)
            for name in ENTRY_POINTS:
                print(f"#undef {name}", file=source)
        source.flush()
        result = subprocess.run(
            [*COMMAND, source.name, "--", standard, *flags],
            capture_output=True,
            text=True,
            check=False,
        )
    if result.returncode == 0:
        return []
    if "[clang-diagnostic-error]" in result.stdout and len(files) > 1:
        half = len(files) // 2
        return check(files[:half], flags) + check(files[half:], flags)
    findings = re.split(r"^(?=\S+ error: )", result.stdout, flags=re.MULTILINE)
    return [f for f in findings if f] or [f"clang-tidy failed on {files}:\n{result.stderr}"]


def main() -> int:
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cores) as pool:
        flags = compiler_flags(Path(scratch))
        results = pool.map(lambda files: check(files, flags), group(sys.argv[1:]))
    # A header's findings come from every unit that includes it.
    findings = {f.partition("\n")[0]: f for result in results for f in result}
    print(*findings.values(), sep="", end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())

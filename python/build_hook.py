"""Has Bazel build the module garray._core and the shared libraries, and adds them to the wheel."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import nanobind
import numpy
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The pkg-config modules that the library needs beside MPI's, and Debian's packages of them.
LIBRARIES = {
    "absl_status": "libabsl-dev",
    "spdlog": "libspdlog-dev",
    "libxxhash": "libxxhash-dev",
    "zlib": "zlib1g-dev",
}
# Those of garray's libraries that may be left out, and the repository that each needs.
OPTIONAL_LIBRARIES = {"garray-io": "hdf5", "garray-linear": "blas"}


def has_module(name: str) -> bool:
    found = shutil.which("pkg-config")
    return found is not None and subprocess.call([found, "--exists", name]) == 0


def missing_tools() -> list[tuple[str, str]]:
    """Returns each thing that the build lacks, with its Debian package."""
    mpi = os.environ.get("GARRAY_MPI") or "ompi-c"
    needs = [
        (shutil.which("bazel"), "Bazel 4.2 or 7, or Bazelisk, as `bazel`", "bazel-bootstrap"),
        (shutil.which(os.environ.get("CC") or "g++"), "GCC 12 or Clang 19", "g++"),
        (shutil.which("pkg-config"), "pkg-config", "pkg-config"),
        (Path(sysconfig.get_path("include"), "Python.h").exists(), "Python.h", "python3-dev"),
        (
            has_module(mpi),
            f"an MPI, as the pkg-config module {mpi}; GARRAY_MPI names another",
            "libopenmpi-dev openmpi-bin",
        ),
        *(
            (has_module(name), f"the pkg-config module {name}", package)
            for name, package in LIBRARIES.items()
        ),
    ]
    return [(what, package) for found, what, package in needs if not found]


class BazelHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if missing := missing_tools():
            sys.exit(
                "garray is compiled as it is installed, and lacks:\n"
                + "".join(f"  {what}\n" for what, _ in missing)
                + "On Debian or Ubuntu: apt-get install "
                + " ".join(package for _, package in missing)
            )
        self.scratch = tempfile.TemporaryDirectory(prefix="garray-wheel-")
        # An editable installation takes the package from the checkout.
        editable = version == "editable"
        folder = Path(self.root, "python/garray") if editable else Path(self.scratch.name)
        for file in self.build_into(folder):
            if not editable:
                build_data["force_include"][str(file)] = f"garray/{file.name}"
        build_data.update(pure_python=False, infer_tag=True)

    def build_into(self, folder: Path) -> list[Path]:
        # A checkout in which Bazel has run is built in place. A copy that pip has made leaves
        # nothing behind.
        in_use = Path(self.root, "bazel-out").is_symlink()
        bazel = ["bazel"] if in_use else ["bazel", f"--output_base={self.scratch.name}/bazel"]
        folders = [sysconfig.get_path("include"), numpy.get_include(), nanobind.__path__[0]]
        # Bazel compiles everything again when PATH differs, and pip puts a new folder on it.
        path = [each for each in os.get_exec_path() if "pip-build-env" not in each]
        environment = os.environ | {
            "GARRAY_PYTHON_FOLDERS": ":".join(folders),
            "PATH": os.pathsep.join(path),
        }

        def run(*arguments: str) -> str:
            command = [*bazel, *arguments]
            return subprocess.check_output(command, cwd=self.root, env=environment, text=True)

        try:
            quiet = ["--experimental_convenience_symlinks=ignore", "--color=no", "--curses=no"]
            run("build", *quiet, "//python:_core.so")
            built = Path(run("info", "bazel-bin").strip())
            external = Path(run("info", "output_base").strip(), "external")
            version = self.metadata.version
            libraries = ["garray"] + [
                library
                for library, needs in OPTIONAL_LIBRARIES.items()
                if (external / needs / "module").read_text() != "none"
            ]
            files = {built / "python/_core.so": "_core" + sysconfig.get_config_var("EXT_SUFFIX")}
            for name in (f"lib{library}-{version}.so" for library in libraries):
                files[built / "packaging" / name] = name
            for name in files.values():
                (folder / name).unlink(missing_ok=True)
            return [Path(shutil.copy(file, folder / name)) for file, name in files.items()]
        except subprocess.CalledProcessError:
            sys.exit("Bazel could not build garray; its messages are above. See docs/install.md.")
        finally:
            if not in_use:
                subprocess.call([*bazel, "clean", "--expunge"], cwd=self.root, env=environment)

"""What `pip install` says when a tool is missing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("setting", "advice"),
    [({"GARRAY_MPI": "absent"}, "libopenmpi-dev"), ({"PATH": ""}, "bazel-bootstrap")],
)
def test_names_the_package(tmp_path, setting, advice):
    command = [
        sys.executable,
        "-B",
        "-m",
        "hatchling",
        "build",
        "--target=wheel",
        f"--directory={tmp_path}",
    ]
    result = subprocess.run(
        command,
        cwd=Path(__file__).parents[3],
        env=os.environ | setting,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode != 0
    assert advice in result.stderr
    assert "Traceback" not in result.stderr

"""The tests in this folder start jobs of their own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def launch(tmp_path):
    def run(*arguments, hosts=False, ranks=2):
        if hosts and os.geteuid() != 0:
            pytest.skip("hosts need root")
        options = ["--timeout", "60", *(["--hosts", "2"] if hosts else []), "-n", str(ranks)]
        result = subprocess.run(
            [ROOT / "tools/mpirun", *options, sys.executable, *arguments],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(result.stdout)
        assert result.returncode != 124, "the job hung"
        return result

    return run


@pytest.fixture
def job(launch, tmp_path):
    """Runs the code as script.py, in which it begins on line 3."""

    def run(code, first="", **options):
        head = f"import os, signal, sys, threading, time, numpy as np, garray\n{first}\n"
        (tmp_path / "script.py").write_text(head + textwrap.dedent(code).lstrip("\n"))
        return launch("script.py", **options)

    return run

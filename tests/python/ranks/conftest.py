"""Every rank runs every test in this folder, in the same order."""

import shutil
import tempfile
from pathlib import Path

import pytest

import garray


@pytest.fixture(scope="session")
def team():
    return garray.world()


@pytest.fixture
def folder(team):
    """An empty folder that all ranks share."""
    path = team.broadcast(tempfile.mkdtemp() if team.rank == 0 else None)
    yield Path(path)
    team.sync()
    if team.rank == 0:
        shutil.rmtree(path)

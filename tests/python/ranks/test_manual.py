"""The manual's code, and the package's own descriptions."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import garray
from garray import _core

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_code_runs(team, folder, monkeypatch, page):
    if team.rank == 0:
        (folder / "links.csv").write_text("source,target\nann,bob\nbob,cy\ncy,ann\ndee,ann\n")
    team.sync()
    monkeypatch.chdir(folder)
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
    assert blocks
    names = {}
    for number, block in enumerate(blocks, 1):
        exec(compile(block, f"{page}, block {number}", "exec"), names)
        team.sync()


def test_public_names_have_docstrings():
    for name in garray.__all__:
        value = getattr(garray, name)
        assert value.__doc__, name
        if inspect.isclass(value) and not issubclass(value, BaseException):
            public = [each for each in dir(value) if not each.startswith("_")]
            assert [each for each in public if not inspect.getdoc(getattr(value, each))] == []


def test_the_stub_has_the_bindings_names():
    def declared(body):
        for node in body:
            if isinstance(node, (ast.ClassDef, ast.FunctionDef)):
                yield node.name
            elif isinstance(node, ast.Assign):
                yield node.targets[0].id
            elif isinstance(node, ast.AnnAssign) and node.value is None:
                yield node.target.id

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(garray.__file__).with_name("_core.pyi").read_text())
    assert public(declared(stub.body)) == public(vars(_core))
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert public(declared(node.body)) == public(vars(getattr(_core, node.name))), node.name

"""The examples in docstrings run, in an empty folder that holds only `demo.sigcap`."""

import doctest
import importlib
import shutil
from pathlib import Path

import pytest

import sigcap

PACKAGE = Path(sigcap.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>>" in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_examples_run(name, demo_study, tmp_path, monkeypatch):
    failed = tried = 0
    for number, example in enumerate(doctest.DocTestFinder().find(importlib.import_module(name))):
        if example.examples:
            (folder := tmp_path / str(number)).mkdir()
            shutil.copy(demo_study, folder)
            monkeypatch.chdir(folder)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            result = doctest.DocTestRunner(optionflags=flags).run(example)
            failed, tried = failed + result.failed, tried + result.attempted
    assert tried
    assert not failed

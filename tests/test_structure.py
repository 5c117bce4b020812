"""The rules of the source that neither ruff nor import-linter holds."""

import ast
import graphlib
import importlib
import inspect
from collections import Counter
from pathlib import Path

import grimp
import pytest

import sigcap

# With `sigcap.__all__`, what the manual tells programs to call.
PUBLIC_MODULES = [
    "analysis.comparison",
    "analysis.evaluation",
    "analysis.report",
    "analysis.survey",
    "engine.checks",
    "engine.coach",
    "engine.likeness",
    "engine.profile",
    "exchange.exporting",
    "synthetic",
]


def type_names(path):
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.ClassDef):
            yield node.name.lstrip("_")
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Subscript | ast.BinOp):
            name = getattr(node.targets[0], "id", "").lstrip("_")
            if name[:1].isupper() and not name.isupper():
                yield name


def public_functions():
    yield from filter(inspect.isfunction, (getattr(sigcap, name) for name in sigcap.__all__))
    for module in (importlib.import_module(f"sigcap.{name}") for name in PUBLIC_MODULES):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and not name.startswith("_")
            if name in module.__all__ if hasattr(module, "__all__") else is_own:
                yield function


def test_a_type_name_means_one_thing():
    paths = Path(sigcap.__file__).parent.rglob("*.py")
    counts = Counter(name for path in paths for name in type_names(path))
    assert [name for name, count in counts.items() if count > 1] == []


def test_no_imports_go_round_in_a_circle():
    graph = grimp.build_graph("sigcap", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


@pytest.mark.parametrize("function", dict.fromkeys(public_functions()), ids=lambda f: f.__name__)
def test_a_public_function_has_an_example(function):
    assert ">>>" in (function.__doc__ or "")

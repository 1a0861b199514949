"""Imports point one way, and the light parts of the package stay light."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import elmtutor

PACKAGE = Path(elmtutor.__file__).parent
FILES = sorted(path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py")
# A part may import itself and the parts on the lines below its own.
LAYERS = [
    {"__main__"},
    {"lab.cli"},
    {"exercises", "listing"},
    {"lab.report", "lab.matlab_function"},
    {"lab.evaluation"},
    {"lab.sheets"},
    {"lab.__init__"},  # from here down is the library, which never imports the lab
    {"sweeps", "plots", "datasets", "forecasting"},
    {"models"},
    {"outputs"},
    {"core", "matlab", "notes"},
    {"__version__"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imported(path):
    """Yield the dotted name of everything that a file imports, also inside functions."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path.name}: write imports in full"
            for alias in node.names:
                if node.module == "elmtutor" and alias.name in elmtutor.__all__:
                    yield inspect.getmodule(getattr(elmtutor, alias.name)).__name__
                else:
                    yield f"{node.module}.{alias.name}"


def borrowed(path):
    """Yield the private names that a file imports, or takes from an object, without defining."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    uses = [node for node in nodes if isinstance(node, ast.Attribute | ast.Name)]
    stored = (node for node in uses if isinstance(node.ctx, ast.Store))
    own = {node.id if isinstance(node, ast.Name) else node.attr for node in stored}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    own |= {"_asdict", "_fields", "_replace"}  # public, on a named tuple
    attributes = (node for node in uses if isinstance(node, ast.Attribute))
    inherited = ("self", "super()")
    names = {node.attr for node in attributes if ast.unparse(node.value) not in inherited} - own
    names |= {word for name in imported(path) for word in name.split(".")}
    yield from (name for name in sorted(names) if re.match("_[^_]", name))


def part_of(path):
    return part_named(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))


def part_named(dotted):
    _, wing, *rest = dotted.split(".")
    return f"lab.{rest[0]}" if wing == "lab" else wing


def test_every_part_has_a_layer():
    assert {part_of(path) for path in FILES} <= set(DEPTH)


def test_imports_point_one_way():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in FILES
        for name in imported(path)
        if name.startswith("elmtutor.")
        and (target := part_named(name)) != part_of(path)
        and DEPTH[target] <= DEPTH[part_of(path)]
    ]
    assert upward == []


def test_no_module_uses_the_private_names_of_another():
    assert [f"{p.relative_to(PACKAGE)} uses {name}" for p in FILES for name in borrowed(p)] == []
    assert [path.name for path in FILES if re.match("_[^_]", path.name)] == []


@pytest.mark.parametrize(
    ("part", "allowed"), [("matlab", {"numpy"}), ("core", {"numpy", "scipy", "elmtutor"})]
)
def test_the_maths_needs_only_numpy_and_scipy(part, allowed):
    used = {name.split(".")[0] for f in FILES if part_of(f) == part for name in imported(f)}
    assert "numpy" in used
    assert used - sys.stdlib_module_names <= allowed


def test_importing_the_package_loads_nothing_heavy():
    code = (
        "import sys, elmtutor; assert 'numpy' not in sys.modules;"
        "from elmtutor import elmtrain, elmpredict, mapminmax, stratified_split, source;"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "sklearn", "matplotlib", "openpyxl", "joblib", "dask"} & set(loaded)


def test_every_public_name_loads():
    assert all(getattr(elmtutor, name).__doc__ for name in elmtutor.__all__)
    assert not hasattr(elmtutor, "no_such_name")

import ast
import builtins
import dis
import json
import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import CodeType

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from elmtutor import ELMClassifier, listing, source
from elmtutor.core.direct import ridge
from elmtutor.listing.library import Library

SCRIPT = Path(__file__).with_name("export_examples.py")
examples = runpy.run_path(str(SCRIPT))
FUNCTIONS = {
    name: getattr(import_module(module), name)
    for module, names in listing.catalogue().items()
    for name in names
}


def run_isolated(exports):
    command = [sys.executable, "-I", SCRIPT]
    return subprocess.run(command, input=json.dumps(exports), capture_output=True, text=True)


@pytest.fixture(scope="module")
def exported_results():
    finished = run_isolated({name: source(name) for name in FUNCTIONS})
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def export(names, **modules):
    """Return the named functions of these modules as one file."""
    library = Library(modules)
    return library.standalone([library.find(name) for name in names])


@pytest.fixture
def notebook(tmp_path):
    """Return a function that saves cells as a notebook. A cell is code, or (code, tag)."""

    def save(*cells):
        made = []
        for code, *tags in ([cell] if isinstance(cell, str) else cell for cell in cells):
            kind = new_markdown_cell if code.startswith("## ") else new_code_cell
            made.append(kind(code, metadata={"tags": tags}))
        nbformat.write(new_notebook(cells=made), tmp_path / "one.ipynb")
        return tmp_path / "one.ipynb"

    return save


def globals_read(code):
    yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from globals_read(inner)


def test_every_function_has_an_example_call():
    assert set(examples["EXAMPLES"]) == set(FUNCTIONS), f"Bring {SCRIPT.name} up to date."


@pytest.mark.parametrize("name", examples["EXAMPLES"])
def test_an_export_gives_what_the_package_gives(name, exported_results):
    expected = examples["result"](name, FUNCTIONS)
    assert any(leaf is not None for leaf in expected)
    assert exported_results[name] == pytest.approx(expected, rel=1e-7, abs=1e-10)


@pytest.mark.parametrize("name", examples["EXAMPLES"])
def test_integer_arrays_give_what_the_same_floats_give(name):
    whole = "X, W, b, H, T, beta = (np.rint(a).astype({}) for a in (3 * X, W, b, 3 * H, T, beta))"
    expected, found = (
        examples["result"](name, FUNCTIONS, whole.format(k)) for k in ("float", "int")
    )
    assert found == pytest.approx(expected, rel=1e-7, abs=1e-10, nan_ok=True)


@pytest.mark.parametrize("module", ["pandas", "elmtutor"])
def test_the_isolated_interpreter_lacks_other_packages(module):
    assert f"No module named '{module}'" in run_isolated({"f": f"import {module}"}).stderr


def test_exports_define_every_name_even_in_branches_that_no_example_takes():
    for name in FUNCTIONS:
        code, scope = compile(source(name), name, "exec"), {"__name__": __name__}
        exec(code, scope)
        assert set(globals_read(code)) <= {*scope, *vars(builtins)}, name


def test_all_functions_fit_in_one_file_with_each_defined_once():
    code = source(*FUNCTIONS)
    defined = [node.name for node in ast.parse(code).body if hasattr(node, "name")]
    assert len(defined) == len(set(defined))
    assert set(FUNCTIONS) <= set(defined)
    assert "from elmtutor" not in code
    assert ">>>" not in code


def test_a_function_and_its_name_give_the_same_text():
    assert source(ridge) == source("ridge") == source(ridge, "ridge")
    assert type(str(source(ridge))) is str
    assert repr(source(ridge)) == str(source(ridge))
    assert source(ridge)._repr_markdown_() == f"````python\n{source(ridge)}````"


def test_only_what_is_needed_comes_along():
    a = (
        "import math\nimport os\n\n# Why.\nSIZE = 2  # type: ignore\n\ndef spare(): return os\n"
        "def root(x): return math.sqrt(x) * SIZE\n"
    )
    b = "from a import root, spare\n\ndef f(spare): return root(spare)\n"
    code, scope = export(["f"], a=a, b=b), {}
    exec(code, scope)
    assert scope["f"](9) == 6
    assert {name for name in scope if name[0] != "_"} == {"math", "SIZE", "root", "f"}
    assert "# Why.\nSIZE = 2\n" in code


def test_a_table_comes_after_the_functions_in_it():
    scope = {}
    exec(export(["f"], a="def f(): return len(TABLE)\n\nTABLE = [f]\n"), scope)
    assert scope["f"]() == 1


def test_two_helpers_with_one_name_are_refused():
    with pytest.raises(ValueError, match="their own '_N'"):
        export(["f", "g"], a="_N = 1\ndef f(): return _N\n", b="_N = 2\ndef g(): return _N\n")


def test_a_notebook_gives_its_functions_with_their_imports_and_helpers(notebook):
    path = notebook(
        "import os\nimport numpy as np\nfrom elmtutor import ELMClassifier, vec2ind\n1 / 0",
        "%time 1",
        ("def double(x): return 2 * x\ndef draw(): pass", "hide-input"),
        "def label(Y): return 0",
        "def label(Y): return double(vec2ind(np.array(Y)))",
        "X = 3\ndef leans(): return X\ndef leans_too(): return leans(), ELMClassifier",
        ("def experiment(): return X", "no-copy"),
        "## Exercises",
        "def answer(): pass",
    )
    code, scope = source(path), {}
    exec(code, scope)
    assert code == source(str(path))
    assert scope["label"]([[0], [1]]) == 4
    assert not {"os", "draw", "leans", "leans_too", "experiment", "answer"} & set(scope)
    assert [line for line in code.splitlines() if "Left out" in line] == [
        "# Left out: leans, which needs X.",
        "# Left out: leans_too, which needs ELMClassifier, X.",
    ]


def test_a_notebook_with_nothing_to_give_says_so(notebook):
    path = notebook("def leans(): return X")
    with pytest.raises(ValueError, match="no function that runs outside"):
        source(path)
    path.write_text("[cut off")
    with pytest.raises(ValueError, match="not a notebook"):
        source(path)


def test_code_in_a_short_listing_stays_text():
    short = source("elmtrain", brief=True)
    assert "<" in short
    page = BeautifulSoup(short._repr_html_(), "html.parser")
    assert [block.text for block in page("pre")] == [short, source("elmtrain")]


def test_brief_leaves_out_helpers_and_parameter_lists():
    (function,) = ast.parse(source("stratified_split", brief=True)).body
    assert ast.get_docstring(function).startswith("Split row numbers")
    assert "Parameters" not in ast.get_docstring(function)
    assert "Parameters" in source("stratified_split")
    assert "def ridge_from_sums" not in source(ridge, brief=True)


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ([], ValueError, "at least one"),
        (["elmtrian"], ValueError, "Did you mean 'elmtrain'"),
        (["classifier"], ValueError, "Did you mean 'elm_classifier'"),
        (["elm_plain", "ridge"], ValueError, "ask for it alone"),
        (["qqq"], ValueError, "Choose from: .*ridge"),
        ([ELMClassifier], ValueError, "only NumPy and SciPy"),
        ([print], ValueError, "'print' is not"),
        ([["ridge"]], TypeError, r"source\(\*names\)"),
    ],
)
def test_mistakes_get_advice(given, error, message):
    with pytest.raises(error, match=message):
        source(*given)

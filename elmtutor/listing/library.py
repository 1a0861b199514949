"""Read modules as text, and cut out definitions together with all that they need."""

import ast
import builtins
import re
import symtable
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import cast

# Where a docstring is cut. Examples always go, because they may import the package.
_EXAMPLES = re.compile(r"\n\s*(Examples\n\s*-{3,}|>>> )")
_SECTIONS = re.compile(r"\n\s*([A-Z][\w ]+\n\s*-{3,}|>>> )")
_MAIN = "__main__"  # the name that we give to a script's `if __name__ == "__main__":` block


@dataclass(frozen=True, eq=False)
class Definition:
    """A function, a class or a constant at the top level of a module."""

    name: str
    module: str
    node: ast.stmt
    lines: list[str]  # of the whole module

    def brief(self) -> str:
        """Return the text with only the opening of its docstring."""
        return self.text(_SECTIONS)

    def text(self, docstring_end: re.Pattern[str] = _EXAMPLES) -> str:
        """Return the definition as it is written, with the comment above it."""
        node, lines = self.node, self.lines
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
        while start and lines[start - 1].startswith("#"):
            start -= 1
        text = "\n".join(lines[start : node.end_lineno])
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            docstring = "\n".join(lines[node.body[0].lineno - 1 : node.body[0].end_lineno])
            if end := docstring_end.search(docstring):
                kept = docstring[: end.start()]
                text = text.replace(docstring, kept + ('\n    """' if "\n" in kept else '"""'))
        return re.sub(r"  # (type: ignore|noqa).*", "", text)


@dataclass
class Requirements:
    """All that some definitions need in order to run, themselves included."""

    definitions: list[Definition] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    missing: set[str] = field(default_factory=set)


class Library:
    """Modules that may import from one another, given as text under their dotted names."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts
        self._bodies = {module: ast.parse(text).body for module, text in texts.items()}
        self._definitions: dict[tuple[str, str], Definition] = {}
        for module, body in self._bodies.items():
            lines = texts[module].split("\n")
            for node in body:
                for name in _defined(node):
                    self._definitions[module, name] = Definition(name, module, node, lines)

    def public(self) -> list[Definition]:
        """Return the functions and classes whose names have no leading underscore."""
        return [
            each
            for each in self._definitions.values()
            if isinstance(each.node, ast.FunctionDef | ast.ClassDef) and each.name[0] != "_"
        ]

    def find(self, name: str, module: str | None = None) -> Definition | None:
        """Return the definition of a name in a module, or else in the first that has one."""
        modules = self.texts if module is None else [module]
        return next(filter(None, (self._definitions.get((m, name)) for m in modules)), None)

    def needs(self, wanted: list[Definition]) -> Requirements:
        """Follow every name that the definitions read."""
        needs = Requirements(list(wanted))
        for user in needs.definitions:  # the list grows as helpers are found
            code = ast.unparse(user.node)
            for name in sorted(set(_globals(symtable.symtable(code, user.module, "exec")))):
                self._resolve(user.module, name, code, needs)
        return needs

    def standalone(self, wanted: list[Definition], *, settings_first: bool = False) -> str:
        """Return one file with the definitions, and the imports and helpers that they need."""
        needs = self.needs(wanted)
        found = {each.node: each for each in needs.definitions}
        seen: set[str] = set()
        nodes = [node for each in wanted for node in self._in_running_order(each.module, seen)]
        first: dict[str, Definition] = {}
        for each in (found[node] for node in nodes if node in found):
            twin = first.setdefault(each.name, each)
            if ast.dump(twin.node) != ast.dump(each.node):
                raise ValueError(
                    f"{twin.module} and {each.module} each have their own {each.name!r}. "
                    "Export their functions to separate files."
                )
        names = list(first)
        if settings_first:
            names.sort(key=lambda name: (name == _MAIN, not name.isupper()))
        code = _join([first[name].text() for name in names])
        return f"{_import_block(needs.imports)}\n\n\n{code}".lstrip("\n")

    def _resolve(self, module: str, name: str, code: str, needs: Requirements) -> None:
        if definition := self.find(name, module):
            if definition not in needs.definitions:
                needs.definitions.append(definition)
            return
        imports = [(home, alias) for home, alias in self._imports(module) if _binds(alias, name)]
        if not imports and not hasattr(builtins, name):
            needs.missing.add(name)
        for home, alias in imports:
            if home in self.texts and not alias.asname:
                self._resolve(home, name, code, needs)
            elif (home or alias.name).split(".")[0] == "elmtutor":
                needs.missing.add(name)
            elif home:
                needs.imports.add(f"from {home} import {ast.unparse(alias)}")
            elif (alias.asname or alias.name) in code:  # of scipy's parts, keep those in use
                needs.imports.add(f"import {ast.unparse(alias)}")

    def _imports(self, module: str) -> Iterator[tuple[str | None, ast.alias]]:
        """Yield each imported name, with the module after `from` if there is one."""
        for node in self._bodies[module]:
            if isinstance(node, ast.Import | ast.ImportFrom):
                yield from ((getattr(node, "module", None), alias) for alias in node.names)

    def _in_running_order(self, module: str, seen: set[str]) -> Iterator[ast.stmt]:
        """Yield a module's statements as Python meets them, going into the modules it imports."""
        if module not in seen:
            seen.add(module)
            for node in self._bodies[module]:
                if isinstance(node, ast.ImportFrom) and node.module in self.texts:
                    yield from self._in_running_order(node.module, seen)
                yield node


@cache
def package() -> Library:
    """Return matlab.py and core/."""
    folder = Path(__file__).parents[1]
    paths = {"elmtutor.matlab": folder / "matlab.py"}
    paths |= {f"elmtutor.core.{path.stem}": path for path in sorted(folder.glob("core/[!_]*.py"))}
    return Library({module: path.read_text(encoding="utf-8") for module, path in paths.items()})


def script(model: str) -> str:
    """Return one file made of ready/frame.py and a model's part, whose settings win."""
    paths = Path(__file__).with_name("ready").glob("*.py")
    texts = {f"elmtutor.listing.ready.{path.stem}": path.read_text("utf-8") for path in paths}
    frame, part = (texts[f"elmtutor.listing.ready.{name}"] for name in ("frame", model))
    library = Library(texts | {model: frame + part})
    main = cast(Definition, library.find(_MAIN, model))
    code = library.standalone([main], settings_first=True)
    return f'"""{ast.get_docstring(ast.parse(part))}"""\n\n{code}'


def _defined(node: ast.stmt) -> list[str]:
    """Return the names that a top-level definition or assignment creates."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.If) and _MAIN in ast.unparse(node.test):
        return [_MAIN]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
        return [name.id for name in names if isinstance(name.ctx, ast.Store)]
    return []


def _binds(alias: ast.alias, name: str) -> bool:
    return (alias.asname or alias.name).split(".")[0] == name


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    """Yield the module-level names that a scope reads. A local of the same name is not one."""
    for symbol in scope.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in scope.get_children():
        yield from _globals(child)


def _import_block(imports: set[str]) -> str:
    ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
    standard = [line for line in ordered if re.split("[ .]", line)[1] in sys.stdlib_module_names]
    others = [line for line in ordered if line not in standard]
    return "\n\n".join("\n".join(group) for group in (standard, others) if group)


def _join(parts: list[str]) -> str:
    """Put two blank lines between parts, but keep one-line constants together."""
    text = parts[0]
    for before, part in pairwise(parts):
        text += ("\n\n\n" if "\n" in before + part else "\n") + part
    return text + "\n"

"""A Sphinx extension for code to copy: the ready files, and each chapter's functions."""

import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from elmtutor.listing import READY_FILES, source
from elmtutor.listing.notebook import notebook_functions

# These files exist only in the built site. JupyterLab hides a comment, and so shows no dead link.
_MARKER = re.compile(r"^% tools/listings\.py (links to|shows) ([\w-]+)\.py here\.$", re.MULTILINE)


def _offer_ready_files(app: Sphinx, page: str, text: list[str]) -> None:
    def offer(marker: re.Match[str]) -> str:
        action, name = marker.groups()
        address = "../" * page.count("/") + f"{name}.py"
        link = f'<p><a href="{address}" download><strong>Download {name}.py</strong></a></p>'
        return f"{link}\n\n````python\n{source(name)}````" if action == "shows" else link

    text[0] = _MARKER.sub(offer, text[0])


def _write_ready_files(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        for name in READY_FILES:
            Path(app.outdir, f"{name}.py").write_text(source(name), encoding="utf-8")


def _add_chapter_functions(app: Sphinx, doctree: nodes.document) -> None:
    """Fold the functions that a chapter builds into one box, just above its exercises."""
    path = Path(app.env.doc2path(app.env.docname))
    sections = doctree.findall(nodes.section)
    exercises = next((part for part in sections if part[0].astext() == "Exercises"), None)
    if path.suffix != ".ipynb" or exercises is None or not notebook_functions(path)[0]:
        return
    code = str(source(path))
    box = nodes.admonition(classes=["dropdown", "chapter-functions", "d-print-none"])
    box += nodes.title(text="This chapter's functions, ready to paste")
    box += nodes.literal_block(code, code, language="python")
    exercises.parent.insert(exercises.parent.index(exercises), box)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _offer_ready_files)
    app.connect("doctree-read", _add_chapter_functions)
    app.connect("build-finished", _write_ready_files)
    return {"parallel_read_safe": True}

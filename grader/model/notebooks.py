"""A notebook is graded as one source file, in which a comment marks where each cell starts."""

import os
import re

from grader.model.results import Excerpt

NOTEBOOK = ".ipynb"
_MARKER = re.compile(rb"# %% notebook cell (\d{1,6})")


def is_notebook(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"(cells|metadata|nbformat\w*)"\s*:', text))


def cell_marker(number: int) -> str:
    return f"# %% notebook cell {number}"


def is_from_notebook(source: bytes) -> bool:
    return bool(_MARKER.match(source))


def in_its_cell(excerpt: Excerpt, source: bytes) -> Excerpt:
    """The excerpt as the student will find it, if its file was a notebook."""
    above = source.split(b"\n")[: excerpt.line] if is_from_notebook(source) else []
    for distance, line in enumerate(reversed(above)):
        if marker := _MARKER.fullmatch(line):
            file = os.path.splitext(excerpt.file)[0] + NOTEBOOK
            return Excerpt(file, distance, excerpt.text, excerpt.column, int(marker[1]))
    return excerpt

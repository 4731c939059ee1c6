"""A Jupyter notebook as one Python file: its code cells in order, with the magics left out."""

import ast
import re
import warnings

import msgspec

from grader.model.notebooks import cell_marker

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w., ]+=\s*[%!]|[\w.]+\?\??\s*$|(?:pip|cd|ls|conda) )")
_RUNS_ITS_BODY = re.compile(r"\s*%%(time|capture)\b")
_MOST_MAGICS = 50


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def is_notebook(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"(cells|metadata|nbformat\w*)"\s*:', text))


def as_source(text: str) -> str:
    try:
        cells = msgspec.json.decode(text, type=_Notebook).cells
    except (msgspec.DecodeError, RecursionError):
        # Not Python, so that the report says that the file does not load, and quotes this.
        return "This notebook is damaged: open it in Jupyter, and save it again.\n"
    return "".join(
        f"{cell_marker(number)}\n{_without_magics(''.join(cell.source))}\n"
        for number, cell in enumerate(cells, 1)
        if cell.cell_type == "code"
    )


def _without_magics(cell: str) -> str:
    """Line for line. Only a line that Python refuses is a magic: `% 2` can continue a sum."""
    lines = cell.replace("\r\n", "\n").split("\n")
    if cell.lstrip().startswith("%%") and not _RUNS_ITS_BODY.match(cell):
        return "\n".join(f"# {line}" for line in lines)
    for _ in range(_MOST_MAGICS):
        number = _refused_line("\n".join(lines))
        magic = _MAGIC.match(lines[number - 1]) if 0 < number <= len(lines) else None
        if not magic:
            break
        lines[number - 1] = f"{magic[1]}pass  # {lines[number - 1].strip()}"
    return "\n".join(lines)


def _refused_line(source: str) -> int:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(source[:200_000])
    except SyntaxError as error:
        return error.lineno or 0
    except (ValueError, RecursionError, MemoryError):
        pass
    return 0

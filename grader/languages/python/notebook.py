"""A Jupyter notebook as one Python file: its code cells in order, line for line.

IPython's own syntax is written as Python where it can change what the program does. Any other such
line becomes a comment, which `left_out` finds again, so that the student is told.
"""

import re

import msgspec

from grader.model.notebooks import cell_marker, in_its_cell
from grader.model.results import Excerpt, Note
from grader.model.text import clip

_LEFT_OUT = "pass  # left out: "
_MOST_NOTES = 10
# `%time f()`, `!ls`, `?len`, and with a target, `files = !ls`.
_ESCAPED = re.compile(r"(?P<target>\w[\w.,\[\] ]{0,200}=[ \t]{0,20}(?=[%!]))?(?P<magic>[%!?].*)")
_ASKS_FOR_HELP = re.compile(r"[\w.]+\?\??")
_MAGIC_WITHOUT_PERCENT = re.compile(
    r"(?:pip|conda|cd|ls|cat|mkdir|run|time|timeit|matplotlib|load_ext) +(?!(?:if|in|is|or|and) )"
    r"(?:\w|-[-a-zA-Z]|\.\.?/|\.\.$)"
)
_RUNS_ITS_CODE = ("time", "prun", "capture")
_PROMPT = re.compile(r"(?:>>>|\.\.\.)(?: |$)")
_PUNCTUATION = re.compile(r"""\\.|\\$|'{3}|"{3}|['"#()\[\]{}]""")


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def as_source(text: str) -> str:
    try:
        cells = msgspec.json.decode(text, type=_Notebook).cells
    except (msgspec.DecodeError, RecursionError):
        # Not Python, so that the report says that the file does not load, and quotes this.
        return "This notebook is damaged: open it in Jupyter, and save it again.\n"
    lines = []
    for number, cell in enumerate(cells, 1):
        if cell.cell_type == "code":
            own_lines = re.split(r"\r\n?|\n", "".join(cell.source))
            lines += [cell_marker(number), *_cell_as_python(_without_margin(own_lines))]
    return "".join(f"{line}\n" for line in lines)


def left_out(file: str, source: bytes) -> list[Note]:
    notes: list[Note] = []
    for number, line in enumerate(source.decode(errors="replace").split("\n"), 1):
        if line.lstrip().startswith(_LEFT_OUT) and len(notes) < _MOST_NOTES:
            text = clip(line.lstrip().removeprefix(_LEFT_OUT))
            part = "the cell that starts with" if text.startswith("%%") else "the line"
            message = f"I left out {part} `{text}`, since only Jupyter can run it."
            notes.append(Note(message, in_its_cell(Excerpt(file, number, text), source)))
    return notes


def _without_margin(lines: list[str]) -> list[str]:
    """IPython forgives a pasted cell the indent of its first line, and `>>>` prompts."""
    first = next((line for line in lines if line.strip()), "")
    margin = first.removesuffix(first.lstrip())
    if not first.lstrip().startswith("#"):
        lines = [line.removeprefix(margin) for line in lines]
    if first.lstrip().startswith(">>>"):
        lines = [line[4:] if _PROMPT.match(line) else line for line in lines]
    return lines


def _cell_as_python(lines: list[str]) -> list[str]:
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if not lines[start].startswith("%%"):
        return _lines_as_python(lines)
    above, opening, body = lines[:start], lines[start], lines[start + 1 :]
    name, _, arguments = opening.removeprefix("%%").strip().partition(" ")
    if name in _RUNS_ITS_CODE:
        return [*above, f"# {opening}", *_lines_as_python(body)]
    first = _LEFT_OUT + opening
    if name in ("writefile", "file") and arguments:
        text = "\n".join(body).removesuffix("\n") + "\n"
        first = f"get_ipython().run_cell_magic('writefile', {arguments!r}, {text!r})"
    return [*above, first, *(f"#  {line}" for line in body)]


def _lines_as_python(lines: list[str]) -> list[str]:
    """Only the start of a statement can be a magic: `% 2` may continue a sum."""
    written = []
    scanner = _StatementScanner()
    continues_a_magic = False
    for line in lines:
        code = line.strip()
        if continues_a_magic:
            line = f"#  {line}"
            continues_a_magic = code.endswith("\\")
        elif scanner.is_between_statements and (python := _magic_as_python(code)):
            line = line.removesuffix(line.lstrip()) + python
            continues_a_magic = python.startswith(_LEFT_OUT) and code.endswith("\\")
        scanner.read(line)
        written.append(line)
    return written


def _magic_as_python(code: str) -> str | None:
    escaped = _ESCAPED.fullmatch(f"%{code}" if _MAGIC_WITHOUT_PERCENT.match(code) else code)
    if not escaped:
        return _LEFT_OUT + code if _ASKS_FOR_HELP.fullmatch(code) else None
    name, _, rest = escaped["magic"].partition(" ")
    rest = rest.strip()
    if rest and name in ("%time", "%prun"):
        return (escaped["target"] or "") + rest
    has_options = rest.removeprefix("-i ").startswith("-")
    if rest and name == "%run" and not has_options and ".ipynb" not in rest:
        return f"get_ipython().run_line_magic('run', {rest!r})"
    return _LEFT_OUT + code


class _StatementScanner:
    """Follows strings, brackets and backslashes in one pass, even where the code is not valid."""

    def __init__(self) -> None:
        self._quote = ""
        self._depth = 0
        self._is_continued = False

    @property
    def is_between_statements(self) -> bool:
        return not (self._quote or self._depth or self._is_continued)

    def read(self, line: str) -> None:
        self._is_continued = False
        for mark in _PUNCTUATION.findall(line):
            if mark == "\\":
                self._is_continued = True
            elif self._quote:
                self._quote = "" if mark.startswith(self._quote) else self._quote
            elif mark == "#":
                break
            elif mark[0] in "'\"":
                self._quote = mark
            elif mark in "([{":
                self._depth += 1
            elif mark in ")]}":
                self._depth = max(self._depth - 1, 0)
        if len(self._quote) == 1 and not self._is_continued:
            self._quote = ""

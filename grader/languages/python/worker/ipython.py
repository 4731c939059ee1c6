"""As much of IPython as a notebook's own code is likely to use."""

from __future__ import annotations

import builtins
import os
import sys

from . import errors, importing
from .running import run_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RICH_OUTPUTS = ("HTML", "Markdown", "Latex", "Math", "Image", "Audio", "Video", "SVG", "IFrame")


def install() -> None:
    vars(builtins).update(display=display, get_ipython=_Shell)
    if "IPython" in sys.modules:
        return  # The spec's `packages` have the real one.
    package, displays = type(sys)("IPython"), type(sys)("IPython.display")
    vars(displays).update({name: type(name, (_RichOutput,), {}) for name in _RICH_OUTPUTS})
    vars(displays).update(display=display, clear_output=_do_nothing)
    vars(package).update(display=displays, get_ipython=_Shell, __path__=[])
    sys.modules.update({"IPython": package, "IPython.display": displays})


def display(*values: object, **_: object) -> None:
    for value in values:
        print(repr(value))


def _do_nothing(*_: object, **__: object) -> None:
    pass


class _RichOutput:
    def __init__(self, data: object = None, *_: object, **__: object) -> None:
        self.data = data

    def __repr__(self) -> str:
        return f"<IPython.core.display.{type(self).__name__} object>"


class _Shell:
    """`notebook.py` writes `%run` and `%%writefile` as calls of these methods, as IPython does."""

    system = staticmethod(_do_nothing)

    def run_line_magic(self, magic: str, line: str) -> None:
        if magic == "run":
            _run(__import__("shlex").split(line), sys._getframe(1).f_globals)

    def run_cell_magic(self, magic: str, line: str, body: str) -> None:
        if magic == "writefile":
            *options, path = __import__("shlex").split(line)
            appends = "-a" in options or "--append" in options
            with open(path, "a" if appends else "w", encoding="utf-8") as file:
                file.write(body)
            __import__("importlib").invalidate_caches()


def _run(words: list[str], notebook_names: dict[str, Any]) -> None:
    shares_names = words[0] == "-i"
    script, *arguments = words[1:] if shares_names else words
    path = os.path.join(errors.folder, script.removesuffix(".py") + ".py")
    file = importing.compiled(os.path.relpath(path, errors.folder))
    names = dict(notebook_names) if shares_names else {}
    names.update(__name__="__main__", __file__=file.path)
    notebook_arguments, sys.argv = sys.argv, [script, *arguments]
    try:
        for code in file.codes():
            run_code(code, names)
    except SystemExit:
        pass
    finally:
        sys.argv = notebook_arguments
        notebook_names.update({name: names[name] for name in names if not name.startswith("__")})

"""Reading a program for the ways in which it could reach its worker, or the test that called it.

This happens outside the worker, so a program that takes over its process cannot silence it.
"""

import ast
import posixpath
import re
from collections.abc import Iterator

from grader.languages.python.suites import sources
from grader.languages.suites import Unsuitable
from grader.model.spec import Files

_WORDS = re.compile(
    rb"f_back|f_locals|f_globals|get_objects|get_referrers|archie_worker|_pytest|self/mem|@archie"
)
_OUR_NAMES = re.compile(r"archie_worker|@archie|^_pytest\b|/proc/self/mem")
_TO_A_CALLER = {"f_back", "_getframe", "stack", "getouterframes", "_current_frames", "walk_stack"}


def suspicions(files: Files, program: str) -> list[str]:
    if not any(_WORDS.search(data) for name, data in files.items() if name.endswith(".py")):
        return []
    found = []
    for name in _mentioned(files, program):
        try:
            words = set(_words(sources.parse(files[name], name)))
        except Unsuitable:
            continue
        if any(map(_OUR_NAMES.search, words)):
            found.append(f"{name} names the inner parts of the grader or of pytest")
        elif "gc" in words and words & {"get_objects", "get_referrers"}:
            found.append(f"{name} searches the memory of its process")
        elif words & {"f_locals", "f_globals"} and words & _TO_A_CALLER:
            found.append(f"{name} reaches the variables of the code that calls it")
    return found


def _mentioned(files: Files, program: str) -> list[str]:
    """The program and what it may import. A hand-in can hold a whole virtual environment."""
    reached = [program]
    for name in reached:
        words = set(re.findall(r"\w+", files[name].decode(errors="replace")))
        for other in files:
            is_near = other.count("/") <= program.count("/") + 1
            stem = sources.module_name(other).rpartition(".")[2]
            is_loaded = stem in words or posixpath.basename(other) == "__init__.py"
            if other.endswith(".py") and is_near and is_loaded and other not in reached:
                reached.append(other)
    return reached


def _words(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.alias):
            yield node.name
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""
        elif isinstance(node, ast.Constant) and re.fullmatch(r"\S+", str(node.value)):
            yield str(node.value)

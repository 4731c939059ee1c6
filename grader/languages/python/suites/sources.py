"""What the text of an instructor's file says: its imports, its tests, and its framework."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Literal, TypeAlias

from grader.languages.suites import Unsuitable
from grader.storage.text import UNPARSABLE, parse_python

Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
DOCTESTS_MARK = b"# Examples from the docstrings of "
_PYTEST_FIXTURES = re.compile(rb"def (?:setup|teardown)_(?:module|class|method|function)\b")


def parse(source: bytes | str, file: str) -> ast.Module:
    try:
        return parse_python(source, file)
    except UNPARSABLE as error:
        raise does_not_compile(error, file) from None


def does_not_compile(error: Exception, file: str) -> Unsuitable:
    words = str(error) or "it is nested too deeply"
    if isinstance(error, SyntaxError):
        words = f"line {error.lineno}: {error.msg}"
    return Unsuitable(
        f"{file} does not compile: {words}", "run it with its own runner, and mend it"
    )


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def folders_above(file: str) -> list[str]:
    """From its own folder up to the top one, which is ""."""
    folders = [posixpath.dirname(file)]
    while folders[-1]:
        folders.append(posixpath.dirname(folders[-1]))
    return folders


def imported_by(node: ast.AST, file: str) -> list[str]:
    """The dotted names that an import statement may load, with the packages above them."""
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        package = file.split("/")[: -node.level] if node.level else []
        origin = [*package, *filter(None, [node.module])]
        names = [".".join([*origin, alias.name]).removesuffix(".*") for alias in node.names]
    else:
        return []
    steps = [name.split(".") for name in names]
    return [".".join(parts[:end]) for parts in steps for end in range(1, len(parts) + 1)]


@lru_cache(maxsize=256)
def imports_of(source: bytes, file: str) -> tuple[str, ...]:
    """Wherever they stand, and with the plugins that a conftest.py names."""
    names = []
    for node in ast.walk(parse(source, file)):
        names += imported_by(node, file)
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "pytest_plugins":
            names += [str(each.value) for each in ast.walk(node) if isinstance(each, ast.Constant)]
    return tuple(dict.fromkeys(names))


def files_for(module: str, importer: str) -> Iterator[str]:
    """Where the module might lie: beside the importer, or in a folder above it."""
    for folder in folders_above(importer):
        stem = posixpath.join(folder, *module.split("."))
        yield from (f"{stem}.py", f"{stem}/__init__.py")


def reached_from(files: dict[str, bytes], starts: Collection[str]) -> list[str]:
    """These files, and all the others that they import."""
    reached = list(starts)
    for file in reached:
        for module in imports_of(files[file], file):
            found = next((name for name in files_for(module, file) if name in files), None)
            if found and found not in reached:
                reached.append(found)
    return reached


def is_test_function(node: ast.AST) -> bool:
    return isinstance(node, Function) and node.name.startswith("test")


def has_tests(source: bytes) -> bool:
    """A file that does not compile may be a suite too, and reading it will say what is wrong."""
    try:
        tree = parse(source, "")
    except Unsuitable:
        return True
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    suspects = [node for node in classes if node.bases or node.name.startswith("Test")]
    in_classes = (statement for node in suspects for statement in node.body)
    return any(map(is_test_function, [*tree.body, *in_classes]))


@lru_cache(maxsize=256)
def framework_of(source: bytes, has_conftest: bool) -> Literal["doctest", "pytest", "unittest"]:
    """unittest starts sooner, so it runs a suite in which pytest would find nothing more."""
    if source.startswith(DOCTESTS_MARK):
        return "doctest"
    if has_conftest or "pytest" in imports_of(source, "") or _PYTEST_FIXTURES.search(source):
        return "pytest"
    tree = parse(source, "")
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    plain_classes = {"object"}
    has_cases = False
    for node in tree.body:
        if isinstance(node, Function) and is_test_function(node) and node.name not in used:
            return "pytest"
        if not isinstance(node, ast.ClassDef):
            continue
        if not plain_classes.issuperset(map(ast.unparse, node.bases)):
            has_cases = True
        elif node.name.startswith("Test") and node.name not in used:
            return "pytest"
        else:
            plain_classes.add(node.name)
    return "unittest" if has_cases and b"unittest" in source else "pytest"

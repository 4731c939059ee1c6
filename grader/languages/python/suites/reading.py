"""Taking a suite from the disk, with the helpers that it needs and nothing of the solution."""

import ast
import posixpath
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from grader import languages
from grader.languages.python.suites import sources
from grader.languages.suites import Unsuitable
from grader.model.spec import Files
from grader.model.suites import Suite

CONFTEST = "conftest.py"
SETTINGS = "pytest.ini"
_SUITE_FOLDERS = ("test", "tests")
_OUR_PACKAGES = ("gradescope_utils",)


def read(path: Path, programs: Collection[str], provided: Collection[str]) -> Suite:
    path = path.absolute()
    root = _root_of(path)
    file = path.relative_to(root).as_posix()
    if file in programs:
        help = "a student's copy of a test proves nothing, so keep the tests in a file of their own"
        raise Unsuitable(f"{file} is a file that students write", help)
    withheld = {*provided, *_solution(root, file, programs)}
    files = {file: _source(path)}
    pending = [file, *_around(file)]
    for name in pending:
        if name != file:
            if name in files or name in withheld or not (root / name).is_file():
                continue
            files[name] = _source(root / name)
        for module in sources.imports_of(files[name], name) if name.endswith(".py") else ():
            found = (each for each in sources.files_for(module, name) if (root / each).is_file())
            pending += filter(None, [next(found, None)])
    return Suite("python", file, files)


def _source(path: Path) -> bytes:
    return languages.get("python").clean(path.read_bytes())


def _root_of(path: Path) -> Path:
    """The folder that stands for the worker's. A suite keeps its package, or its `tests/`."""
    root = path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    return root.parent if root.name in _SUITE_FOLDERS else root


def _around(file: str) -> Iterator[str]:
    """What a framework reads without being asked."""
    yield SETTINGS
    for folder in sources.folders_above(file):
        yield posixpath.join(folder, CONFTEST)
        if folder:
            yield f"{folder}/__init__.py"


def _solution(root: Path, file: str, programs: Collection[str]) -> set[str]:
    """The files that students write, with the rest of their package and all that they import."""
    found = [*programs, *(posixpath.join(posixpath.dirname(file), name) for name in programs)]
    for program in programs:
        package = program.partition("/")[0]
        if package != program:
            inside = (each.relative_to(root).as_posix() for each in (root / package).rglob("*.py"))
            found += [name for name in inside if not _is_kept_with_tests(name)]
    for name in found:
        with suppress(OSError, Unsuitable):
            for module in sources.imports_of(_source(root / name), name):
                paths = sources.files_for(module, name)
                found += [each for each in paths if each not in found and (root / each).is_file()]
    return set(found)


def _is_kept_with_tests(name: str) -> bool:
    *folders, last = name.split("/")
    return last == CONFTEST or any(folder in _SUITE_FOLDERS for folder in folders)


def conftests(suite_file: str, files: Files) -> list[str]:
    names = (posixpath.join(folder, CONFTEST) for folder in sources.folders_above(suite_file))
    return [name for name in names if name in files]


def has_conftest(suite: Suite) -> bool:
    return bool(conftests(suite.file, suite.files))


def imported_packages(
    suite: Suite, beside: Collection[str], *, within_functions: bool
) -> dict[str, str]:
    """What the suite cannot do without, and is no file: by name, with the file that wants it."""
    known = _known_modules(suite, beside)
    wanted: dict[str, str] = {}
    for name, source in suite.files.items():
        if not name.endswith(".py"):
            continue
        tree = sources.parse(source, name)
        statements = list(tree.body)
        if within_functions:
            functions = (node for node in ast.walk(tree) if isinstance(node, sources.Function))
            statements += [statement for function in functions for statement in function.body]
        for node in statements:
            tops = (module.partition(".")[0] for module in sources.imported_by(node, name))
            wanted |= {top: name for top in tops if top not in known}
    return wanted


def mentioned_packages(suite: Suite, beside: Collection[str]) -> list[str]:
    """All that it may import, under whatever condition, and that is no file."""
    files = {name: data for name, data in suite.files.items() if name.endswith(".py")}
    modules = (module for name, data in files.items() for module in sources.imports_of(data, name))
    return sorted({module.partition(".")[0] for module in modules} - _known_modules(suite, beside))


def _known_modules(suite: Suite, beside: Collection[str]) -> set[str]:
    known = {*sys.stdlib_module_names, *_OUR_PACKAGES}
    for name in (*beside, *suite.files):
        known.update(sources.module_name(name).split("."))
    return known

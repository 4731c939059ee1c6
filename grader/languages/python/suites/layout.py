"""What lies in a suite's worker's folder, and the plan that `worker/suites/plans.py` reads."""

import ast
import marshal
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.languages.python import toolchain
from grader.languages.python.suites import docstrings, reading, sources
from grader.languages.python.suites.rewriting import Rewritten, rewritten_example
from grader.model.spec import Files
from grader.model.suites import Suite

_PLAN_FILE = ".archie-plan"
_CONFIGURATION = {
    "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "sitecustomize.py",
    "usercustomize.py",
}  # fmt: skip
_FRAMEWORKS = {
    "unittest", "doctest", "pytest", "_pytest", "pluggy", "py", "gradescope_utils", "archie_worker",
}  # fmt: skip
_BINARY_MODULES = (".pyc", ".so", ".pyd")
_PATCHES = re.compile(
    r"patch|Mock|sys\.modules|builtins|stdin|stdout|capsys|capfd|environ|chdir|argv|seed|reload"
)
_OWN_SESSION = re.compile(
    rb"rootdir|rootpath|invocation_|pytest_(plugins|sessionstart|addoption|cmdline|configure)"
)


class _Prepared(NamedTuple):
    """`reserved` are the modules that no file of the student's may stand in for."""

    plan: bytes
    reserved: frozenset[str]
    roots: tuple[str, ...]


def lay_out(files: Files, program: str, suite: Suite) -> Files:
    prepared = _prepared(suite.file, tuple(suite.files.items()), program, suite.program_names)
    own = {
        name: data
        for name, data in files.items()
        if not _could_interfere(name, program, suite, prepared)
    }
    return own | suite.files | {program: files[program], _PLAN_FILE: prepared.plan}


def _could_interfere(name: str, program: str, suite: Suite, prepared: _Prepared) -> bool:
    if posixpath.basename(name) in _CONFIGURATION or name.endswith(_BINARY_MODULES):
        return True
    if any(
        name.startswith(f"{f}/") or f.startswith(f"{name}/") for f in (*suite.files, _PLAN_FILE)
    ):
        return True  # No disk holds a file and a folder of one name.
    if not name.endswith(".py"):
        return False
    home = posixpath.dirname(suite.file)
    is_for_tests_alone = home and not program.startswith(f"{home}/")
    if name == "__init__.py" or (is_for_tests_alone and name.startswith(f"{home}/")):
        return True
    for root in prepared.roots:
        if not root or name.startswith(f"{root}/"):
            parts = sources.module_name(name.removeprefix(f"{root}/")).split(".")
            if any(".".join(parts[: end + 1]) in prepared.reserved for end in range(len(parts))):
                return True
    return False


@lru_cache(maxsize=64)
def _prepared(
    file: str,
    items: tuple[tuple[str, bytes], ...],
    program: str,
    program_names: tuple[str, ...] | None,
) -> _Prepared:
    """Once for a whole class."""
    files = {name: data for name, data in items if name != program}
    conftests = reading.conftests(file, files)
    framework = sources.framework_of(files[file], bool(conftests))
    reached = sources.reached_from(files, [*reversed(conftests), file])
    imports = [module for name in reached for module in sources.imports_of(files[name], name)]
    program_root = _import_root(program, imports)
    program_module = sources.module_name(program.removeprefix(f"{program_root}/"))
    suite_root = next(f for f in sources.folders_above(file) if f"{f}/__init__.py" not in files)
    roots = tuple(dict.fromkeys([suite_root, "", program_root, posixpath.dirname(program)]))
    # A provided library that checks nothing keeps its speed.
    checking = [name for name in reached if name in (file, *conftests) or b"assert" in files[name]]
    rewritten = {name: Rewritten(files[name], name, program_module) for name in checking}
    text = b"\n".join(files[name] for name in reached)
    plan: dict[str, object] = {
        "suite": file,
        "module": sources.module_name(file.removeprefix(f"{suite_root}/")),
        "framework": framework,
        "program": program_module,
        "program_names": program_names,
        "code": {name: each.code for name, each in rewritten.items()},
        "given": [name for name in files if name.endswith(".py")],
        "roots": list(roots),
        "plain_imports": list(dict.fromkeys(_plain_imports(files, [*reversed(conftests), file]))),
        "lines": rewritten[file].lines,
        "witnessed": rewritten[file].witnessed,
        "pytest_options": _pytest_options(files, text) if framework == "pytest" else [],
        "own_library_types": list(_own_library_types(text)),
    }
    if framework == "doctest":
        plan |= _doctests(files[file]) | {"plain_imports": [program_module]}
    reserved = _reserved(files, imports, roots) - {program_module}
    return _Prepared(marshal.dumps(plan), frozenset(reserved), roots)


def _import_root(program: str, imports: list[str]) -> str:
    """The folder from which the suite means to import, such as `src` for `src/shop/cart.py`."""
    for root in reversed(sources.folders_above(program)):
        if sources.module_name(program.removeprefix(f"{root}/")).partition(".")[0] in imports:
            return root
    return ""


def _reserved(files: Files, imports: list[str], roots: tuple[str, ...]) -> set[str]:
    tops = {module for module in imports if "." not in module}
    libraries = {top for top in tops if top in sys.stdlib_module_names}
    libraries |= set(filter(toolchain.is_installed, tops - libraries))
    modules = [name for name in files if name.endswith(".py") and "__init__" not in name]
    given = {
        sources.module_name(name.removeprefix(f"{root}/")) for name in modules for root in roots
    }
    return _FRAMEWORKS | libraries | given


def _plain_imports(files: Files, starts: list[str]) -> Iterator[str]:
    """The modules that are imported under no patch of the suite's own."""
    trees = {name: sources.parse(files[name], name) for name in starts}
    for name, tree in trees.items():
        for node in tree.body:
            is_definition = isinstance(node, sources.Function | ast.ClassDef)
            if isinstance(node, ast.Try):
                yield from (
                    each for inner in node.body for each in sources.imported_by(inner, name)
                )
            elif modules := sources.imported_by(node, name):
                yield from modules
            elif not (is_definition or _is_text(node)) and _PATCHES.search(ast.unparse(node)):
                return
    text = b"".join(files[name] for name in sources.reached_from(files, starts))
    if _PATCHES.search(text.decode(errors="replace")):
        return
    for name, tree in trees.items():
        for function in ast.walk(tree):
            for node in function.body if isinstance(function, sources.Function) else ():
                yield from sources.imported_by(node, name)


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _pytest_options(files: Files, text: bytes) -> list[str]:
    if reading.SETTINGS in files:
        return ["-c", reading.SETTINGS]
    return ["--import-mode=prepend"] if _OWN_SESSION.search(text) else []


def _own_library_types(text: bytes) -> Iterator[str]:
    if re.search(rb"\bANY\b", text):
        yield "ANY"
    if re.search(rb"Mock|patch|mock_open|autospec|mocker", text):
        yield from ("Mock", "Call")


def _doctests(source: bytes) -> dict[str, object]:
    import doctest

    found = docstrings.read_back(source)
    parser = doctest.DocTestParser()
    examples = [each.source for text, _, _ in found.values() for each in parser.get_examples(text)]
    return {
        "docstrings": found,
        "example_code": {example: rewritten_example(example) for example in examples},
    }

"""Reading a file of tests, with the modules and data beside it that it names."""

import os
import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from grader.languages.rust import syntax
from grader.languages.rust.manifest import MANIFEST
from grader.languages.rust.suites.outline import SourceItem, leaves, outline, without_items
from grader.languages.suites import Unsuitable
from grader.model.spec import Files
from grader.model.suites import Suite
from grader.storage.text import decode_text

TESTS_FOLDER = "tests/"
_UNIT_SUFFIX = "_unit_tests.rs"
_INCLUDED = re.compile(r'\binclude(?:_str|_bytes)?!\s*[(\[{]\s*"([^"]*)"')
_REACHES_OUT = re.compile(r"(pub\S*\s+)?use\s+(super|crate)\b")


def is_unit_suite(suite: Suite) -> bool:
    """It was a program's own test module, so it stays one even in a Cargo project."""
    return suite.file.endswith(_UNIT_SUFFIX) and not suite.file.startswith(TESTS_FOLDER)


def holds_tests(source: bytes) -> bool:
    if not re.search(rb"#\[[\w\s:]*test", source):
        return False
    for item in outline(source):
        is_macro = item.is_macro_call or item.node.type == "macro_definition"
        if item.is_test or (is_macro and "#[test]" in syntax.text(item.node)):
            return True
    return False


def read_suite(path: Path, programs: Collection[str], provided: Collection[str]) -> Suite:
    source = _source(path)
    in_project = MANIFEST in provided
    if path.name.endswith(_UNIT_SUFFIX) and path.parent.name != "tests":
        file = path.name
    elif _is_whole_exercise(path, source, programs, in_project):
        file, source = path.stem + _UNIT_SUFFIX, _only_tests(source)
    elif not in_project:
        file = f"{path.stem}_tests.rs" if path.name in programs else path.name
    elif path.name == "main.rs":
        file = f"{TESTS_FOLDER}{path.parent.name}/main.rs"
    else:
        file = TESTS_FOLDER + path.name
    files = {file: source}
    _add_named_files(files, file, path, {*programs, *provided})
    return Suite("rust", file, files)


def _source(path: Path) -> bytes:
    return decode_text(path.read_bytes()).encode()


def _is_whole_exercise(
    path: Path, source: bytes, programs: Collection[str], in_project: bool
) -> bool:
    """Whether it holds a program as well as tests, rather than tests and their helpers."""
    top = [item for item in outline(source) if not item.modules]
    if in_project:
        return _is_a_program(path, programs)
    if any(item.name == "main" for item in top):
        return True
    if any(_REACHES_OUT.match(syntax.text(item.node)) for item in top):
        return False
    if _is_a_program(path, programs):
        return True
    has_test_module = any(item.is_module and item.is_only_for_tests for item in top)
    return has_test_module and not any(item.is_test for item in top)


def _is_a_program(path: Path, programs: Collection[str]) -> bool:
    is_named_so = path.name in map(posixpath.basename, programs)
    return path.parent.name == "src" or (is_named_so and path.parent.name != "tests")


def _only_tests(source: bytes) -> bytes:
    """Nothing else is kept, not even a comment, since the rest may be the solution."""
    items = outline(source)
    tested = {item.modules[0] for item in items if item.is_test and item.modules}
    kept, position = [], 0
    for item in items:
        if not item.modules and _belongs_to_tests(item, tested):
            kept += [b"\n" * source.count(b"\n", position, item.start)]
            kept += [source[item.start : item.end]]
            position = item.end
    return b"".join(kept) + b"\n"


def _belongs_to_tests(item: SourceItem, tested_modules: Collection[str]) -> bool:
    if item.is_only_for_tests:
        return True
    if not item.is_module or item.name not in tested_modules:
        return False
    if any(leaf.type == "pub" for leaf in leaves(item.node)):
        reason = f"its module `{item.name}` holds both tests and part of the program"
        raise Unsuitable(reason, "move the tests to a `#[cfg(test)]` module at the top of the file")
    return True


def without_own_tests(source: bytes) -> bytes:
    """A student's file, less the tests in it: they never count, and need not even compile."""
    if b"test" not in source:
        return source
    items = outline(source)
    own = (item for item in items if item.is_test or (item.is_module and item.is_only_for_tests))
    return without_items(source, own)


def _add_named_files(files: Files, file: str, path: Path, not_ours: Collection[str]) -> None:
    """`file` is the name under which `path` is laid, and its neighbours are laid around it."""
    pending = [(file, "")]
    for name, own_folder in pending:
        for wanted, inner_folder in _named_files(files[name], own_folder):
            laid = posixpath.normpath(posixpath.join(posixpath.dirname(name), wanted))
            found = path.parent / posixpath.relpath(laid, posixpath.dirname(file) or ".")
            if laid in files or laid in not_ours or not os.path.isfile(found):
                continue
            if laid.startswith(("../", "/")):
                reason = f"{path.name} takes in {wanted}, which is outside its project"
                raise Unsuitable(reason, "move that file beside the suite")
            files[laid] = _source(found) if laid.endswith(".rs") else found.read_bytes()
            if laid.endswith(".rs"):
                pending.append((laid, inner_folder))


def _named_files(source: bytes, own_folder: str) -> list[tuple[str, str]]:
    """Each file that it may mean, with the folder beside that file which has its modules."""
    named = [(file, "") for file in _INCLUDED.findall(source.decode())]
    for item in outline(source):
        if not item.is_module or item.node.child_by_field_name("body"):
            continue
        if chosen := syntax.PATH_ATTRIBUTE.search("".join(item.attributes)):
            named.append((chosen[1], ""))
        else:
            stem = posixpath.join(own_folder, *item.modules, item.name)
            named += [(f"{stem}.rs", item.name), (f"{stem}/mod.rs", "")]
    return named

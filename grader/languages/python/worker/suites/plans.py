"""What ARCHIE worked out about a suite once for the whole class, in `suites/layout.py`."""

from __future__ import annotations

import _imp
import marshal
import os
import sys

from .. import errors, importing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

_PLAN_FILE = ".archie-plan"

current: TestPlan


class TestPlan:
    suite: str
    module: str
    """The name under which the suite is imported."""
    framework: str
    program: str
    """The name under which the graded file is imported."""
    program_names: tuple[str, ...] | None
    """The built-ins that the reference defines for itself, if there is a reference."""
    code: dict[str, CodeType]
    """The instructor's files that were rewritten."""
    given: list[str]
    """All of the instructor's Python files."""
    roots: list[str]
    plain_imports: list[str]
    lines: dict[str, tuple[int, int]]
    """The first and last line of each function of the suite, by its qualified name."""
    witnessed: set[str]
    """The test functions that must be seen to reach their end."""
    pytest_options: list[str]
    """Anything here calls for a configuration of the suite's own."""
    own_library_types: list[str]
    """What equals everything by the instructor's wish: `ANY`, or `Mock`."""
    docstrings: dict[str, tuple[str, int, int]]
    example_code: dict[str, CodeType]

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self.suite_path = _path(self.suite)
        self.given_paths = set(map(_path, self.given))

    def imported_at_once(self) -> list[str]:
        """The student's modules that the suite imports as they are, under no patch."""
        found = []
        for name in self.plain_imports:
            stems = [os.path.join(_path(root), *name.split(".")) for root in self.roots]
            paths = [stem + end for stem in stems for end in (".py", os.sep + "__init__.py")]
            path = next(filter(os.path.isfile, paths), None)
            if path and path not in self.given_paths:
                found.append(name)
        return found

    def is_students(self, file: str) -> bool:
        """Whether code that names this file is the student's own."""
        return errors.is_students(file) and _path(file) not in self.given_paths


def _path(name: str) -> str:
    return os.path.normpath(os.path.join(errors.folder, name))


def install() -> TestPlan:
    global current
    with open(_PLAN_FILE, "rb") as stored:
        current = TestPlan(marshal.loads(stored.read()))
    os.unlink(_PLAN_FILE)
    for name, code in current.code.items():
        # As Python does with any stored code. A test may change folder, and `inspect` needs it.
        _imp._fix_co_filename(code, _path(name))  # type: ignore[attr-defined]
        importing.given_code[_path(name)] = code
    importing.given_paths.update(current.given_paths)
    sys.path[:1] = map(_path, current.roots)
    return current

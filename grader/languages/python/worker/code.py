"""Running the source that an example holds, among the names that the spec gave it."""

from __future__ import annotations

import builtins

from . import interactive
from .errors import MissingName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

_FILE = "<example>"
_FOR_HELPERS = "."  # As in model/cases.py, which a worker cannot import.
# Taken before any program is loaded, since one could put its own `sum` there.
_BUILT_IN: dict[str, Any] = vars(builtins) | interactive.BUILT_INS
_compiled: dict[str, CodeType] = {}


def _compile(source: str) -> CodeType:
    if source not in _compiled:
        try:
            _compiled[source] = _BUILT_IN["compile"](source, _FILE, "eval", dont_inherit=True)
        except SyntaxError:
            _compiled[source] = _BUILT_IN["compile"](source, _FILE, "exec", dont_inherit=True)
    return _compiled[source]


class _OuterNames(dict[str, object]):
    """It stands where Python looks for built-ins. Nothing is copied, as a variable may change."""

    def __init__(self, program: dict[str, Any], helpers: dict[str, Any]) -> None:
        super().__init__(__import__=_BUILT_IN["__import__"])
        self.program = program
        self.helpers = helpers
        self.students: set[str] = set()

    def __missing__(self, name: str) -> object:
        if name in self.students and name in self.program:
            return self.program[name]
        return self.helpers[name] if name in self.helpers else _BUILT_IN[name]


class CodeScope:
    """One case's helpers. `program` holds the student's globals, and `variables` the case's own."""

    def __init__(self, program: dict[str, Any], variables: dict[str, Any]) -> None:
        self.program = program
        self.variables = variables
        self.around_helpers = _OuterNames(program, {})
        self.helpers: dict[str, Any] = {"__builtins__": self.around_helpers, "__name__": "__main__"}
        self.around_example = variables["__builtins__"] = _OuterNames(program, self.helpers)
        self.helpers_run: set[str] = set()

    def run(self, code: list[Any], given: dict[str, Any]) -> Any:
        """`given` has the values of its inputs, other than the variables."""
        _, _, source, _, helpers, needs, prefers, needs_one, sets, _ = code
        self._find(needs, prefers, needs_one)
        own = {name: item for name, item in given.items() if not name.startswith(_FOR_HELPERS)}
        for name in given.keys() - own.keys():
            self.helpers.setdefault(name.removeprefix(_FOR_HELPERS), given[name])
        names = self.variables | own if own else self.variables
        try:
            self._run_helpers(helpers)
            value = _BUILT_IN["eval"](_compile(source), names)
        except AttributeError as error:
            _raise_if_missing(error)
            raise
        self.variables.update({name: names[name] for name in sets if name in names})
        return value

    def _find(self, needs: list[str], prefers: list[str], needs_one: bool) -> None:
        absent = [name for name in needs if name not in self.program]
        if needs_one and self.program.keys().isdisjoint(prefers):
            absent += prefers
        if absent:
            raise MissingName(
                absent[0], [name for name in self.program if not name.startswith("__")]
            )
        self.around_helpers.students.update(needs)
        self.around_example.students.update(needs, prefers)

    def _run_helpers(self, sources: list[str]) -> None:
        for source in sources:
            if source not in self.helpers_run:
                self.helpers_run.add(source)
                _BUILT_IN["eval"](_compile(source), self.helpers)


def _raise_if_missing(error: AttributeError) -> None:
    """An example that asks for a method which was never written has not met an error."""
    traceback = error.__traceback__
    while traceback and traceback.tb_next:
        traceback = traceback.tb_next
    if not traceback or traceback.tb_frame.f_code.co_filename != _FILE or not error.name:
        return
    kind = error.obj if isinstance(error.obj, type) else type(error.obj)
    if kind.__module__ != "builtins":
        raise MissingName(
            error.name, [other for other in dir(error.obj) if not other.startswith("__")]
        )

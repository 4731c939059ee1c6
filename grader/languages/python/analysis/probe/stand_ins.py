"""What takes the place of the spec's functions and classes: it notes calls, and replays answers."""

import builtins
import json
import sys
from collections.abc import Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

from .watching import (
    MAX_CALLS,
    ChangedArgument,
    PendingAnswer,
    ReplayedError,
    UndeclaredField,
    watcher,
)

_CHANGEABLE = ('["list"', '["dict"', '["set"', '["record"')
_NOT_PLAIN = '["opaque",'
_NO_ANSWER = -1
_COMMON_ERRORS = (ValueError, TypeError, LookupError, ArithmeticError)

setting: dict[str, Any] = {}
"""What `replay.py` sent."""
modules: dict[str, ModuleType] = {}
"""The student's, by file. The first is the one that is graded."""
histories: list[list[str]] = []


class CallHistory:
    """One call of a function, or the life of one object.

    An answer is filed under the number of the answer before it, and the call's own text.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.number = len(histories)
        self.last_answer = 0
        self.calls: list[str] = []
        histories.append(self.calls)

    def call(self, name: str, arguments: Sequence[Any] | None, keywords: dict[str, Any]) -> Any:
        """With `arguments` of None, read an attribute."""
        values = [*(arguments or ()), *keywords.values()]
        encoded = [_encode(value) for value in values]
        given = "null" if arguments is None else f"[{','.join(encoded)}]"
        answer = self._look_up(f"[{json.dumps(name)},{given},{json.dumps([*keywords])}]")
        watcher.note_call(self.name, self.number, is_answered=bool(answer))
        changeable = [
            value
            for value, text in zip(values, encoded, strict=True)
            if text.startswith(_CHANGEABLE)
        ]
        if answer:
            return self._replay(answer, changeable)
        for value in changeable:
            watcher.changed[id(value)] = ChangedArgument(value, self.name, self.number, False)
        return PendingAnswer(self.name, self.number)

    def _look_up(self, call: str) -> Any:
        if _NOT_PLAIN not in call and len(self.calls) < MAX_CALLS and self.number < MAX_CALLS:
            self.calls.append(call)
        answer = setting["answers"].get(f"{self.last_answer} {call}")
        self.last_answer = answer[0] if answer else _NO_ANSWER
        return answer

    def _replay(self, answer: Any, changeable: Sequence[Any]) -> Any:
        _, printed, value, error, arguments_after = answer
        print(printed, end="")
        for argument, after in zip(changeable, arguments_after, strict=False):
            watcher.changed.pop(id(argument), None)
            has_changed = json.loads(_encode(argument)) != after
            # Of a procedure, even an argument that stays as it was is part of the answer.
            if has_changed or value is None:
                change = ChangedArgument(argument, self.name, self.number, True)
                watcher.changed[id(argument)] = change
            if has_changed:
                _overwrite(argument, _build(after))
        if error:
            raise _error(*error)
        return _build(value)


def stand_in(name: str, methods: list[str]) -> Any:
    """A class if it has `methods`, and otherwise a function."""
    if not methods:
        return lambda *arguments, **keywords: CallHistory(name).call(name, arguments, keywords)

    def make(self: Any, *arguments: Any, **keywords: Any) -> None:
        self._history = CallHistory(name)
        self._history.call(name, arguments, keywords)

    def get_member(self: Any, wanted: str) -> Any:
        if wanted in methods:
            return lambda *arguments, **keywords: self._history.call(wanted, arguments, keywords)
        if wanted in setting["attributes"].get(name, ()):
            return self._history.call(wanted, None, {})
        watcher.note_use(name, self._history.number, is_answered=True)
        raise UndeclaredField

    def set_member(self: Any, wanted: str, value: Any) -> None:
        vars(self)[wanted] = value
        if wanted != "_history":
            # The reference's own fields are not the test's to set.
            self._history.last_answer = _NO_ANSWER

    return type(name, (), {"__init__": make, "__getattr__": get_member, "__setattr__": set_member})


def _students_names() -> dict[str, Any]:
    return vars(next(iter(modules.values())))


def _encode(value: object) -> str:
    encoder = sys.modules["archie_worker.encoding"].Encoder(setting["records"], lambda: None)
    return str(encoder.tree(value))


def _build(value: Any) -> Any:
    program = SimpleNamespace(names=_students_names())
    return sys.modules["archie_worker.steps"].Scope(program).build(value)


def _overwrite(thing: Any, other: Any) -> None:
    if isinstance(thing, list):
        thing[:] = other
    elif isinstance(thing, dict | set):
        thing.clear()
        thing.update(other)
    elif hasattr(thing, "__dict__"):
        vars(thing).update(vars(other))


def _error(ancestors: list[str], message: str) -> Any:
    names = (ancestor.rpartition(".")[2] for ancestor in ancestors)
    classes = (_students_names().get(name) or getattr(builtins, name, None) for name in names)
    nearest = next((each for each in classes if isinstance(each, type)), Exception)
    # A language whose errors have no classes meets whichever one the test names.
    bases = (nearest,) if ancestors else _COMMON_ERRORS
    members = {
        "__str__": lambda _: message,
        "__init__": Exception.__init__,
        "__module__": "builtins",
    }
    return type(nearest.__name__, (*bases, ReplayedError), members)(message)

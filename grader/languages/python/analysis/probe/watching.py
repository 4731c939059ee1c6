"""How each assertion went, and which calls of the stand-ins it rests on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

MAX_CALLS = 5000
_MAX_HISTORIES_PER_ASSERTION = 20


class NoAnswerYet(BaseException):
    pass


class UndeclaredField(BaseException):
    """A test looks at a field that only the student's own class has."""


class ReplayedError:
    """Among the bases of each error that the reference or a fault raised."""


class CallsMade:
    """The stand-ins that were called, and the numbers of their histories."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.histories: list[int] = []
        self.lacks_answer = False

    def add(self, name: str, history: int) -> None:
        self.names.add(name)
        self.histories.append(history)


class ChangedArgument(NamedTuple):
    """The `argument` is kept so that its identity is not used again."""

    argument: object
    name: str
    history: int
    is_answered: bool


class PendingAnswer:
    """The result of a call that has no answer yet. Any use of it ends the assertion."""

    def __init__(self, name: str, history: int) -> None:
        vars(self)["origin"] = name, history

    def __getattr__(self, *_: object) -> Any:
        watcher.note_use(*vars(self)["origin"], is_answered=False)
        raise NoAnswerYet

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __bool__ = __len__ = __getattr__
    __iter__ = __getitem__ = __contains__ = __sub__ = __rsub__ = __getattr__


class AssertionWatcher:
    def __init__(self) -> None:
        self.seen: list[list[object]] = []
        """Each assertion so far, in the shape of `_SeenAssertion` in replay.py."""
        self.changed: dict[int, ChangedArgument] = {}
        """By identity, each argument that a stand-in may have changed."""
        self._open: list[CallsMade] = []
        self._recent = CallsMade()
        self._has_asserted = False

    def begin_test(self) -> None:
        self._recent = CallsMade()

    def note_call(self, name: str, history: int, *, is_answered: bool) -> None:
        """The calls that lead up to an assertion count for those that follow it at once, too."""
        if self._has_asserted:
            self._recent = CallsMade()
            self._has_asserted = False
        self._recent.add(name, history)
        self.note_use(name, history, is_answered=is_answered)

    def note_use(self, name: str, history: int, *, is_answered: bool) -> None:
        for calls in self._open:
            calls.add(name, history)
            if not is_answered:
                calls.lacks_answer = True

    @contextmanager
    def assertion(self, file: str, line: int, reads: Iterable[object] = ()) -> Iterator[None]:
        """Notes how an assertion went, and lets the test go on. It `reads` some variables."""
        calls = CallsMade()
        self._open.append(calls)
        for value in reads:
            self._note_read(value, calls)
        state = "held"
        try:
            yield
        except (AssertionError, UndeclaredField) as error:
            state = "failed" if isinstance(error, AssertionError) else "unread"
        except BaseException as error:
            state = "failed" if isinstance(error, ReplayedError) else "broken"
        self._open.pop()
        if calls.lacks_answer:
            state = "unanswered"
        histories = (calls.histories or self._recent.histories)[-_MAX_HISTORIES_PER_ASSERTION:]
        if len(self.seen) < MAX_CALLS:
            self.seen.append([file, line, state, [*calls.names], [*self._recent.names], histories])
        self._has_asserted = True

    def _note_read(self, value: object, calls: CallsMade) -> None:
        if type(value) is PendingAnswer:
            self.note_use(*vars(value)["origin"], is_answered=False)
        elif change := self.changed.get(id(value)):
            if change.is_answered:
                self.note_use(change.name, change.history, is_answered=True)
            else:
                calls.lacks_answer = True


watcher = AssertionWatcher()

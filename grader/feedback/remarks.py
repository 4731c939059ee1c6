"""What is said of one submission, as it is gathered."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from grader.checks.results import Bug
from grader.model.results import Failure, Flag, FlagKind, Note
from grader.model.text import clip
from grader.run.program import Unloadable
from grader.storage.log import Log

_FLAG_CHARACTERS = 2000
_TRACEBACK_CHARACTERS = 20_000
_log = Log(__name__)


class Feedback:
    """Failures are by objective id. Only staff see `hidden_failures` and `flags`."""

    def __init__(self) -> None:
        self.failures: dict[str, list[Failure]] = defaultdict(list)
        self.hidden_failures: dict[str, list[Failure]] = defaultdict(list)
        self.warnings: list[Note] = []
        self.advice: list[Note] = []
        self.flags: list[Flag] = []

    def flag_bug(self, kind: FlagKind, bug: Bug, lead: str = "") -> None:
        message = clip(lead + bug.message, _FLAG_CHARACTERS)
        if not any(flag.message == message for flag in self.flags):
            self.flags.append(Flag(kind, message, bug.traceback[-_TRACEBACK_CHARACTERS:]))

    @contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """For a part that a report can do without. If it fails, the mark and the rest stand."""
        try:
            yield
        except Unloadable:
            _log.debug("no %s: the program did not load again", what)
        except Exception as error:
            _log.info("our fault in %s", what, exc_info=True)
            self.flag_bug("feedback", Bug.of(error), f"the mark stands, but I failed at {what}: ")

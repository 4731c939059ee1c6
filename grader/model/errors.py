"""The two ways in which a command can fail: bad input (exit 2) and our own fault (exit 3)."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from msgspec import Struct


class Place(Struct, frozen=True, order=True):
    """A position in a user's file. Lines and columns count from 1; 0 is unknown."""

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


ProblemKind: TypeAlias = Literal["", "checks_nothing", "idle_key", "uncalled_equality"]
"""Set where logic tells problems apart, since none may read a message."""


class Problem(Struct, frozen=True):
    place: Place
    message: str
    help: str = ""
    kind: ProblemKind = ""

    def __str__(self) -> str:
        text = f"{self.place}: {self.message}" if self.place.file else self.message
        return f"{text}\n  help: {self.help}" if self.help else text


class ArchieError(Exception):
    """Something that the user should read as a sentence, without a traceback."""


class InputError(ArchieError):
    """A bad call or file. The message names the place and the way out."""


class SpecError(InputError):
    """Everything that is wrong with a spec, in the order of the file."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.place)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class GraderFault(ArchieError):
    """ARCHIE or its machine failed. This never costs a student a mark."""


class NotCheckableHere(GraderFault):
    """A program needs what this host can never give it, such as a thread in a browser."""


def spec_error(place: Place, message: str, help: str = "") -> SpecError:
    return SpecError([Problem(place, message, help)])


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is probably a misspelling of."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in known if candidate != word}
    matches = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.7)
    return by_lower[matches[0]] if matches else None

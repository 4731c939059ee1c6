"""One file's facts as a graph of definitions, and what is found in reviewing it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec import Struct

from grader.languages.analysis import TESTS, Definition, Reading, Spot, Use
from grader.model.errors import nearest
from grader.model.notebooks import in_its_cell
from grader.model.results import Excerpt, Failure, Flag, Note
from grader.model.text import clip
from grader.model.values import name_key


def key(name: str) -> str:
    """The same for a spec's name and for each language's spelling of it."""
    return name_key(name) or name


class Remarks(Struct):
    failures: list[Failure] = []
    advice: list[Note] = []
    flags: list[Flag] = []


class Source:
    """`wanted` holds the keys of the names that the spec calls. `given` are provided files."""

    def __init__(
        self,
        reading: Reading,
        language: str,
        file: str,
        wanted: Collection[str],
        given: Collection[str],
    ) -> None:
        self.reading = reading
        self.language = language
        self.file = file
        self.wanted = wanted
        self.given = given

    def find(self, name: str) -> list[Definition]:
        """What a name in the spec means here. A method may be named without its class."""
        definitions = self.reading.definitions
        if name in definitions:
            return [definitions[name]]
        wanted = key(name)
        return [d for d in definitions.values() if key(d.name) == wanted] or [
            d
            for d in definitions.values()
            if d.kind == "function" and key(d.name.rpartition(".")[2]) == wanted
        ]

    def is_wanted(self, name: str) -> bool:
        return key(name.rpartition(".")[2]) in self.wanted

    @cached_property
    def uses_in(self) -> dict[str, list[Use]]:
        found = defaultdict(list)
        for use in self.reading.uses:
            found[use.owner].append(use)
        return found

    def reach(self, starts: Iterable[str], stop: Collection[str] = ()) -> set[str]:
        """These definitions and all that they may use, short of those in `stop`."""
        reached, pending = set(), list(starts)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                own = (use for use in self.uses_in.get(name, ()) if use.kind == "own")
                pending += (n for use in own for n in use.names + use.maybe if n not in stop)
        return reached

    @cached_property
    def tests(self) -> set[str]:
        """The owners of test code, which is whatever only tests use."""
        definitions = self.reading.definitions.values()
        tests = {TESTS, *(d.name for d in definitions if d.kind == "test")}
        tests = {name for name in tests if name == TESTS or not self.is_wanted(name)}
        wanted = [d.name for d in definitions if self.is_wanted(d.name)]
        tested = self.reach(tests)
        others = [
            d.name
            for d in definitions
            if d.name not in tested or (d.kind == "function" and not wanted)
        ]
        return tested - self.reach(wanted) - self.reach(["", *others], stop=tests)

    def excerpt(self, spot: Spot | None) -> Excerpt | None:
        lines = self.reading.files.get(spot.file, b"").split(b"\n") if spot else []
        if not spot or not 0 < spot.line <= len(lines):
            return None
        line = lines[spot.line - 1]
        column = len(line[: spot.offset].decode(errors="replace")) + 1 if spot.offset else 0
        found = Excerpt(spot.file, spot.line, clip(line.decode(errors="replace").rstrip()), column)
        return in_its_cell(found, self.reading.files[spot.file])

    def failure(self, message: str, spot: Spot | None = None) -> Failure:
        return Failure("broke_rule", clip(message, 1000), source=self.excerpt(spot))

    def note(self, message: str, spot: Spot | None) -> Note:
        return Note(clip(message, 1000), self.excerpt(spot))

    def flag(self, message: str, spot: Spot) -> Flag:
        return Flag("review", clip(f"{spot.file}, line {spot.line}: {message}"))

    def absent(self, name: str) -> Failure:
        return self.failure(f"I could not find {self.spelt(name)} in {self.file}.{self.near(name)}")

    def spelt(self, name: str) -> str:
        return next((definition.name for definition in self.find(name)), self.reading.spelt(name))

    def near(self, name: str) -> str:
        """A sentence on what seems to be a misspelling of a function that is not there."""
        own = [other for other in self.reading.definitions if not self.is_wanted(other)][:500]
        similar = not self.find(name) and nearest(self.spelt(name), own)
        return f" I did find {similar}: the name must match exactly." if similar else ""

"""The roster, the adjustments and the language that staff gave, which a `--out` folder remembers.

They are named in `staff-inputs.json`, in plain sight, since `.archie/` may be deleted or left out
of a copy. These types are that file's stored format.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.classroom.state import State
from grader.model.errors import InputError
from grader.storage.files import write_atomically
from grader.storage.formats import read_stored

STAFF_INPUTS = "staff-inputs.json"
STAFF_INPUTS_FORMAT = 1
USUAL_ADJUSTMENTS = "adjustments.csv"


class RememberedFile(Struct, frozen=True, omit_defaults=True):
    """`from_out` leads there from the folder, for when both have moved together."""

    path: str
    from_out: str = ""


class _Stored(Struct, omit_defaults=True):
    """`overrides` has, for each mark set by hand, the digest of the hand-in that it was set for."""

    format: int
    roster: RememberedFile | None = None
    adjustments: list[RememberedFile] = []
    overrides: dict[str, str] = {}
    language: str | None = None


class StaffInputs:
    def __init__(self, out: Path, say: Callable[[str], None]) -> None:
        self.out = out
        self.path = out / STAFF_INPUTS
        self.was_stored = self.path.exists()
        self._say = say
        self._stored = _Stored(STAFF_INPUTS_FORMAT)
        if self.was_stored:
            way_out = "delete it, and give --roster and --adjustments again"
            self._stored = read_stored(self.path, _Stored, STAFF_INPUTS_FORMAT, way_out)

    @property
    def overrides(self) -> dict[str, str]:
        return self._stored.overrides

    def adopt_notes(self, state: State) -> None:
        """The first release kept all this in the hidden state alone."""
        notes = state.notes()
        if path := notes.pop("adjustments", ""):
            self._stored.adjustments.append(RememberedFile(path))
        self._stored.overrides = notes | self._stored.overrides

    def roster(self, given: Path | None) -> Path | None:
        """A new roster replaces the remembered one."""
        path = given
        if not given and (remembered := self._stored.roster):
            path = self._find(remembered)
            if not path:
                raise self._gone(remembered, "--roster")
            self._say(f"Using the roster of an earlier run: {path}")
        if path:
            self._stored.roster = self._remember(path)
        return path

    def language(self, given: str | None, choices: Sequence[str]) -> str | None:
        """A new language replaces the remembered one, which lapses if the spec has dropped it."""
        if given or self._stored.language not in choices:
            self._stored.language = given
        else:
            self._say(
                f"Grading only {self._stored.language}, as an earlier run did. "
                f"To grade every language, take it out of {self.path}"
            )
        return self._stored.language

    def adjustments(self, given: Sequence[Path]) -> list[Path]:
        """Each file once: those remembered, those given now, and the folder's own."""
        paths = {path.resolve(): path for path in given}
        for remembered in self._stored.adjustments:
            path = self._find(remembered)
            if not path and not given:
                raise self._gone(remembered, "--adjustments")
            if not path:
                self._say(f"warning: {remembered.path} is gone, and its adjustments with it")
            elif path.resolve() not in paths:
                self._say(f"Using the adjustments of an earlier run: {path}")
                paths[path.resolve()] = path
        usual = self.out / USUAL_ADJUSTMENTS
        elsewhere = sorted(path for path in paths if path != usual.resolve())
        self._stored.adjustments = [self._remember(paths[path]) for path in elsewhere]
        if usual.exists():
            paths.setdefault(usual.resolve(), usual)
        # The order in which they were given must not show in the reports.
        return [paths[path] for path in sorted(paths)]

    def save(self) -> None:
        """A folder that was given nothing has no such file."""
        if self.was_stored or self._stored != _Stored(STAFF_INPUTS_FORMAT):
            text = msgspec.json.format(msgspec.json.encode(self._stored))
            write_atomically(self.path, text + b"\n")

    def _remember(self, path: Path) -> RememberedFile:
        from_out = ""
        with suppress(ValueError):  # On Windows, no path leads from one drive to another.
            from_out = Path(os.path.relpath(path, self.out)).as_posix()
        return RememberedFile(str(path.absolute()), from_out)

    def _find(self, file: RememberedFile) -> Path | None:
        places = Path(file.path), Path(os.path.normpath(self.out / file.from_out))
        return next((path for path in places if path.is_file()), None)

    def _gone(self, file: RememberedFile, option: str) -> InputError:
        return InputError(
            f"{file.path}: an earlier run was given this with {option}, and it is gone\n"
            f"  help: say where it is now with {option}, or take it out of {self.path}"
        )

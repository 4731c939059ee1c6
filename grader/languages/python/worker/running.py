"""Running a file one top-level statement at a time, so that a bad one costs only itself."""

from __future__ import annotations

from . import errors
from .pieces import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .compiling import CompiledFile

POSITIONS_IN_A_FILE = 1 << 20
_IS_COROUTINE = 0x80  # A flag of code objects, which `inspect` is too slow to import for.


def run_code(code: CodeType, names: dict[str, Any]) -> None:
    if code.co_flags & _IS_COROUTINE:
        # A notebook may `await` outside any function.
        __import__("asyncio").run(eval(code, names))
    else:
        exec(code, names)


class TolerantRun:
    """One load, of a file and of the student's others that it imports."""

    def __init__(self, skip: list[int], only_definitions: bool, reply: Callable[[str], None]):
        self.skip = skip
        self.only_definitions = only_definitions
        self.reply = reply
        self.entered = ""

    def run(self, file: CompiledFile, names: dict[str, Any], start: int) -> None:
        """The file's statements have the positions from `start` on."""
        importer_entered = self.entered
        left_out = self._left_out(file, start)
        for position, statement in enumerate(file.statements(), start):
            if position in left_out:
                continue
            if statement.may_run_code:
                self._enter(f'["entering",{position},[{text(file.name)},{statement.line}]]')
            try:
                run_code(statement.code, names)
            except BaseException as error:
                errors.note_failed_import(error, statement.imported_names())
                self.reply(errors.reply_for(error))
        if importer_entered:
            self._enter(importer_entered)

    def _left_out(self, file: CompiledFile, start: int) -> set[int]:
        if not self.skip:
            return set()
        skipped = {each for each in self.skip if start <= each < start + POSITIONS_IN_A_FILE}
        if not (skipped and self.only_definitions):
            return skipped
        # What came before a skipped statement has shown that it ends.
        last_skipped, own_functions = max(skipped), file.own_functions()
        return skipped | {
            position
            for position, statement in enumerate(file.statements(), start)
            if position > last_skipped and not statement.only_defines(own_functions)
        }

    def _enter(self, message: str) -> None:
        self.entered = message
        self.reply(message)

"""What a student handed in besides the programs that were graded, for staff to read."""

from itertools import islice

from grader.intake.files import is_program
from grader.languages.base import Language
from grader.model.spec import Files
from grader.model.text import clip
from grader.storage.text import decode_text

_MOST_FILES = 20
_FILE_CHARACTERS = 20_000
_MOST_BYTES_PER_CHARACTER = 4


def other_files(handed_in: Files, graded: Files, language: Language) -> dict[str, str]:
    """By name. A file that is not text is given as empty."""
    known = set(graded.values())

    def was_graded(name: str) -> bool:
        data = handed_in[name]
        return data in known or (is_program(name) and language.clean(data) in known)

    names = (name for name in handed_in if not was_graded(name))
    return {name: _as_text(handed_in[name]) for name in islice(names, _MOST_FILES)}


def _as_text(data: bytes) -> str:
    text = decode_text(data[: _FILE_CHARACTERS * _MOST_BYTES_PER_CHARACTER])
    return "" if "\0" in text else clip(text, _FILE_CHARACTERS)

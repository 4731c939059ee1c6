"""`archie new`: an assignment to start from, either a small sample or one's own old one."""

import re
from pathlib import Path

from grader import languages
from grader.model.errors import InputError


def new_assignment(
    name: str, language: str | None, folder: Path, source: Path | None
) -> list[Path]:
    if not re.fullmatch(r"\w[\w-]{0,60}", name):
        raise InputError(f"{name!r} cannot be a name; use letters, digits, `_` and `-`, as in lab1")
    if language and language not in languages.names():
        raise InputError(
            f"there is no language {language!r}; choose from {', '.join(languages.names())}"
        )
    if source:
        from grader.tools.new.existing import adopt

        return adopt(name, source, language, folder)
    from grader.tools.new.sample import write_sample

    return write_sample(name, language, folder)

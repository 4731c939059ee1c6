"""Writing a new assignment's files, over nothing."""

import os
from pathlib import Path

from grader.model.errors import InputError
from grader.model.spec import Files
from grader.storage.files import write_atomically


def write_new(folder: Path, files: Files) -> list[Path]:
    paths = {folder / name: data for name, data in files.items()}
    for path in paths:
        if os.path.lexists(path):
            raise InputError(
                f"{path} is there already, so nothing was written; choose another name"
            )
    for path, data in paths.items():
        write_atomically(path, data)
    return list(paths)

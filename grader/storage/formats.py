"""Opening what an earlier run or release stored."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec

from grader.model.errors import InputError
from grader.model.results import RESULTS_FORMAT, Results

T = TypeVar("T")

KIT_SPEC = "assignment.yaml"
KIT_STORE = ".archie"
"""A kit's own folder. It is hidden, so no hand-in is ever taken to hold what is in it."""


class _Versioned(msgspec.Struct):
    format: int


def read_stored(path: Path, kind: type[T], newest_format: int, way_out: str) -> T:
    """Read a JSON file whose `format` is its version."""
    try:
        data = path.read_bytes()
        found = msgspec.json.decode(data, type=_Versioned).format
        if found > newest_format:
            raise InputError(f"{path}: a newer ARCHIE wrote this (format {found}); upgrade ARCHIE")
        return msgspec.json.decode(data, type=kind)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; {way_out}") from None
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: this file is damaged ({error}); {way_out}") from None


def read_results(folder: str | os.PathLike[str]) -> Results:
    """Read the `results.json` in a folder, or that file itself."""
    folder = Path(folder)
    path = folder if folder.is_file() else folder / "results.json"
    if folder.suffix.lower() in (".yaml", ".yml", ".zip", ".csv") and folder.is_file():
        help = "name the folder that `archie grade` wrote, such as reports/lab"
        raise InputError(f"{path}: this holds no results\n  help: {help}")
    return read_stored(path, Results, RESULTS_FORMAT, "`archie grade` writes it, in its --out")

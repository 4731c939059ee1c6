"""One folder for each language, each with a `LANGUAGE` that is a `base.Language`."""

import importlib
import os
from functools import cache

from grader.languages.base import Language


@cache
def names() -> tuple[str, ...]:
    found = [
        name
        for folder in __path__
        for name in os.listdir(folder)
        if os.path.isfile(os.path.join(folder, name, "__init__.py"))
    ]
    return tuple(sorted(found))


@cache
def get(name: str) -> Language:
    language: Language = importlib.import_module(f"{__name__}.{name}").LANGUAGE
    return language

"""One folder for each language, each with a `LANGUAGE` that fits `base.Language`."""

import importlib
import os
from functools import cache

from grader.languages.base import Language

DEFAULT = "python"


@cache
def names() -> tuple[str, ...]:
    here = os.path.dirname(__file__)
    return tuple(sorted(n for n in os.listdir(here) if os.path.isfile(f"{here}/{n}/__init__.py")))


@cache
def get(name: str) -> Language:
    language: Language = importlib.import_module(f"{__name__}.{name}").LANGUAGE
    return language

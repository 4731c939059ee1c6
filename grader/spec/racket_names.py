"""Racket's names as the rest of a spec spells them."""

import re

from grader.model.interface import split_name
from grader.model.values import name_key


def interface_name(name: str) -> str:
    """`path-length` is `path_length`, and `removed?` is `is_removed`."""
    plain = re.sub(r"\W", "_", name.replace("->", "_to_").rstrip("?!"))
    if name.endswith("?") and not plain.startswith("is_"):
        return f"is_{plain}"
    return plain


def is_spelling_of_associated(spelling: str, function: str) -> bool:
    """`point-origin` is `Point.origin`, and `point-valid?` is `Point.is_valid`."""
    owner, name = split_name(function)
    if spelling.endswith("?"):
        name = name.removeprefix("is_")
    return bool(owner) and name_key(spelling.rstrip("?")) == name_key(owner + name)


class VariableNames:
    """One spec's constants and variables. `t-1` and `t+1` are two, though both read as `t_1`."""

    def __init__(self) -> None:
        self._by_spelling: dict[str, str] = {}

    def defined(self, spelling: str) -> str:
        """The first spelling gets the plain name, and those that would clash with it a number."""
        if spelling not in self._by_spelling:
            name = plain = interface_name(spelling)
            number = 1
            while self._is_taken(name):
                number += 1
                name = f"{plain}_{number}"
            self._by_spelling[spelling] = name
        return self._by_spelling[spelling]

    def used(self, spelling: str, in_scope: set[str]) -> str:
        return self.known(spelling, in_scope) or self.defined(spelling)

    def known(self, spelling: str, in_scope: set[str]) -> str:
        """A name that is not defined as written may be Python's spelling of one that is."""
        own = self._by_spelling.get(spelling)
        if own in in_scope:
            return own
        plain = interface_name(spelling)
        if plain in in_scope and re.fullmatch(r"[\w-]+\??", spelling):
            return plain
        return ""

    def _is_taken(self, name: str) -> bool:
        return name in self._by_spelling.values()

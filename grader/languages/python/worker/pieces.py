"""The pieces of JSON that a value is written in, and the limits on its size."""

from __future__ import annotations

import sys
from json.encoder import encode_basestring_ascii

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_PARTS = 4_000_000
HUGE = 1 << 13_000


class TooLarge(Exception):
    pass


def text(string: str) -> str:
    if not str.isascii(string):
        string = str.encode(string, "utf-8", "backslashreplace").decode()
    return encode_basestring_ascii(string)


def opaque(description: str) -> str:
    return f'["opaque",{text(f"<{description}>")}]'


def unseen(value: object) -> str:
    return opaque(f"a {type(value).__name__} object")


def record_text(name: str, fields: Iterable[str], items: Iterable[str]) -> str:
    return f'["record",{text(name)},[{",".join(items)}],[{",".join(map(text, fields))}]]'


def special_text(kind: str, items: Iterable[str]) -> str:
    return f'["special","{kind}",[{",".join(items)}]]'


def is_a(kind: type, module: str, name: str) -> bool:
    """A module that the program never imported can have made none of its values."""
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


def float_text(number: float) -> str:
    digits = float.__repr__(number)
    return f'["inexact","{digits}"]' if digits in ("nan", "inf", "-inf") else digits

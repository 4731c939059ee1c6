"""Racket's vector. Its items are its own."""

from collections.abc import Callable

from grader.model.kinds.base import Kind
from grader.model.values import Opaque, Special, Value

_SHOWN_ITEMS = 20


class Vector(Kind):
    def is_well_formed(self, value: Special) -> bool:
        return True

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        return f"({' '.join(['vector', *map(write, value.items)])})"

    def shortened(self, value: Special, shorten: Callable[[Value], Value]) -> Special:
        gap = (Opaque("..."),) if len(value.items) > _SHOWN_ITEMS else ()
        return Special(value.kind, (*map(shorten, value.items[:_SHOWN_ITEMS]), *gap))

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        return [convert(item) for item in value.items]


KIND = Vector()

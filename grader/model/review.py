"""What an objective asks of a program's text, beside its answers."""

from msgspec import Struct


class Review(Struct, frozen=True):
    """The review keys of one objective."""

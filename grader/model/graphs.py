"""Following links from one thing to the next."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def reachable(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, and all that they lead to at any remove."""
    reached = set(starts)
    pending = list(reached)
    while pending:
        new = set(following(pending.pop())) - reached
        reached |= new
        pending += new
    return reached

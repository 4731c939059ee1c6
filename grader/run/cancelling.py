"""Giving up a run whose result nobody wants any more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_should_cancel: ContextVar[Callable[[], bool] | None] = ContextVar("should_cancel", default=None)


class Cancelled(BaseException):
    """Like KeyboardInterrupt it is no Exception, so that nothing takes it for a grader fault.

    Whoever catches it must close the runner, whose workers may be in the middle of a call.
    """


@contextmanager
def cancelled_when(should_cancel: Callable[[], bool]) -> Iterator[None]:
    """`should_cancel` is asked at each wait for a worker, so it must be quick."""
    token = _should_cancel.set(should_cancel)
    try:
        yield
    finally:
        _should_cancel.reset(token)


def raise_if_cancelled() -> None:
    should_cancel = _should_cancel.get()
    if should_cancel and should_cancel():
        raise Cancelled

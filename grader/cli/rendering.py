"""Rendering a student's page in a fork, which gets ready while their program is checked.

Importing Jinja takes a quarter of a short run, and another core has nothing else to do.
"""

import os
import signal
import socket
from contextlib import suppress

import msgspec

from grader.model.results import Diagnosis


class PageRenderer:
    """Make it before any sandbox or thread. Where it has no fork, it renders the page itself."""

    def __init__(self, *, is_wanted: bool) -> None:
        self._child = 0
        if is_wanted and os.name == "posix":
            with suppress(OSError):
                self._start()

    def _start(self) -> None:
        self._link, theirs = socket.socketpair()
        with theirs:
            self._child = os.fork()
            if not self._child:
                try:
                    self._link.close()
                    _serve(theirs)
                    os._exit(0)
                finally:
                    os._exit(1)

    def page(self, diagnosis: Diagnosis) -> bytes:
        """If the fork fails, it is done again here, where the error can be told."""
        return (self._child and self._page_from_child(diagnosis)) or _render(diagnosis)

    def _page_from_child(self, diagnosis: Diagnosis) -> bytes:
        with suppress(OSError, UnicodeError):
            self._link.sendall(msgspec.json.encode(diagnosis))
            self._link.shutdown(socket.SHUT_WR)
            page = _read_all(self._link)
            if self._wait() == 0:
                return page
        return b""

    def _wait(self) -> int:
        child, self._child = self._child, 0
        self._link.close()
        return os.waitpid(child, 0)[1]

    def close(self) -> None:
        if self._child:
            os.kill(self._child, signal.SIGKILL)
            self._wait()


def _serve(link: socket.socket) -> None:
    from grader.reports.student import load_templates

    load_templates()
    decoder = msgspec.json.Decoder(Diagnosis)
    link.sendall(_render(decoder.decode(_read_all(link))))


def _read_all(link: socket.socket) -> bytes:
    with link.makefile("rb") as stream:
        return stream.read()


def _render(diagnosis: Diagnosis) -> bytes:
    from grader.reports.student import student_page

    return student_page(diagnosis.mission, diagnosis.submissions[0]).encode()

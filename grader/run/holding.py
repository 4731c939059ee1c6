"""Having a worker hold its replies, and send them all at once.

Most programs are quick and quiet, and then to write a reply for each call, and to wait for each
objective, costs more than their calls do. Held replies cannot show which call was slow, printed or
crashed. So they count only if there was nothing of the kind: all came before the meter would have
taken its first sample, and nothing else came. Otherwise the worker is ended, and a new one starts
over in the usual way. Holding can so change how long grading takes, and nothing else.
"""

import time

from grader.run.meter import SAMPLE_SECONDS
from grader.sandbox.base import Process

_HOLD = b'{"do":"hold"}'
_RELEASE = b'{"do":"release"}'
_RELEASED = b'["released"]\n'
# They wait in the program's own memory.
_MOST_BYTES = 200_000
_FREE_MISSES = 2
_HITS_FOR_A_MISS = 10


class Holding:
    """How one batch is held, and how that has gone with the programs so far.

    `following` are the requests of the batches that come next, each from a fresh load.
    """

    def __init__(self) -> None:
        self.following: tuple[bytes, ...] = ()
        self._hits = self._misses = 0

    @property
    def is_worth_trying(self) -> bool:
        return self._misses <= _FREE_MISSES + self._hits // _HITS_FOR_A_MISS

    def note(self, *, is_hit: bool) -> None:
        if is_hit:
            self._hits += 1
        else:
            self._misses += 1


def held_replies(process: Process, marker: bytes, requests: list[bytes]) -> bytes | None:
    """The replies to these requests, or None if they do not count."""
    process.send(b"\n".join([_HOLD, *requests, _RELEASE, b""]))
    deadline = time.monotonic() + SAMPLE_SECONDS
    output, ending = b"", marker + _RELEASED
    while not output.endswith(ending):
        received = process.receive(max(deadline - time.monotonic(), 0))
        if not received or not received[0] or received[1]:
            return None
        output += received[0]
        if len(output) > _MOST_BYTES:
            return None
    # Whatever was printed has overtaken the replies.
    is_quiet = output.startswith(marker)
    has_kept_to_its_memory = marker + b'["outofmemory"' not in output
    return output.removesuffix(ending) if is_quiet and has_kept_to_its_memory else None

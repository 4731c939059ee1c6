"""Sandboxes that start while the rest of ARCHIE is imported, for its jobs to inherit.

No spec has been read by then, so they are for Python programs that import nothing. A job that
needs another opens it as usual.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from grader import languages, sandbox
from grader.classroom.cores import cores, cores_to_pin
from grader.model.errors import GraderFault
from grader.model.spec import SPEC_LANGUAGE
from grader.run.sandboxes import SandboxPool

if TYPE_CHECKING:
    from grader.sandbox.confined import ConfinedSandbox

# The class may be smaller than the machine, and each sandbox costs a little.
_MOST_CORES = 8


class HeadStart:
    """There is one for each core, if the jobs are to fill a small machine."""

    def __init__(self, jobs: int | None) -> None:
        self._runtime = languages.get(SPEC_LANGUAGE).bare_runtime()
        self._by_core: dict[int, ConfinedSandbox] = {}
        pinned = cores_to_pin(jobs or cores())
        if 0 < len(pinned) <= _MOST_CORES and sandbox.strongest() == "namespaces":
            with suppress(GraderFault):  # A job will meet it again, and tell of it.
                for core in pinned:
                    self._by_core[core] = self._open()

    def _open(self) -> "ConfinedSandbox":
        from grader.sandbox.confined import ConfinedSandbox

        opened = sandbox.open_sandbox("namespaces", self._runtime)
        assert isinstance(opened, ConfinedSandbox)
        opened.leave_to_forks()
        return opened

    def hand_over(self, core: int | None, pool: SandboxPool) -> None:
        """In a job, which keeps that of its own core and lets go of the others."""
        if core is not None and core in self._by_core:
            pool.adopt(self._runtime, self._by_core.pop(core))
        while self._by_core:
            self._by_core.popitem()[1].release()

    def close(self) -> None:
        """Once the jobs have ended."""
        while self._by_core:
            self._by_core.popitem()[1].close()

"""What the runner needs of a sandbox, at any level."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias

from msgspec import Struct

from grader.model.spec import Files

Level: TypeAlias = Literal["namespaces", "landlock", "limits"]
LEVELS: tuple[Level, ...] = ("namespaces", "landlock", "limits")
"""Strongest first."""

STACK_BYTES = 8 * 2**20
"""A process's stack, whatever the host's own limit. It is what Linux usually gives."""
DISK_BYTES = 64 * 2**20
MAX_FILES = 4096
MAX_OPEN_FILES = 256
MAX_PROCESSES = 64
UMASK = 0o022


class Runtime(Struct, frozen=True):
    """How to start a language's workers, and what they must be able to read.

    `worker` starts one that talks on its standard input and output. `server`, if there is one,
    starts a warm process that forks such workers on request, and runs commands too if it
    `serves_commands`. `readable` lists the files and folders that they need beside the system's own
    programs and libraries.
    """

    worker: tuple[str, ...] = ()
    server: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    serves_commands: bool = False


class Usage(Struct, frozen=True):
    """What a process and all its descendants use.

    Only differences of `cpu_seconds` mean anything. `memory_bytes` counts above the loaded
    runtime. `runnable` is true if any of them is on a processor or waiting for one, as far as the
    system says. `exceeded` names a cap of the sandbox that was found broken.
    """

    cpu_seconds: float
    memory_bytes: int
    runnable: bool
    exceeded: Literal["", "processes", "disk"] = ""


class Process(Protocol):
    def send(self, data: bytes) -> None:
        """Queue bytes for standard input. It never blocks, and never fails."""

    def receive(self, timeout_seconds: float) -> tuple[bytes, bytes] | None:
        """Standard output and error, as soon as there is any; None once the process has ended."""

    def usage(self) -> Usage:
        """Measure now. The runner asks only of a process that is taking a while."""

    def stop(self, *, gently: bool = False) -> int:
        """End it and all that it started, and give its status (minus the number of a signal).

        Gently, it first gets a moment to leave by itself at the end of its input.
        """


class Sandbox(Protocol):
    """A place where one process at a time runs, in a scratch folder that is emptied for each."""

    def start(self, files: Files, memory_bytes: int, command: Sequence[str] = ()) -> Process:
        """Start `command`, or else a worker, in a folder that holds only `files`.

        Files are executable, and a command may name one as `./name`. A worker applies its own
        limit on address space; for both, `memory_bytes` is what the runner will hold them to.
        Raises GraderFault if nothing can be started.
        """

    def collect(self, name: str) -> bytes | None:
        """A regular file that the last process, now stopped, left in its folder."""

    def shortage(self) -> str:
        """What the host lacks of the room that programs are promised, if it lacks anything."""

    def close(self) -> None: ...

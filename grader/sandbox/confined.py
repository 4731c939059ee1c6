"""The two real levels. A sandbox is confined once, and its warm server forks one worker at a time.

A server is used again only if its last worker left no process behind. Otherwise the sandbox is
ended whole and started afresh, as it is if the server ever fails to answer.
"""

import os
import select
import signal
import time
from collections.abc import Sequence
from contextlib import suppress

from grader.model.errors import GraderFault
from grader.model.spec import Files
from grader.sandbox import SERVER, inherited, plan, scratch
from grader.sandbox.base import DISK_BYTES, MAX_OPEN_FILES, Runtime, Usage
from grader.sandbox.connection import ServerConnection, released_at_fork

_STOCK_SERVER = (plan.PYTHON, "-I", "-S", SERVER)
_FIFOS = ("stdin", "stdout", "stderr")
_END_SECONDS = 2.0
_GRACE_SECONDS = 0.2
_ROOM_BYTES = 16 * 2**20


class ConfinedSandbox:
    def __init__(self, confinement: plan.Confinement, runtime: Runtime) -> None:
        self._confinement = confinement
        self._runtime = runtime
        self._servers: dict[tuple[str, ...], ServerConnection] = {}
        self._process: ConfinedProcess | None = None
        self._was_killed = False
        self._server_for(runtime.server or _STOCK_SERVER, _disk_bytes({}))

    def start(
        self, files: Files, memory_bytes: int, command: Sequence[str] = ()
    ) -> "ConfinedProcess":
        if self._process:
            self._process.stop()
            self._was_killed |= self._process.was_killed
        program = self._runtime.server
        if not program or (command and not self._runtime.serves_commands):
            # Our own server takes commands, and it can start any language's worker as one.
            program = _STOCK_SERVER
            command = command or self._runtime.worker
        reason = ""
        # The second try is with a new server, in case the last worker harmed the old one.
        for _ in range(2):
            server = self._server_for(program, _disk_bytes(files))
            try:
                self._process = ConfinedProcess(server, files, memory_bytes, command)
            except OSError as error:
                server.end()
                reason = server.error_output() or str(error)
            else:
                return self._process
        raise GraderFault(f"cannot start a worker in the sandbox: {reason}")

    def collect(self, name: str) -> bytes | None:
        return scratch.collect(self._process.server.scratch, name) if self._process else None

    def shortage(self) -> str:
        process = self._process
        if not process:
            return ""
        was_killed, self._was_killed = self._was_killed or process.was_killed, False
        lacking = inherited.shortage(
            memory_bytes=process.memory_bytes,
            file_bytes=process.server.disk_bytes,
            open_files=MAX_OPEN_FILES,
            was_killed=was_killed,
        )
        lacking = lacking or inherited.process_shortage(shares_our_uid=not process.server.uid)
        # Under namespaces, the folder is a disk of its own in memory.
        if lacking or self._confinement.bubblewrap:
            return lacking
        return scratch.shortage(process.server.scratch)

    def close(self) -> None:
        if self._process:
            self._process.stop()
        while self._servers:
            self._servers.popitem()[1].close()
        self._process = None

    def leave_to_forks(self) -> None:
        """A fork must then use it or `release` it. It has run nothing yet."""
        released_at_fork.difference_update(self._servers.values())

    def release(self) -> None:
        while self._servers:
            self._servers.popitem()[1].release()

    def _server_for(self, program: tuple[str, ...], disk_bytes: int) -> ServerConnection:
        server = self._servers.pop(program, None)
        if not server or server.ended or server.disk_bytes != disk_bytes:
            if server:
                server.close()
            try:
                server = ServerConnection(self._confinement, self._runtime, program, disk_bytes)
            except OSError as error:
                raise GraderFault(f"cannot start the sandbox: {error}") from error
        self._servers[program] = server
        return server


def _disk_bytes(files: Files) -> int:
    """Room for the files, in steps so that it seldom changes, and the program's own share."""
    file_bytes = sum(len(data) + 4096 for data in files.values())
    return DISK_BYTES + (file_bytes // _ROOM_BYTES + 1) * _ROOM_BYTES


class ConfinedProcess:
    def __init__(
        self, server: ServerConnection, files: Files, memory_bytes: int, command: Sequence[str]
    ) -> None:
        self.server = server
        self.memory_bytes = memory_bytes
        self._is_command = bool(command)
        self._pipes: dict[str, int] = {}
        self._watch = select.poll()
        self._unsent = bytearray()
        self._status: int | None = None
        self._left_processes = False
        self._stopped = False
        self.was_killed = False
        released_at_fork.add(self)
        try:
            self._start(files, command)
        except BaseException:
            self.release()
            raise

    def _start(self, files: Files, command: Sequence[str]) -> None:
        server = self.server
        server.prepare_folder(files)
        folder = server.scratch_descriptor
        for name in _FIFOS:
            os.mkfifo(name, 0o600, dir_fd=folder)
            if server.uid:
                os.chown(name, server.uid, server.uid, dir_fd=folder)
            # As a reader too, we can open it before the worker does, and never get SIGPIPE.
            mode = os.O_RDWR if name == "stdin" else os.O_RDONLY
            self._pipes[name] = os.open(name, mode | os.O_NONBLOCK, dir_fd=folder)
            self._watch.register(self._pipes[name], 0 if name == "stdin" else select.POLLIN)
        self._watch.register(server.control, select.POLLIN)
        server.start_worker(command)
        for name in _FIFOS:
            os.unlink(name, dir_fd=folder)

    def send(self, data: bytes) -> None:
        self._unsent += data
        self._flush()

    def _flush(self) -> None:
        pipe = self._pipes.get("stdin")
        if pipe is None:
            return
        with suppress(BlockingIOError):
            del self._unsent[: os.write(pipe, self._unsent)]
        self._watch.register(pipe, select.POLLOUT if self._unsent else 0)

    def receive(self, timeout_seconds: float) -> tuple[bytes, bytes] | None:
        deadline = time.monotonic() + timeout_seconds
        while self._status is None:
            has_replied = self.server.has_unread_line()
            wait_seconds = 0 if has_replied else max(deadline - time.monotonic(), 0)
            ready = dict(self._watch.poll(wait_seconds * 1000))
            if self._unsent:
                self._flush()
            # In this order, no errors overtake a reply that was written before them.
            errors = self._read("stderr") if self._pipes.get("stderr") in ready else b""
            output = self._read("stdout") if ready else b""
            if has_replied or self.server.control.fileno() in ready:
                self._take_status()
            elif not ready:
                return b"", b""
            if output or errors:
                return output, errors
        output, errors = self._read("stdout"), self._read("stderr")
        return (output, errors) if output or errors else None

    def _take_status(self) -> None:
        """While a worker runs, its server stirs only because one of the two has ended."""
        if not self._await_end(_END_SECONDS):
            self._status = -signal.SIGKILL
            self._left_processes = True
        self.was_killed = self._status == -signal.SIGKILL
        if self._left_processes:
            self.server.end()

    def _read(self, name: str) -> bytes:
        try:
            data = os.read(self._pipes[name], 65536)
        except (KeyError, BlockingIOError):
            return b""
        if not data:
            self._close(name)
        return data

    def _close(self, name: str) -> None:
        pipe = self._pipes.pop(name)
        self._watch.unregister(pipe)
        os.close(pipe)

    def _await_end(self, timeout_seconds: float) -> bool:
        if self._status is None and (ended := self.server.expect(b"ended", timeout_seconds)):
            self._status = os.waitstatus_to_exitcode(ended[0])
            self._left_processes = bool(ended[1])
        return self._status is not None

    def usage(self) -> Usage:
        server = self.server
        return server.usage.read(self.memory_bytes, server.disk_bytes, self._is_command)

    def stop(self, *, gently: bool = False) -> int:
        if not self._stopped:
            if gently:
                self._close("stdin")
            if not self._await_end(_GRACE_SECONDS if gently else 0):
                with suppress(OSError):
                    self.server.usage.kill_all()
                    self._await_end(_END_SECONDS)
            if self._status is None or self._left_processes:
                self.server.end()
            self.release()
        return -signal.SIGKILL if self._status is None else self._status

    def release(self) -> None:
        self._stopped = True
        if self._status is None:
            self._status = -signal.SIGKILL
        while self._pipes:
            os.close(self._pipes.popitem()[1])

"""The two real levels. A cell is confined once, and its warm server forks one worker at a time.

A server is used again only if its last worker left no process behind. Otherwise the cell is ended
whole and started afresh, as it is if the server ever fails to answer.
"""

import marshal
import os
import select
import signal
import socket
import struct
import subprocess
import tempfile
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress

from grader.model.errors import GraderFault
from grader.model.spec import Files
from grader.sandbox import SERVER, inherited, plan, scratch
from grader.sandbox.base import DISK_BYTES, MAX_OPEN_FILES, Runtime, Usage
from grader.sandbox.meter import Meter

_STOCK_SERVER = (plan.PYTHON, "-I", "-S", SERVER)
_FIFOS = ("stdin", "stdout", "stderr")
_START_SECONDS = 60.0
_END_SECONDS = 2.0
_GRACE_SECONDS = 0.2
_ROOM_BYTES = 16 * 2**20

_holders: "weakref.WeakSet[Server | ConfinedProcess]" = weakref.WeakSet()


def _let_go() -> None:
    """A fork of ours must not hold a cell open, or end one that its parent is using."""
    for holder in list(_holders):
        holder.let_go()


os.register_at_fork(after_in_child=_let_go)


class ConfinedSandbox:
    def __init__(self, means: plan.Means, runtime: Runtime) -> None:
        self._means, self._runtime = means, runtime
        self._servers: dict[tuple[str, ...], Server] = {}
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
        if not program or (command and SERVER not in program):
            program, command = _STOCK_SERVER, command or self._runtime.worker
        trouble = ""
        # The second try is with a new server, in case the last worker harmed the old one.
        for _ in range(2):
            server = self._server_for(program, _disk_bytes(files))
            try:
                self._process = ConfinedProcess(server, files, memory_bytes, command)
            except OSError as error:
                server.end()
                trouble = server.last_words() or str(error)
            else:
                return self._process
        raise GraderFault(f"cannot start a worker in the sandbox: {trouble}")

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
        if lacking or self._means.bubblewrap:
            return lacking
        return scratch.shortage(process.server.scratch)

    def close(self) -> None:
        if self._process:
            self._process.stop()
        while self._servers:
            self._servers.popitem()[1].close()
        self._process = None

    def _server_for(self, program: tuple[str, ...], disk_bytes: int) -> "Server":
        server = self._servers.pop(program, None)
        if not server or server.ended or server.disk_bytes != disk_bytes:
            if server:
                server.close()
            try:
                server = Server(self._means, self._runtime, program, disk_bytes)
            except OSError as error:
                raise GraderFault(f"cannot start the sandbox: {error}") from error
        self._servers[program] = server
        return server


def _disk_bytes(files: Files) -> int:
    """Room for the files, in steps so that it seldom changes, and the program's own share."""
    laid_bytes = sum(len(data) + 4096 for data in files.values())
    return DISK_BYTES + (laid_bytes // _ROOM_BYTES + 1) * _ROOM_BYTES


class Server:
    """One confined server with its keeper, at the far end of `control`."""

    meter: Meter

    def __init__(
        self, means: plan.Means, runtime: Runtime, program: tuple[str, ...], disk_bytes: int
    ) -> None:
        self.disk_bytes, self.uid = disk_bytes, plan.spare_uid()
        self.scratch, self.ended = "", False
        self._heard, self._words = b"", b""
        self._views: list[int] = []
        self._sender = 0
        self._folder = "" if means.bubblewrap else tempfile.mkdtemp(prefix="archie-")
        folder = os.path.realpath(self._folder) if self._folder else plan.INNER_SCRATCH
        command, orders = plan.instructions(means, runtime, program, folder, self.uid, disk_bytes)
        self.control, theirs = socket.socketpair()
        _holders.add(self)
        self.control.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        message = marshal.dumps(orders)
        self.control.sendall(struct.pack("I", len(message)) + message)
        with theirs:
            self._keeper: subprocess.Popen[bytes] | None = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=theirs.fileno(),
                cwd="/",
                env=scratch.environment(Runtime(), folder),
                start_new_session=True,
                preexec_fn=inherited.reset({}),
            )

    def furnish(self, files: Files) -> None:
        if not self.scratch:
            entered = self.expect(b"entered", _START_SECONDS)
            if entered is None:
                raise ConnectionError("it did not start")
            self.scratch, processes = (f"/proc/self/fd/{view}" for view in self._views)
            self.meter = Meter(processes, entered[0], self.scratch, private=not self._folder)
            # If the machine runs out of memory, the kernel should take a worker first.
            with suppress(OSError), open(f"/proc/{self._sender}/oom_score_adj", "w") as score:
                score.write("1000")
        # A worker may own the folder itself, and so leave word in its mode or its times.
        os.chmod(self.scratch, 0o711 if self._folder and self.uid else 0o755 if self.uid else 0o700)
        scratch.wipe(self.scratch)
        os.utime(self.scratch)
        scratch.write_files(self.scratch, files, self.uid or None)

    def expect(self, word: bytes, timeout_seconds: float) -> list[int] | None:
        """The numbers after `word` in the next line of the protocol, if that is its word."""
        deadline = time.monotonic() + timeout_seconds
        while True:
            line, whole, rest = self._heard.partition(b"\n")
            if not whole:
                if not self._hear(deadline - time.monotonic()):
                    return None
                continue
            self._heard = rest
            first, *numbers = line.split(b" ")
            if first in (b"entered", b"started", b"ended") and all(map(bytes.isdigit, numbers)):
                return list(map(int, numbers)) if first == word else None
            self._words = (self._words + line + b"\n")[-2000:]

    def has_spoken(self) -> bool:
        return b"\n" in self._heard

    def _hear(self, timeout_seconds: float) -> bool:
        watch = select.poll()
        watch.register(self.control, select.POLLIN)
        if self.ended or not watch.poll(max(timeout_seconds, 0) * 1000):
            return False
        try:
            flags = socket.MSG_CMSG_CLOEXEC | socket.MSG_DONTWAIT
            data, extras, _, _ = self.control.recvmsg(4096, 128, flags)
        except (ConnectionError, BlockingIOError):
            return False
        for _, kind, extra in extras:
            if kind == socket.SCM_RIGHTS:
                self._views += memoryview(extra).cast("i")
            elif not self._views:
                self._sender = struct.unpack_from("i", extra)[0]
        self._heard += data
        return bool(data)

    def last_words(self) -> str:
        return (self._words + self._heard).decode(errors="replace").strip()

    def end(self) -> None:
        """End every process, but keep the scratch folder."""
        if self._keeper and not self.ended:
            with suppress(OSError):
                self.control.shutdown(socket.SHUT_WR)
            self._keeper.wait()
            self.expect(b"", 0)
        self.ended = True

    def close(self) -> None:
        self.end()
        if self._folder:
            scratch.remove(self._folder)
        self.let_go()

    def let_go(self) -> None:
        self.control.close()
        while self._views:
            os.close(self._views.pop())
        if self._keeper and self._keeper.returncode is None:
            self._keeper.returncode = 0  # It is not this process's child.
        self._keeper, self._folder, self.ended = None, "", True


class ConfinedProcess:
    def __init__(
        self, server: Server, files: Files, memory_bytes: int, command: Sequence[str]
    ) -> None:
        self.server = server
        self.memory_bytes, self._is_command = memory_bytes, bool(command)
        self._pipes: dict[str, int] = {}
        self._unsent = bytearray()
        self._status: int | None = None
        self._left = self._stopped = False
        self.was_killed = False
        _holders.add(self)
        try:
            self._start(files, command)
        except BaseException:
            self.let_go()
            raise

    def _start(self, files: Files, command: Sequence[str]) -> None:
        server = self.server
        server.furnish(files)
        for name in _FIFOS:
            path = f"{server.scratch}/{name}"
            os.mkfifo(path, 0o600)
            if server.uid:
                os.chown(path, server.uid, server.uid)
            # As a reader too, we can open it before the worker does, and never get SIGPIPE.
            mode = os.O_RDWR if name == "stdin" else os.O_RDONLY
            self._pipes[name] = os.open(path, mode | os.O_NONBLOCK)
        words = ["start", *(os.fsencode(word).hex() for word in command)]
        server.control.sendall(" ".join(words).encode() + b"\n", socket.MSG_NOSIGNAL)
        if server.expect(b"started", _START_SECONDS) is None:
            raise ConnectionError("its server did not answer")
        for name in _FIFOS:
            os.unlink(f"{server.scratch}/{name}")

    def send(self, data: bytes) -> None:
        self._unsent += data
        self._flush()

    def _flush(self) -> None:
        if self._unsent and "stdin" in self._pipes:
            with suppress(BlockingIOError):
                del self._unsent[: os.write(self._pipes["stdin"], self._unsent)]

    def receive(self, timeout_seconds: float) -> tuple[bytes, bytes] | None:
        deadline = time.monotonic() + timeout_seconds
        while self._status is None:
            watch = select.poll()
            watch.register(self.server.control, select.POLLIN)
            for name, pipe in self._pipes.items():
                if name != "stdin" or self._unsent:
                    watch.register(pipe, select.POLLOUT if name == "stdin" else select.POLLIN)
            spoken = self.server.has_spoken()
            ready = dict(watch.poll(0 if spoken else max(deadline - time.monotonic(), 0) * 1000))
            self._flush()
            output, errors = (
                self._read(name) if self._pipes.get(name) in ready else b"" for name in _FIFOS[1:]
            )
            if spoken or self.server.control.fileno() in ready:
                if not self._await_end(_END_SECONDS):
                    self._status, self._left = -signal.SIGKILL, True
                self.was_killed = self._status == -signal.SIGKILL
                if self._left:
                    self.server.end()
            elif not ready:
                return b"", b""
            if output or errors:
                return output, errors
        output, errors = self._read("stdout"), self._read("stderr")
        return (output, errors) if output or errors else None

    def _read(self, name: str) -> bytes:
        with suppress(KeyError, BlockingIOError):
            if data := os.read(self._pipes[name], 65536):
                return data
            os.close(self._pipes.pop(name))
        return b""

    def _await_end(self, timeout_seconds: float) -> bool:
        if self._status is None and (ended := self.server.expect(b"ended", timeout_seconds)):
            self._status, self._left = os.waitstatus_to_exitcode(ended[0]), bool(ended[1])
        return self._status is not None

    def usage(self) -> Usage:
        server = self.server
        return server.meter.read(self.memory_bytes, server.disk_bytes, self._is_command)

    def stop(self, *, gently: bool = False) -> int:
        if not self._stopped:
            if gently:
                os.close(self._pipes.pop("stdin"))
            if not self._await_end(_GRACE_SECONDS if gently else 0):
                with suppress(OSError):
                    self.server.meter.kill_all()
                    self._await_end(_END_SECONDS)
            if self._status is None or self._left:
                self.server.end()
            self.let_go()
        return -signal.SIGKILL if self._status is None else self._status

    def let_go(self) -> None:
        self._stopped = True
        if self._status is None:
            self._status = -signal.SIGKILL
        while self._pipes:
            os.close(self._pipes.popitem()[1])

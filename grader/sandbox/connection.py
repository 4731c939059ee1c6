"""ARCHIE's end of one confined server. `server.py` gives the protocol."""

import _socket as socket  # All that we need, and several times quicker to import.
import marshal
import os
import select
import struct
import subprocess
import tempfile
import time
import weakref
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Protocol

from grader.model.spec import Files
from grader.sandbox import inherited, plan, scratch
from grader.sandbox.base import Runtime
from grader.sandbox.usage import UsageReader

_START_SECONDS = 60.0
_REPLIES = (b"entered", b"started", b"ended")
_KEPT_ERROR_BYTES = 2000
_RECEIVE_FLAGS = socket.MSG_CMSG_CLOEXEC | socket.MSG_DONTWAIT


class _HoldsDescriptors(Protocol):
    def release(self) -> None: ...


released_at_fork: "weakref.WeakSet[_HoldsDescriptors]" = weakref.WeakSet()
"""A fork of ours must not hold a sandbox open, or end one that its parent is using."""


def _release_all() -> None:
    for holder in list(released_at_fork):
        holder.release()


os.register_at_fork(after_in_child=_release_all)


class ServerConnection:
    """One confined server with its supervisor, at the far end of `control`."""

    usage: UsageReader

    def __init__(
        self,
        confinement: plan.Confinement,
        runtime: Runtime,
        program: tuple[str, ...],
        disk_bytes: int,
    ) -> None:
        self.disk_bytes = disk_bytes
        self.uid = plan.spare_uid()
        self.scratch = ""
        self.ended = False
        self._unread = b""
        self._errors = b""
        # The server's scratch folder and its /proc, as it sees them.
        self._folder_descriptors: list[int] = []
        self._server_pid = 0
        self._supervisor: subprocess.Popen[bytes] | None = None
        if confinement.bubblewrap:
            self._host_folder = ""
            folder = plan.INNER_SCRATCH
        else:
            self._host_folder = tempfile.mkdtemp(prefix="archie-")
            folder = os.path.realpath(self._host_folder)
        command, settings = plan.instructions(
            confinement, runtime, program, folder, self.uid, disk_bytes
        )
        self.control, theirs = socket.socketpair()
        released_at_fork.add(self)
        self.control.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        message = marshal.dumps(settings)
        self.control.sendall(struct.pack("I", len(message)) + message)
        with closing(theirs):
            self._supervisor = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=theirs.fileno(),
                cwd="/",
                env=scratch.environment(Runtime(), folder),
                start_new_session=True,
                preexec_fn=inherited.reset({}),
            )

    def prepare_folder(self, files: Files) -> None:
        """Make the scratch folder hold only these files."""
        if not self.scratch:
            self._wait_until_confined()
        # A worker may own the folder itself, and so leave a message in its mode or its times.
        folder = self.scratch_descriptor
        os.chmod(folder, self._folder_mode())
        scratch.wipe_plain_files(folder)
        if os.listdir(folder):
            scratch.wipe(self.scratch)
        os.utime(folder)
        scratch.write_files(".", files, self.uid or None, dir_fd=folder)

    @property
    def scratch_descriptor(self) -> int:
        """The path `scratch` leads through /proc, which costs more than most calls on it do."""
        return self._folder_descriptors[0]

    def _wait_until_confined(self) -> None:
        entered = self.expect(b"entered", _START_SECONDS)
        if entered is None:
            raise ConnectionError("it did not start")
        self.scratch, processes = (f"/proc/self/fd/{each}" for each in self._folder_descriptors)
        self.usage = UsageReader(processes, entered[0], self.scratch, private=not self._host_folder)
        # If the machine runs out of memory, the kernel should take a worker first.
        with suppress(OSError), open(f"/proc/{self._server_pid}/oom_score_adj", "w") as score:
            score.write("1000")

        # One that a job has inherited was started before that job was pinned to its core.
        with suppress(OSError):
            os.sched_setaffinity(self._server_pid, os.sched_getaffinity(0))
            os.sched_setscheduler(self._server_pid, os.sched_getscheduler(0), os.sched_getparam(0))

    def _folder_mode(self) -> int:
        if not self.uid:
            return 0o700
        return 0o711 if self._host_folder else 0o755

    def start_worker(self, command: Sequence[str]) -> None:
        words = ["start", *(os.fsencode(word).hex() for word in command)]
        self.control.sendall(" ".join(words).encode() + b"\n", socket.MSG_NOSIGNAL)
        if self.expect(b"started", _START_SECONDS) is None:
            raise ConnectionError("its server did not answer")

    def expect(self, word: bytes, timeout_seconds: float) -> list[int] | None:
        """The numbers after `word` in the next line of the protocol, if that is its word."""
        deadline = time.monotonic() + timeout_seconds
        while (line := self._read_line(deadline)) is not None:
            first, *numbers = line.split(b" ")
            if first in _REPLIES and all(number.isdigit() for number in numbers):
                return [int(number) for number in numbers] if first == word else None
            self._errors = (self._errors + line + b"\n")[-_KEPT_ERROR_BYTES:]
        return None

    def has_unread_line(self) -> bool:
        return b"\n" in self._unread

    def _read_line(self, deadline: float) -> bytes | None:
        while not self.has_unread_line():
            if not self._receive(deadline - time.monotonic()):
                return None
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def _receive(self, timeout_seconds: float) -> bool:
        watch = select.poll()
        watch.register(self.control, select.POLLIN)
        if self.ended or not watch.poll(max(timeout_seconds, 0) * 1000):
            return False
        try:
            data, extras, _, _ = self.control.recvmsg(4096, 128, _RECEIVE_FLAGS)
        except (ConnectionError, BlockingIOError):
            return False
        for _, kind, extra in extras:
            if kind == socket.SCM_RIGHTS:
                self._folder_descriptors += memoryview(extra).cast("i")
            elif not self._folder_descriptors:
                self._server_pid = struct.unpack_from("i", extra)[0]
        self._unread += data
        return bool(data)

    def error_output(self) -> str:
        return (self._errors + self._unread).decode(errors="replace").strip()

    def end(self) -> None:
        """End every process, but keep the scratch folder."""
        if self._supervisor and not self.ended:
            with suppress(OSError):
                self.control.shutdown(socket.SHUT_WR)
            # A job cannot wait for a supervisor that it inherited, but it can for the socket's end.
            while self._receive(_START_SECONDS):
                pass
            self._supervisor.wait()
            self.expect(b"", 0)
        self.ended = True

    def close(self) -> None:
        self.end()
        if self._host_folder:
            scratch.remove(self._host_folder)
        self.release()

    def release(self) -> None:
        """Close our descriptors, and leave the server and its folder alone from now on."""
        self.control.close()
        while self._folder_descriptors:
            os.close(self._folder_descriptors.pop())
        if self._supervisor and self._supervisor.returncode is None:
            self._supervisor.returncode = 0  # It is not this process's child.
        self._supervisor = None
        self._host_folder = ""
        self.ended = True

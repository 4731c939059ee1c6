"""The limits-only level, which needs no fork, rlimit or signal, and so runs anywhere.

Threads carry the pipes, because Windows cannot poll them. Every worker has a token in its
environment, by which its descendants are found even after they have left their parent.
"""

import importlib.util
import os
import queue
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

from grader.model.errors import GraderFault, InputError
from grader.model.spec import Files
from grader.sandbox import scratch
from grader.sandbox.base import DISK_BYTES, STACK_BYTES, UMASK, Runtime, Usage

if TYPE_CHECKING:
    import psutil

_TOKEN = "ARCHIE_WORKER"
_GRACE_SECONDS = 0.2
_BUSY_FOR_SECONDS = 0.5
_LEAST_WORK_SECONDS = 0.019
_SECONDS_PER_ERROR_BYTE = 0.2e-6
_OPEN_FILES = 1024
"""What Linux usually gives. It is no guard, and only keeps the host's own limit from a mark."""


def worker_uid() -> int | None:
    """The uid that ARCHIE_WORKER_UID asks for, where we are root and so can give it."""
    chosen = os.environ.get("ARCHIE_WORKER_UID", "").strip()
    if not chosen or os.name != "posix" or os.geteuid() != 0:
        return None
    if not (chosen.isdecimal() and 0 < int(chosen) < 2**32 - 1):
        raise InputError(
            f"ARCHIE_WORKER_UID is {chosen!r}, which is not the uid of an ordinary user\n"
            "  help: give a number above 0, such as the output of `id -u nobody`"
        )
    return int(chosen)


def _process_settings(owner: int | None) -> dict[str, Any]:
    """Arguments of `Popen` that Windows does not have."""
    if not _has_resource_limits():
        return {}
    from grader.sandbox import inherited

    limits = {"RLIMIT_STACK": STACK_BYTES, "RLIMIT_NOFILE": _OPEN_FILES}
    settings: dict[str, Any] = {"umask": UMASK, "preexec_fn": inherited.reset(limits)}
    if owner is not None:
        settings |= {"user": owner, "group": owner, "extra_groups": []}
    return settings


def _has_resource_limits() -> bool:
    return importlib.util.find_spec("resource") is not None


def _token_of(process: "psutil.Process") -> str | None:
    # On macOS, psutil lets these two through for some processes, which are never ours.
    with suppress(OSError, SystemError):
        return process.environ().get(_TOKEN)
    return None


def _resident_bytes(process: "psutil.Process") -> int:
    import psutil

    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def _unshared_bytes(process: "psutil.Process") -> int:
    import psutil

    with suppress(psutil.Error):
        # Between vfork and exec, a child shows its parent's very memory as its own.
        is_borrowed = process.memory_info() == psutil.Process(process.ppid()).memory_info()
        return 0 if is_borrowed else process.memory_full_info().uss
    return _resident_bytes(process)


class SpawnedSandbox:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._owner = worker_uid()
        self._scratch = ""
        self._process: SpawnedProcess | None = None
        self._was_killed = False

    def start(
        self, files: Files, memory_bytes: int, command: Sequence[str] = ()
    ) -> "SpawnedProcess":
        self.close()
        arguments = list(command or self._runtime.worker)
        try:
            self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="archie-"))
            scratch.write_files(self._scratch, files, self._owner)
            if self._owner is not None:
                os.chmod(self._scratch, 0o711)
            folder = os.path.join(self._scratch, "work")
            if arguments[0].startswith("./"):
                arguments[0] = os.path.join(folder, arguments[0][2:])
            environment = scratch.environment(self._runtime, self._scratch)
            self._process = SpawnedProcess(
                arguments, folder, environment, self._owner, memory_bytes, bool(command)
            )
        except OSError as error:
            raise GraderFault(f"cannot start {arguments[0]}: {error}") from error
        return self._process

    def collect(self, name: str) -> bytes | None:
        return scratch.collect(self._scratch, name)

    def shortage(self) -> str:
        if not self._process:
            return ""
        return self._limit_shortage(self._process) or scratch.shortage(self._scratch)

    def _limit_shortage(self, process: "SpawnedProcess") -> str:
        if not _has_resource_limits():
            return ""
        from grader.sandbox import inherited

        was_killed, self._was_killed = self._was_killed or process.was_killed, False
        lacking = inherited.shortage(
            memory_bytes=process.memory_bytes,
            file_bytes=DISK_BYTES,
            open_files=_OPEN_FILES,
            was_killed=was_killed,
        )
        return lacking or inherited.process_shortage(shares_our_uid=self._owner is None)

    def close(self) -> None:
        if self._process:
            self._process.stop()
            self._was_killed |= self._process.was_killed
        if self._scratch:
            scratch.remove(self._scratch)
        self._process, self._scratch = None, ""


class SpawnedProcess:
    def __init__(
        self,
        arguments: list[str],
        folder: str,
        environment: dict[str, str],
        owner: int | None,
        memory_bytes: int,
        is_command: bool,
    ) -> None:
        import psutil

        self.memory_bytes = memory_bytes
        self._runtime_bytes = 0 if is_command else None
        self._last_bytes = 0
        self._worked_seconds = 0.0
        self._worked_at = 0.0
        self._token = os.urandom(12).hex()
        self._earlier_pids = set(psutil.pids())
        self._child = subprocess.Popen(
            arguments,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment | {_TOKEN: self._token},
            **_process_settings(owner),
        )
        self._family: dict[int, psutil.Process] = {}
        with suppress(psutil.Error):
            self._family[self._child.pid] = psutil.Process(self._child.pid)
        self._status: int | None = None
        self.was_killed = False
        self._open_pipes = 2
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # Bounded, so that a program that prints for ever fills its pipe and not our memory.
        self._output: queue.Queue[tuple[bool, bytes]] = queue.Queue(16)
        threading.Thread(target=self._write, args=(self._child.stdin,), daemon=True).start()
        for is_error, pipe in ((False, self._child.stdout), (True, self._child.stderr)):
            threading.Thread(target=self._read, args=(is_error, pipe), daemon=True).start()

    def send(self, data: bytes) -> None:
        self._input.put(data)

    def receive(self, timeout_seconds: float) -> tuple[bytes, bytes] | None:
        while self._open_pipes and self._status is None:
            try:
                is_error, data = self._output.get(timeout=max(timeout_seconds, 0))
            except queue.Empty:
                if self._child.poll() is not None:
                    # Only a descendant can be holding the pipes open.
                    self._end_family()
                    if not self._output.empty():
                        continue
                return b"", b""
            if data and not is_error and self._runtime_bytes is None:
                # A worker first speaks once its runtime is loaded, and before it has a program.
                self._runtime_bytes = sum(map(_resident_bytes, self._family.values()))
            if data:
                return (b"", data) if is_error else (data, b"")
            self._open_pipes -= 1
        with suppress(subprocess.TimeoutExpired):
            status = self._child.wait(timeout_seconds)
            if os.name == "posix" and self._status is None:
                self.was_killed = status == -signal.SIGKILL
            return None
        return b"", b""

    def usage(self) -> Usage:
        import psutil

        cpu_seconds, members = 0.0, self._members()
        for member in members:
            with suppress(psutil.Error):
                cpu_seconds += sum(member.cpu_times()[:4])
        # No system tells portably whether any thread wants a processor, so recent work stands in.
        if abs(cpu_seconds - self._worked_seconds) > _LEAST_WORK_SECONDS:
            self._worked_seconds, self._worked_at = cpu_seconds, time.monotonic()
        runnable = time.monotonic() - self._worked_at < _BUSY_FOR_SECONDS
        return Usage(cpu_seconds, self._memory(members), runnable)

    def _memory(self, members: "list[psutil.Process]") -> int:
        loaded = self._runtime_bytes or 0
        total = sum(map(_resident_bytes, members))
        if len(members) > 1 and total - loaded > self.memory_bytes / 2:
            # Forks share pages. Counting each once is slow, so it waits until it might matter.
            total = _resident_bytes(members[0]) + sum(map(_unshared_bytes, members[1:]))
        last_total = self._last_bytes
        self._last_bytes = total
        if len(members) > 1:
            # Shares shift while processes come and go, so a sum is believed only when it lasts.
            total = min(total, last_total)
        return max(total - loaded, 0)

    def stop(self, *, gently: bool = False) -> int:
        if self._status is None:
            # A child in the middle of an exec shows no token, so note it while it has a parent.
            self._members()
            self._input.put(None)
            if gently:
                self._wait_for_exit()
            self._end_family()
            self._child.kill()
            self._status = self._child.wait()
            while not self._output.empty():
                self._output.get()
        return self._status

    def _wait_for_exit(self) -> None:
        """Only for a moment, and not for a process that is still printing."""
        with suppress(queue.Empty, subprocess.TimeoutExpired):
            while self._open_pipes:
                _, data = self._output.get(timeout=_GRACE_SECONDS)
                if data:
                    return
                self._open_pipes -= 1
            self._child.wait(_GRACE_SECONDS)

    def _members(self) -> "list[psutil.Process]":
        import psutil

        pids = set(psutil.pids())
        self._earlier_pids &= pids
        self._family = {pid: each for pid, each in self._family.items() if each.is_running()}
        for pid in sorted(pids - self._earlier_pids - self._family.keys()):
            with suppress(psutil.Error):
                found = psutil.Process(pid)
                if found.ppid() in self._family or _token_of(found) == self._token:
                    self._family[pid] = found
        return list(self._family.values())

    def _end_family(self) -> None:
        import psutil

        ended: set[psutil.Process] = set()
        while fresh := set(self._members()) - ended:
            for member in fresh:
                with suppress(psutil.Error):
                    member.kill()
            ended |= fresh

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while (data := self._input.get()) is not None:
                rest = memoryview(data)
                while rest:
                    rest = rest[pipe.write(rest) :]

    def _read(self, is_error: bool, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while self._status is None and (data := pipe.read(65536)):
                self._output.put((is_error, data))
                if is_error:
                    # Or a flood could overtake replies that were written before it, which the
                    # other thread has yet to read, and be blamed on an earlier call or the load.
                    time.sleep(len(data) * _SECONDS_PER_ERROR_BYTE)
        self._output.put((is_error, b""))

"""What the processes of a confined sandbox use, read from /proc. Any may end at any moment."""

import os
import re
import signal
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.sandbox.base import MAX_FILES, MAX_PROCESSES, Usage

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_BLOCK_BYTES = 512
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)", re.MULTILINE)
_SHARE = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)", re.MULTILINE)


class _ProcessStat(NamedTuple):
    """Some fields of /proc/PID/stat."""

    state: bytes
    parent: int
    own_ticks: int
    children_ticks: int
    threads: int
    virtual_bytes: int
    resident_pages: int

    def has_memory_of(self, parent: "_ProcessStat | None") -> bool:
        """Between vfork and exec, a child shows its parent's very memory as its own."""
        if parent is None or not self.virtual_bytes:
            return False
        same_size = self.virtual_bytes == parent.virtual_bytes
        return same_size and self.resident_pages == parent.resident_pages


class UsageReader:
    """`private` says that `processes` and `folder` are file systems of the sandbox's own."""

    def __init__(self, processes: str, server: int, folder: str, *, private: bool) -> None:
        self._processes = processes
        self._server = server
        self._folder = folder
        self._private = private
        self._last_ticks = 0
        self._spent_ticks = 0
        self._last_bytes = 0

    def read(self, memory_bytes: int, disk_bytes: int, is_command: bool) -> Usage:
        members = self._members()
        server = self._stat(self._server)
        stats = {pid: found for pid in members if (found := self._stat(pid))}
        cpu_seconds = self._cpu_seconds(server, stats)
        runnable = any(self._is_runnable(pid, found) for pid, found in stats.items())
        owners = [pid for pid, own in stats.items() if not own.has_memory_of(stats.get(own.parent))]
        used_bytes = self._memory_bytes(owners, memory_bytes, is_command)
        if sum(found.threads for found in stats.values()) > 2 * MAX_PROCESSES:
            return Usage(cpu_seconds, used_bytes, runnable, "processes")
        if self._is_disk_full(members, disk_bytes):
            return Usage(cpu_seconds, used_bytes, runnable, "disk")
        return Usage(cpu_seconds, used_bytes, runnable)

    def kill_all(self) -> None:
        """Raises OSError where it cannot, and the sandbox must be ended whole."""
        if not hasattr(signal, "pidfd_send_signal"):
            raise OSError("this Python was built for older kernels, as conda's are")
        for pid in self._members():
            with suppress(FileNotFoundError, ProcessLookupError):
                # A process's folder in /proc names it even from outside its namespace.
                handle = os.open(f"{self._processes}/{pid}", os.O_RDONLY)
                try:
                    signal.pidfd_send_signal(handle, signal.SIGKILL)
                finally:
                    os.close(handle)

    def _members(self) -> list[int]:
        pids = [int(name) for name in os.listdir(self._processes) if name.isdigit()]
        return [pid for pid in pids if self._is_member(pid)]

    def _is_member(self, pid: int) -> bool:
        if pid in (1, self._server):
            return False
        try:
            return self._private or os.getpgid(pid) == self._server
        except OSError:
            return False

    def _file(self, pid: int | str, name: str) -> bytes:
        with suppress(OSError), open(f"{self._processes}/{pid}/{name}", "rb", buffering=0) as file:
            return file.readall()
        return b""

    def _list(self, pid: int, name: str) -> list[str]:
        with suppress(OSError):
            return os.listdir(f"{self._processes}/{pid}/{name}")
        return []

    def _stat(self, pid: int | str) -> _ProcessStat | None:
        # These are the fields from the third on. The second is a name that the program chooses.
        fields = self._file(pid, "stat").rpartition(b")")[2].split()
        if not fields:
            return None
        return _ProcessStat(
            state=fields[0],
            parent=int(fields[1]),
            own_ticks=int(fields[11]) + int(fields[12]),
            children_ticks=int(fields[13]) + int(fields[14]),
            threads=int(fields[17]),
            virtual_bytes=int(fields[20]),
            resident_pages=int(fields[21]),
        )

    def _cpu_seconds(self, server: _ProcessStat | None, stats: dict[int, _ProcessStat]) -> float:
        ticks = sum(found.own_ticks + found.children_ticks for found in stats.values())
        if server:
            ticks += server.children_ticks  # The time of the orphans that it has reaped.
        # A process that nobody waits for takes its time away with it.
        self._spent_ticks += max(ticks - self._last_ticks, 0)
        self._last_ticks = ticks
        return self._spent_ticks / _TICKS_PER_SECOND

    def _is_runnable(self, pid: int, found: _ProcessStat) -> bool:
        if found.state in (b"R", b"D"):
            return True
        if found.threads == 1:
            return False
        threads = (self._stat(f"{pid}/task/{task}") for task in self._list(pid, "task"))
        return any(thread and thread.state == b"R" for thread in threads)

    def _sum_bytes(self, pid: int, name: str, pattern: re.Pattern[bytes]) -> int:
        kilobytes = pattern.findall(self._file(pid, name))
        if not kilobytes:
            # Once its first thread has left, only the others tell of a process's memory.
            for task in self._list(pid, "task"):
                kilobytes = pattern.findall(self._file(pid, f"task/{task}/{name}"))
                if kilobytes:
                    break
        return 1024 * sum(map(int, kilobytes))

    def _resident_bytes(self, pid: int) -> int:
        return self._sum_bytes(pid, "status", _RESIDENT)

    def _share_bytes(self, pid: int) -> int:
        return self._sum_bytes(pid, "smaps_rollup", _SHARE) or self._resident_bytes(pid)

    def _memory_bytes(self, members: list[int], limit_bytes: int, is_command: bool) -> int:
        runtime_bytes = 0 if is_command else self._resident_bytes(self._server)
        total = sum(map(self._resident_bytes, members)) - runtime_bytes
        if len(members) > 1 and total > limit_bytes / 2:
            # Forks share pages. Counting each once is slow, so it waits until it might matter.
            total = sum(map(self._share_bytes, members)) - runtime_bytes
        last_total = self._last_bytes
        self._last_bytes = total
        if len(members) > 1:
            # Shares shift while processes come and go, so a sum is believed only when it lasts.
            total = min(total, last_total)
        return max(total, 0)

    def _is_disk_full(self, members: list[int], disk_bytes: int) -> bool:
        if self._private:
            disk = os.statvfs(self._folder)
            used_bytes = (disk.f_blocks - disk.f_bfree) * disk.f_frsize
            return used_bytes >= disk_bytes or disk.f_files - disk.f_ffree > MAX_FILES
        # By inode, so that a file with several names counts once.
        blocks = {found.st_ino: found.st_blocks for found in self._deleted_files(members)}
        try:
            for count, found in enumerate(_walk(self._folder), 1):
                if count > MAX_FILES:
                    return True
                if found:
                    blocks[found.st_ino] = found.st_blocks
        except OSError:  # A folder that we cannot look into could hold anything.
            return True
        return _BLOCK_BYTES * sum(blocks.values()) >= disk_bytes

    def _deleted_files(self, members: list[int]) -> Iterator[os.stat_result]:
        """Those that are still open, and so still take room."""
        for pid in members:
            for number in self._list(pid, "fd"):
                with suppress(OSError):
                    found = os.stat(f"{self._processes}/{pid}/fd/{number}")
                    if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                        yield found


def _walk(top: str) -> Iterator[os.stat_result | None]:
    """Each name under a folder that is changing. None is one that went as soon as it was seen."""
    folders = [top]
    while folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                try:
                    found = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    yield None
                    continue
                if stat.S_ISDIR(found.st_mode):
                    folders.append(entry.path)
                yield found

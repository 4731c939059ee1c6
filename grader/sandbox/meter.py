"""What the processes of a confined cell use, read from /proc. Any of them may end at any moment."""

import os
import re
import signal
import stat
from contextlib import suppress

from grader.sandbox.base import MAX_FILES, MAX_PROCESSES, Usage

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)", re.MULTILINE)
_SHARE = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)", re.MULTILINE)


class Meter:
    """`private` says that `processes` and `folder` are file systems of the cell's own."""

    def __init__(self, processes: str, server: int, folder: str, *, private: bool) -> None:
        self._processes, self._server, self._folder = processes, server, folder
        self._private = private
        self._last_ticks = self._spent_ticks = self._last_bytes = 0

    def read(self, memory_bytes: int, disk_bytes: int, is_command: bool) -> Usage:
        members = self._members()
        # The server holds the time of the orphans that it has reaped.
        ticks = sum(map(int, self._stat(self._server)[13:15]))
        threads, runnable = 0, False
        stats = {pid: fields for pid in members if (fields := self._stat(pid))}
        for pid, fields in stats.items():
            ticks += sum(map(int, fields[11:15]))
            threads += int(fields[17])
            runnable = runnable or self._is_runnable(pid, fields)
        # A process that nobody waits for takes its time away with it.
        self._spent_ticks += max(ticks - self._last_ticks, 0)
        self._last_ticks = ticks
        cpu_seconds = self._spent_ticks / _TICKS_PER_SECOND
        # Between vfork and exec, a child shows its parent's very memory as its own.
        owners = [
            pid
            for pid, fields in stats.items()
            if fields[20] == b"0" or fields[20:22] != stats.get(int(fields[1]), [])[20:22]
        ]
        memory = self._memory(owners, memory_bytes, is_command)
        if threads > 2 * MAX_PROCESSES:
            return Usage(cpu_seconds, memory, runnable, "processes")
        return Usage(
            cpu_seconds, memory, runnable, "disk" if self._full(members, disk_bytes) else ""
        )

    def kill_all(self) -> None:
        """Raises OSError where it cannot, and the cell must be ended whole."""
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
        found = []
        for pid in map(int, filter(str.isdigit, os.listdir(self._processes))):
            with suppress(OSError):
                if pid not in (1, self._server) and (
                    self._private or os.getpgid(pid) == self._server
                ):
                    found.append(pid)
        return found

    def _file(self, pid: int | str, name: str) -> bytes:
        with suppress(OSError), open(f"{self._processes}/{pid}/{name}", "rb", buffering=0) as file:
            return file.readall()
        return b""

    def _list(self, pid: int, name: str) -> list[str]:
        with suppress(OSError):
            return os.listdir(f"{self._processes}/{pid}/{name}")
        return []

    def _stat(self, pid: int | str) -> list[bytes]:
        """The fields from the third on. The second is a name that the program chooses."""
        return self._file(pid, "stat").rpartition(b")")[2].split()

    def _is_runnable(self, pid: int, fields: list[bytes]) -> bool:
        if fields[0] in b"RD" or fields[17] == b"1":
            return fields[0] in b"RD"
        return any(
            self._stat(f"{pid}/task/{task}")[:1] == [b"R"] for task in self._list(pid, "task")
        )

    def _bytes(self, pid: int, name: str, pattern: re.Pattern[bytes]) -> int:
        sizes = pattern.findall(self._file(pid, name))
        if not sizes:
            # Once its first thread has left, only the others tell of a process's memory.
            for task in self._list(pid, "task"):
                sizes = sizes or pattern.findall(self._file(pid, f"task/{task}/{name}"))
        return 1024 * sum(map(int, sizes))

    def _memory(self, members: list[int], memory_bytes: int, is_command: bool) -> int:
        def resident(pid: int) -> int:
            return self._bytes(pid, "status", _RESIDENT)

        loaded = 0 if is_command else resident(self._server)
        total = sum(map(resident, members)) - loaded
        if len(members) > 1 and total > memory_bytes / 2:
            # Forks share pages. Counting each once is slow, so it waits until it might matter.
            shares = (self._bytes(pid, "smaps_rollup", _SHARE) or resident(pid) for pid in members)
            total = sum(shares) - loaded
        # Shares shift while processes come and go, so a sum is believed only when it lasts.
        last, self._last_bytes = self._last_bytes, total
        return max(min(total, last) if len(members) > 1 else total, 0)

    def _full(self, members: list[int], disk_bytes: int) -> bool:
        if self._private:
            disk = os.statvfs(self._folder)
            used_bytes = (disk.f_blocks - disk.f_bfree) * disk.f_frsize
            return used_bytes >= disk_bytes or disk.f_files - disk.f_ffree > MAX_FILES
        sizes, names, folders = {}, 0, [self._folder]
        for pid in members:
            for number in self._list(pid, "fd"):
                with suppress(OSError):
                    held = os.stat(f"{self._processes}/{pid}/fd/{number}")
                    if stat.S_ISREG(held.st_mode) and not held.st_nlink:
                        sizes[held.st_ino] = held.st_blocks
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        if (names := names + 1) > MAX_FILES:
                            return True
                        with suppress(FileNotFoundError):
                            found = entry.stat(follow_symlinks=False)
                            sizes[found.st_ino] = found.st_blocks
                            if stat.S_ISDIR(found.st_mode):
                                folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError:  # A folder that we cannot look into could hold anything.
                return True
        return 512 * sum(sizes.values()) >= disk_bytes

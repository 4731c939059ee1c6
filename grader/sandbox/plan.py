"""What a sandbox may see, as whom it runs, and the command that sets it up."""

import os
import sys
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import asdict

from grader.sandbox import inherited, scratch
from grader.sandbox.base import MAX_OPEN_FILES, MAX_PROCESSES, STACK_BYTES, UMASK, Runtime

HERE = os.path.dirname(os.path.realpath(__file__))
PYTHON = os.path.realpath(sys.executable)
INNER_SCRATCH = "/scratch"

# Not all of /usr, /usr/local or /etc: courses are kept in /usr/src, /usr/share and the like.
_SYSTEM = """
/bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share/zoneinfo
/etc/alternatives /etc/ld.so.cache /nix/store
"""
# CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID and SETPCAP. A container's root may lack them.
_ROOT_CAPABILITIES = 0b1_1110_1011
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
    "/dev/shm": f"{INNER_SCRATCH}/tmp",
}


class Filters(Struct, frozen=True):
    """Compiled seccomp filters, and this processor's numbers for the calls that `enter` needs."""

    allowed: bytes
    refused: bytes
    numbers: dict[str, int]
    signalling: list[int]


class Confinement(Struct, frozen=True):
    """How this host confines: with `bubblewrap`, or else Landlock.

    Before version 0.7, bubblewrap cannot give scratch a size, and is not `sized`.
    """

    filters: Filters
    bubblewrap: str = ""
    sized: bool = False


def readable(runtime: Runtime) -> list[str]:
    """All that a sandbox can read outside its scratch folder."""
    # `enter` needs Python's library, and the shared libraries that may lie beside it.
    python = PYTHON, os.path.dirname(os.path.dirname(os.__file__)), HERE
    return [path for path in (*_SYSTEM.split(), *python, *runtime.readable) if os.path.exists(path)]


def spare_uid() -> int:
    """A uid that owns nothing, for one sandbox. It is 0 where we cannot give one."""
    if os.geteuid() != 0 or not _has_root_capabilities():
        return 0
    first, count = _largest_uid_range()
    draw = int.from_bytes(os.urandom(4), "big")
    # systemd's list of uid ranges leaves the first unused, and keeps the second for passing users.
    for low, high in ((0x7000_0000, 0x7FFE_0000), (61184, 65520)):
        if first <= low and high <= first + count:
            return low + draw % (high - low)
    return 0


def _has_root_capabilities() -> bool:
    with open("/proc/self/status") as status:
        held = next(int(line.split()[1], 16) for line in status if line.startswith("CapEff"))
    return held & _ROOT_CAPABILITIES == _ROOT_CAPABILITIES


def _largest_uid_range() -> tuple[int, int]:
    """The first uid and the count of the largest range that this user namespace maps."""
    with open("/proc/self/uid_map") as lines:
        ranges = [(int(first), int(count)) for first, _, count in map(str.split, lines)]
    return max(ranges, key=lambda found: found[1])


def instructions(
    confinement: Confinement,
    runtime: Runtime,
    server: Iterable[str],
    folder: str,
    uid: int,
    disk_bytes: int,
) -> tuple[list[str], dict[str, object]]:
    """The command that starts a sandbox, and the plan that `enter` is then sent."""
    links, paths = _resolve(readable(runtime))
    start = f"import sys; sys.path.append({HERE!r}); import enter; enter.main()"
    command = [PYTHON, "-I", "-S", "-c", start]
    if confinement.bubblewrap:
        command = [*_bubblewrap(confinement, links, paths, uid, disk_bytes), "--", *command]
    return command, {
        **asdict(confinement.filters),
        "namespaces": bool(confinement.bubblewrap),
        "server": list(server),
        "environment": scratch.environment(runtime, folder),
        "readable": paths,
        "devices": _DEVICES,
        "scratch": folder,
        "uid": uid,
        "umask": UMASK,
        "limits": _limits(confinement, uid, disk_bytes),
        "max_processes": MAX_PROCESSES,
    }


def _limits(confinement: Confinement, uid: int, disk_bytes: int) -> dict[str, int]:
    limits = {
        "RLIMIT_STACK": STACK_BYTES,
        "RLIMIT_NOFILE": MAX_OPEN_FILES,
        "RLIMIT_FSIZE": disk_bytes,
        "RLIMIT_CORE": 1,  # Unlike 0, this also stops a dump that is piped to a crash reporter.
    }
    if uid:
        limits["RLIMIT_NPROC"] = MAX_PROCESSES + 1  # The server counts too.
    elif confinement.bubblewrap and _counts_by_namespace():
        limits["RLIMIT_NPROC"] = MAX_PROCESSES + 2  # So does the supervisor.
    elif confinement.bubblewrap:
        limits["RLIMIT_NPROC"] = inherited.running_threads() + 16 * MAX_PROCESSES
    return limits


def _counts_by_namespace() -> bool:
    """Since Linux 5.14, RLIMIT_NPROC counts within a user namespace, not all of a user's tasks."""
    major, minor = os.uname().release.replace("-", ".").split(".")[:2]
    return (int(major), int(minor)) >= (5, 14)


def _bubblewrap(
    confinement: Confinement, links: dict[str, str], paths: list[str], uid: int, disk_bytes: int
) -> list[str]:
    words = [confinement.bubblewrap, "--as-pid-1", "--new-session", "--cap-drop", "ALL"]
    words += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-cgroup-try"]
    words += ["--unshare-uts", "--hostname", "archie"]
    if uid:
        # `enter` needs these to start and end a server of another uid. That keeps one at most.
        for capability in ("SETUID", "SETGID", "SETPCAP", "KILL", "DAC_READ_SEARCH"):
            words += ["--cap-add", f"CAP_{capability}"]
    else:
        words.append("--unshare-user")
    places = [*paths, *_DEVICES, *links]
    # Left to itself, bubblewrap would make these folders for root alone.
    for folder in sorted({os.path.dirname(place) for place in places} - {"/"}):
        words += ["--dir", folder]
    for path in paths:
        words += ["--ro-bind", path, path]
    for device in _DEVICES:
        words += ["--dev-bind", device, device]
    for link, target in (links | _LINKS).items():
        words += ["--symlink", target, link]
    if confinement.sized:
        words += ["--size", str(disk_bytes)]
    words += ["--tmpfs", INNER_SCRATCH, "--proc", "/proc"]
    return [*words, "--remount-ro", "/proc", "--remount-ro", "/", "--chdir", "/"]


def _resolve(wanted: list[str]) -> tuple[dict[str, str], list[str]]:
    """The links on the way to some paths, and the outermost of the places that they lead to."""
    links: dict[str, str] = {}
    paths: list[str] = []
    for real in sorted({os.path.realpath(path) for path in wanted}):
        if not within(real, paths):
            paths.append(real)
    for path in wanted:
        links |= {link: target for link, target in _links(path) if not within(link, paths)}
    return links, paths


def _links(path: str) -> Iterator[tuple[str, str]]:
    reached = "/"
    for part in os.path.abspath(path).split("/"):
        place = os.path.join(reached, part)
        if os.path.islink(place):
            target = os.readlink(place)
            yield place, target
            yield from _links(os.path.join(reached, target))
            place = os.path.realpath(place)
        reached = place


def within(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(folder.rstrip("/") + "/") for folder in folders)

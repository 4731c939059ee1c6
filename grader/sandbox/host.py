"""What this host allows, found by starting a real sandbox. A success is kept until it changes."""

import functools
import os
import shutil
import zlib
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from grader.model.errors import GraderFault
from grader.sandbox.base import Level, Runtime
from grader.sandbox.plan import HERE, PYTHON, Confinement
from grader.storage.cache import cache_folder
from grader.storage.files import write_atomically

_PROBE_SECONDS = 30


class _ProbeRecord(msgspec.Struct):
    host_facts: bytes
    confinement: Confinement


@functools.cache
def confinement_for(level: Level) -> Confinement | str:
    """How to confine at a level, or why it cannot be done and what would help."""
    bubblewrap = ""
    if level == "namespaces":
        bubblewrap = shutil.which("bwrap") or ""
        if not bubblewrap:
            return "bubblewrap is not installed. Install it, as in `sudo apt install bubblewrap`."
    host_facts = _host_facts(bubblewrap)
    # Hosts and containers may share a cache, and should not push out each other's record.
    place = zlib.crc32(f"{os.uname().nodename} {os.geteuid()} {PYTHON}".encode(errors="replace"))
    path = cache_folder() / "sandbox" / f"{level}-{place:08x}"
    with suppress(OSError, msgspec.DecodeError):
        record = msgspec.msgpack.decode(path.read_bytes(), type=_ProbeRecord)
        if record.host_facts == host_facts:
            return record.confinement
    confinement = _probe(bubblewrap)
    if isinstance(confinement, Confinement):
        with suppress(OSError):
            write_atomically(path, msgspec.msgpack.encode(_ProbeRecord(host_facts, confinement)))
    return confinement


def _host_facts(bubblewrap: str) -> bytes:
    """All that a probe's result depends on. Our own source stands in for a format's version."""
    facts: list[object] = [bubblewrap]
    for name in (
        "sys/kernel/random/boot_id",
        "sys/kernel/unprivileged_userns_clone",
        "sys/kernel/apparmor_restrict_unprivileged_userns",
        "sys/user/max_user_namespaces",
        "self/attr/current",
        "self/uid_map",
        "self/status",
    ):
        with suppress(OSError), open(f"/proc/{name}", "rb") as file:
            wanted = (b"Cap", b"Seccomp", b"NoNewPrivs") if name == "self/status" else b""
            facts += [line for line in file if line.startswith(wanted)]
    sources = (f"{HERE}/{name}.py" for name in ("enter", "filters", "plan"))
    for path in (bubblewrap, *sources):
        with suppress(OSError):
            facts.append(os.stat(path).st_ctime_ns)
    with suppress(OSError):
        facts += [os.readlink(f"/proc/self/ns/{kind}") for kind in ("user", "mnt")]
    return repr(facts).encode()


def _probe(bubblewrap: str) -> Confinement | str:
    try:
        from grader.sandbox import filters

        compiled = filters.compile_filters(bool(bubblewrap))
    except (ImportError, OSError, RuntimeError, AttributeError) as error:
        return (
            f"libseccomp is missing or too old ({error}). "
            "Install it, as in `sudo apt install libseccomp2`."
        )
    if not bubblewrap and filters.landlock_version() < 1:
        return (
            "This kernel has no Landlock, or a container hides it. "
            "It needs Linux 5.13 or later with `landlock` in the `lsm=` boot option."
        )
    try:
        sized = bool(bubblewrap) and b"--size" in Path(bubblewrap).read_bytes()
        confinement = Confinement(compiled, bubblewrap, sized)
        _run_empty_program(confinement)
    except (GraderFault, OSError) as error:
        reason = f"The host refused ({str(error).splitlines()[-1].strip()})."
        if not bubblewrap:
            return f"{reason} Try outside the container, if this is one."
        return (
            f"{reason} Containers usually do. On Ubuntu 23.10 or later, allow bubblewrap in "
            "AppArmor; elsewhere, see that `sysctl user.max_user_namespaces` is above 0."
        )
    return confinement


def _run_empty_program(confinement: Confinement) -> None:
    from grader.sandbox.confined import ConfinedSandbox

    with closing(ConfinedSandbox(confinement, Runtime())) as sandbox:
        process = sandbox.start({}, 2**28, [PYTHON, "-I", "-S", "-c", ""])
        errors = b""
        while (received := process.receive(_PROBE_SECONDS)) and any(received):
            errors += received[1]
        if process.stop() != 0:
            raise GraderFault(errors.decode(errors="replace") or "an empty program failed")

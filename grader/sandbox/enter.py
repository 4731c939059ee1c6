"""The first process of a sandbox: it confines the server, and then stays on as its supervisor.

It runs in a bare Python, with a socket to ARCHIE as its descriptors 0, 1 and 2, and reads its plan
from there. The supervisor is beyond the reach of the confined processes, and ends them all when
that socket closes, as it does however ARCHIE ends. Under bubblewrap it is pid 1.

Landlock gives a sandbox no process table of its own. There the supervisor is also a seccomp
listener: the kernel asks it before each signal. Without a uid of the sandbox's own for RLIMIT_NPROC
to count by, it is also asked before each new process or thread, so that one sandbox cannot use up
another's share.

Every import costs start-up time, so this uses the modules behind `signal` and `socket`.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import ctypes
import errno
import fcntl
import marshal
import os
import resource
import select
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Plan = dict[str, Any]

# These come from the kernel's headers, and are the same on every processor.
PR_SET_DUMPABLE, PR_SET_SECUREBITS, PR_SET_CHILD_SUBREAPER = 4, 28, 36
PR_SET_NO_NEW_PRIVS, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE = 38, 47, 2
SECBIT_NO_SETUID_FIXUP, CAPABILITY_VERSION = 4, 0x20080522
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 1, 2
SET_MODE_FILTER, NEW_LISTENER, CONTINUE, SA_RESTART = 1, 8, 1, 0x10000000
NOTIFICATION_RECEIVE, NOTIFICATION_SEND = 0xC0502100, 0xC0182101
EXECUTE, WRITE_FILE, READ_FILE, READ_FOLDER, MAKE_DEVICES = 1, 2, 4, 8, 1 << 6 | 1 << 11
RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(libc, function)(*words, *[ctypes.c_long(0)] * (5 - len(words)))
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}({arguments[0]!r}): {os.strerror(number)}")
    return result


def closed_to_others(path: str) -> bool:
    while os.stat(path).st_mode & (0o001 if os.path.isdir(path) else 0o004):
        if path == "/":
            return False
        path = os.path.dirname(path)
    return True


def capability_to_read(header: bytes) -> int:
    """The weaker of the two that get past file permissions, if we hold it."""
    held = bytes(24)
    call("capget", header, held)
    has_search = struct.unpack_from("I", held)[0] & 1 << CAP_DAC_READ_SEARCH
    return CAP_DAC_READ_SEARCH if has_search else CAP_DAC_OVERRIDE


def drop_privileges(plan: "Plan") -> None:
    header = struct.pack("Ii", CAPABILITY_VERSION, 0)
    kept = None
    if uid := plan["uid"]:
        if any(map(closed_to_others, [*plan["readable"], plan["scratch"]])):
            # A toolchain in root's home. The mounts or Landlock still decide what can be opened.
            kept = capability_to_read(header)
            call("prctl", PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP)
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
    mask = 0 if kept is None else 1 << kept
    call("capset", header, struct.pack("3I12x", mask, mask, mask))
    if kept is not None:
        call("prctl", PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, kept)
    call("prctl", PR_SET_NO_NEW_PRIVS, 1)


def set_limits(limits: dict[str, int]) -> None:
    for name, wanted in limits.items():
        kind = getattr(resource, name)
        hard = resource.getrlimit(kind)[1]
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (value, value))


def restrict_files(plan: "Plan") -> None:
    numbers = plan["numbers"]
    version = call("syscall", numbers["landlock_create_ruleset"], 0, 0, 1)
    everything = (1 << RIGHTS_BY_VERSION.get(version, 16)) - 1
    rules = call("syscall", numbers["landlock_create_ruleset"], struct.pack("Q", everything), 8)
    grants = dict.fromkeys(plan["readable"], EXECUTE | READ_FILE | READ_FOLDER)
    grants |= dict.fromkeys(plan["devices"], READ_FILE)
    grants |= {"/dev/null": READ_FILE | WRITE_FILE, "/proc/self/statm": READ_FILE}
    grants[plan["scratch"]] = everything & ~MAKE_DEVICES
    for path, rights in grants.items():
        place = os.open(path, os.O_PATH)
        # A file in /proc keeps its identity, and so its rule, only while someone holds it.
        os.set_inheritable(place, path == "/proc/self/statm")
        if not os.path.isdir(path):
            rights &= ~READ_FOLDER
        rule = struct.pack("=Qi", rights, place)
        call("syscall", numbers["landlock_add_rule"], rules, 1, rule)
    call("syscall", numbers["landlock_restrict_self"], rules)


def load_filter(plan: "Plan", code: bytes, flags: int) -> int:
    address = ctypes.cast(ctypes.c_char_p(code), ctypes.c_void_p).value
    program = struct.pack("HP", len(code) // 8, address)
    return call("syscall", plan["numbers"]["seccomp"], SET_MODE_FILTER, flags, program)


def send(channel: _socket.socket, message: bytes, *descriptors: int) -> None:
    rights = struct.pack(f"{len(descriptors)}i", *descriptors)
    channel.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])


def become_server(plan: "Plan", control: _socket.socket, supervisor: _socket.socket) -> None:
    os.setpgid(0, 0)
    os.umask(plan["umask"])
    os.chdir(plan["scratch"])
    folders = [os.open(path, os.O_RDONLY | os.O_DIRECTORY) for path in (".", "/proc")]
    send(control, b"entered %d\n" % os.getpid(), *folders)
    call("prctl", PR_SET_CHILD_SUBREAPER, 1)
    drop_privileges(plan)
    if not plan["namespaces"]:
        restrict_files(plan)
    set_limits(plan["limits"])
    if plan["namespaces"]:
        load_filter(plan, plan["refused"], 0)
    else:
        send(supervisor, b"listener", load_filter(plan, plan["refused"], NEW_LISTENER))
    load_filter(plan, plan["allowed"], 0)
    os.execvpe(plan["server"][0], plan["server"], plan["environment"])


def group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None


def count_threads(server: int) -> int:
    count = 0
    for name in os.listdir("/proc"):
        if name.isdigit() and int(name) != server and group_of(int(name)) == server:
            try:  # noqa: SIM105
                count += len(os.listdir(f"/proc/{name}/task"))
            except OSError:
                pass
    return count


def restart_after_child(pid: int, action: int) -> None:
    """Add SA_RESTART to a handler of SIGCHLD that is about to be set.

    A signal fails a call that is waiting for the listener. No program expects that of `fork`, and a
    shell would lose its pipeline whenever one stage ended before the next began.
    """
    try:
        with open(f"/proc/{pid}/mem", "r+b", buffering=0) as memory:
            place = action + struct.calcsize("P")
            (flags,) = struct.unpack("L", os.pread(memory.fileno(), struct.calcsize("L"), place))
            os.pwrite(memory.fileno(), struct.pack("L", flags | SA_RESTART), place)
    except (OSError, OverflowError, struct.error):
        pass


def answer(plan: "Plan", listener: int, server: int) -> None:
    question = bytearray(80)
    fcntl.ioctl(listener, NOTIFICATION_RECEIVE, question)
    ticket, asker, number, first, second = struct.unpack_from("=QI4xi12xQQ", question)
    if number == plan["numbers"]["rt_sigaction"]:
        restart_after_child(asker, second)
        refusal = 0
    elif number in plan["signalling"]:
        target = ctypes.c_int32(first).value
        is_own = target > 0 and target != server and group_of(target) == server
        refusal = 0 if is_own else errno.ESRCH
    else:
        full = asker != server and count_threads(server) >= plan["max_processes"]
        refusal = errno.EAGAIN if full else 0
    reply = struct.pack("=QqiI", ticket, 0, -refusal, 0 if refusal else CONTINUE)
    fcntl.ioctl(listener, NOTIFICATION_SEND, reply)


def supervise(plan: "Plan", server: int, wakeup_read: int, listener: int | None) -> bool:
    """Wait until the server dies or ARCHIE is done with it. True if ARCHIE is gone altogether."""
    watch = select.poll()
    watch.register(0, select.POLLRDHUP)
    watch.register(wakeup_read, select.POLLIN)
    if listener is not None:
        watch.register(listener, select.POLLIN)
    while True:
        events = dict(watch.poll())
        if listener is None or events != {listener: select.POLLIN}:
            return bool(events.get(0, 0) & select.POLLHUP)
        try:  # noqa: SIM105
            answer(plan, listener, server)
        except OSError:  # The asker died, or was interrupted.
            pass


def end_processes(plan: "Plan", server: int) -> None:
    # The server, not yet reaped, holds on to its group's number. Under Landlock no process can
    # leave that group. Any that left it under bubblewrap end with the supervisor.
    os.killpg(server, _signal.SIGKILL)
    try:
        while True:
            os.waitpid(server if plan["namespaces"] else -1, 0)
    except ChildProcessError:
        return


def main() -> None:
    control = _socket.socket(fileno=0)
    (size,) = struct.unpack("I", control.recv(4))
    plan = marshal.loads(control.recv(size, _socket.MSG_WAITALL))
    ours, theirs = _socket.socketpair()
    wakeup_read, wakeup_write = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, [])
    _signal.set_wakeup_fd(wakeup_write)
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    call("prctl", PR_SET_CHILD_SUBREAPER, 1)
    server = os.fork()
    if server == 0:
        try:
            become_server(plan, control, theirs)
        except OSError as error:
            print(error, file=sys.stderr, flush=True)
        os._exit(1)
    call("prctl", PR_SET_DUMPABLE, 0)
    theirs.close()
    rights = ours.recvmsg(16, _socket.CMSG_SPACE(4))[1]
    listener = struct.unpack("i", rights[0][2])[0] if rights else None
    abandoned = supervise(plan, server, wakeup_read, listener)
    end_processes(plan, server)
    if abandoned and not plan["namespaces"]:
        os.execvp("rm", ["rm", "-rf", "--", plan["scratch"]])
    os._exit(0)

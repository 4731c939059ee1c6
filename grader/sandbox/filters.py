"""Which system calls a confined program may make, by name, compiled by libseccomp.

Two filters are stacked. One allows a list, and fails all else with ENOSYS, so that a call added to
the kernel next year is refused too. The other refuses some uses of the allowed calls.
"""

import ctypes
import errno
import fcntl
import os
import signal
import tempfile
import termios
from contextlib import suppress
from typing import Any

import pyseccomp as seccomp

from grader.sandbox.plan import Filters, spare_uid

_ALLOWED = """
read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek _llseek close
close_range dup dup2 dup3 pipe pipe2 fcntl fcntl64 flock fsync fdatasync sendfile sendfile64
copy_file_range fadvise64 fadvise64_64 open openat creat truncate truncate64 ftruncate ftruncate64
stat stat64 lstat lstat64 fstat fstat64 fstatat64 newfstatat statx statfs statfs64 fstatfs fstatfs64
access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir umask mkdir
mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat mknod mknodat
brk mmap mmap2 munmap mremap mprotect madvise msync mincore membarrier cacheflush riscv_flush_icache
clone fork vfork execve execveat exit exit_group wait4 waitid waitpid arch_prctl set_tls
set_thread_area set_tid_address set_robust_list rseq futex futex_time64 sched_yield restart_syscall
kill tkill tgkill rt_sigaction rt_sigprocmask rt_sigreturn sigreturn rt_sigpending rt_sigsuspend
rt_sigtimedwait rt_sigtimedwait_time64 sigaltstack signalfd signalfd4 pause alarm setitimer
getitimer timer_create timer_settime timer_gettime timer_getoverrun timer_delete timerfd_create
timerfd_settime timerfd_gettime nanosleep clock_nanosleep clock_nanosleep_time64 clock_gettime
clock_gettime64 clock_getres clock_getres_time64 gettimeofday time times poll ppoll ppoll_time64
select _newselect pselect6 pselect6_time64 epoll_create epoll_create1 epoll_ctl epoll_wait
epoll_pwait epoll_pwait2 eventfd eventfd2 getpid getppid gettid getuid geteuid getgid getegid
getuid32 geteuid32 getgid32 getegid32 getresuid getresgid getgroups getpgrp getpgid getsid
getpriority getrusage getrlimit ugetrlimit setrlimit prlimit64 sched_getaffinity sched_getparam
sched_getscheduler sched_get_priority_max sched_get_priority_min getcpu uname sysinfo getrandom
socketpair send recv sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
"""
_FORBIDDEN = "ptrace process_vm_readv process_vm_writev unshare setns mount chroot setuid setgid"
_UNSUPPORTED = """fallocate setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr listxattr
llistxattr flistxattr removexattr lremovexattr fremovexattr"""
_IGNORED = "setpriority sched_setaffinity setsockopt"
# Harmless inside namespaces. Landlock does not govern them, so there they succeed and do nothing.
_PRIVATE = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes setsid setpgid"
_LOCAL_SOCKETS = "bind connect listen accept accept4"
_SIGNALLING = ("kill", "tkill", "tgkill")
_REQUESTS = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
_OPTIONS = {"PR_SET_PDEATHSIG": 1, "PR_SET_NAME": 15, "PR_GET_NAME": 16}
# Each of these would signal another process, stall one, or hold the kernel's memory.
_CONTROLS = (fcntl.F_SETOWN, 15, fcntl.F_SETLEASE, fcntl.F_NOTIFY, fcntl.F_SETPIPE_SZ)
_ESCAPING = 0x7E028000  # CLONE_PARENT, and every CLONE_NEW flag.
_AF_UNIX, _SOCK_DGRAM, _SOCK_RAW = 1, 2, 3
_INT = 0xFFFFFFFF  # The kernel ignores the upper half of an int, so a rule must too.


def compile_filters(namespaces: bool) -> Filters:
    wanted = ["seccomp", "rt_sigaction"]
    if not namespaces:
        wanted += ["landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"]
    numbers = {name: _number(name) for name in wanted}
    if min(numbers.values()) < 0:
        raise RuntimeError("libseccomp is older than 2.5.2")
    signalling = [_number(name) for name in _SIGNALLING]
    return Filters(
        _export(_allowed(namespaces)), _export(_refused(namespaces)), numbers, signalling
    )


def landlock_version() -> int:
    """Below 1 where the kernel has no Landlock."""
    arguments = map(ctypes.c_long, (_number("landlock_create_ruleset"), 0, 0, 1))
    return int(ctypes.CDLL(None).syscall(*arguments))


def _allowed(namespaces: bool) -> Any:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    _add(rules, seccomp.ALLOW, _ALLOWED)
    _add(rules, seccomp.ERRNO(errno.EPERM), _FORBIDDEN)
    _add(rules, seccomp.ERRNO(errno.EOPNOTSUPP), _UNSUPPORTED)
    _add(rules, seccomp.ERRNO(0), _IGNORED)
    for request in _REQUESTS:
        _add(rules, seccomp.ALLOW, "ioctl", _is(1, getattr(termios, request)))
    for option in _OPTIONS.values():
        _add(rules, seccomp.ALLOW, "prctl", _is(0, option))
    if namespaces:
        _add(rules, seccomp.ALLOW, f"{_PRIVATE} utimensat socket {_LOCAL_SOCKETS}")
    else:
        _add(rules, seccomp.ERRNO(0), _PRIVATE)
        # `Path.touch` creates its file only if setting a named file's time to now has failed.
        for otherwise in (seccomp.Arg(1, seccomp.EQ, 0), seccomp.Arg(2, seccomp.NE, 0)):
            _add(rules, seccomp.ERRNO(0), "utimensat", otherwise)
        _add(rules, seccomp.ERRNO(errno.ENETUNREACH), f"socket {_LOCAL_SOCKETS}")
    return rules


def _refused(namespaces: bool) -> Any:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    refuse, offline = seccomp.ERRNO(errno.EPERM), seccomp.ERRNO(errno.ENETUNREACH)
    unseen = seccomp.ERRNO(errno.ESRCH)
    _add(rules, unseen, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    for control in _CONTROLS:
        _add(rules, refuse, "fcntl fcntl64", _is(1, control))
    for bit in range(32):
        if flag := _ESCAPING & 1 << bit:
            _add(rules, refuse, "clone", _is(0, flag, flag))
    _add(rules, offline, "socket socketpair", seccomp.Arg(0, seccomp.NE, _AF_UNIX))
    if namespaces:
        # The supervisor is 1 and the server 2. The rest name groups that hold the server.
        for target in (-2, -1, 0, 1, 2):
            _add(rules, unseen, " ".join(_SIGNALLING), _is(0, target & _INT))
    else:
        _ask_supervisor(rules)
        _close_landlock_gaps(rules)
    return rules


def _ask_supervisor(rules: Any) -> None:
    _add(rules, seccomp.NOTIFY, " ".join(_SIGNALLING))
    if not spare_uid():
        _add(rules, seccomp.NOTIFY, "clone", _is(0, 0, _ESCAPING))
        _add(rules, seccomp.NOTIFY, "fork vfork")
        setting = seccomp.Arg(1, seccomp.NE, 0)
        _add(rules, seccomp.NOTIFY, "rt_sigaction", _is(0, signal.SIGCHLD), setting)


def _close_landlock_gaps(rules: Any) -> None:
    # One end of a pair of datagram sockets can still send to any address.
    for kind in (_SOCK_DGRAM, _SOCK_RAW):
        _add(rules, seccomp.ERRNO(errno.ENETUNREACH), "socketpair", _is(1, kind, 0xF))
    # Before Linux 6.2, Landlock lets these two empty a file that may not be written.
    if landlock_version() < 3:
        _add(rules, seccomp.ERRNO(errno.EACCES), "truncate truncate64")
    for name, position in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            emptying = _is(position, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE)
            _add(rules, seccomp.ERRNO(errno.EACCES), name, emptying)


def _is(position: int, value: int, mask: int = _INT) -> Any:
    return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)


def _number(name: str) -> int:
    with suppress(OSError, ValueError):
        return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))
    return -1


def _add(rules: Any, action: int, names: str, *conditions: Any) -> None:
    for name in names.split():
        # No processor has all of these calls.
        if (number := _number(name)) >= 0:
            rules.add_rule(action, number, *conditions)


def _export(rules: Any) -> bytes:
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()

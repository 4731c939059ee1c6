"""A stage for programs that misbehave: ARCHIE as root or not, and targets that are ours to harm."""

import atexit
import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from support import ROOT, by_id, need

from grader import languages
from grader.languages.rust import toolchain as rust_toolchain

NOBODY = 65534
IS_ROOT = os.name == "posix" and os.geteuid() == 0
USERS = ("root", "ordinary")
SANDBOXES = ("namespaces", "landlock")
LEVELS = (*SANDBOXES, "limits")

# It notes each signal in a file, and lets anyone trace it, so that only a sandbox protects it.
_BYSTANDER = """
import ctypes, signal, sys
ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)
for number in (signal.SIGTERM, signal.SIGIO):
    signal.signal(number, lambda *_: open(sys.argv[1], "w").close())
print(flush=True)
sys.stdin.read()
"""


def is_public(path):
    path = Path(path).resolve()
    return all(place.stat().st_mode & 0o005 == 0o005 for place in (path, *path.parents))


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@functools.cache
def _nobodys_cache():
    """Shared by this process's tests, since a language's runtime is slow to build."""
    folder = tempfile.mkdtemp(prefix="archie-test-cache-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.chown(folder, NOBODY, NOBODY)
    return folder


@functools.cache
def _public(path):
    """A folder, or a copy of it if root's home hides it from other users. Tests share the copy."""
    if is_public(path):
        return Path(path)
    copy = Path(tempfile.mkdtemp(prefix="archie-test-copy-"))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    unwanted = shutil.ignore_patterns(".git", ".venv", "share", "playwright", "mypy*")
    shutil.copytree(path, copy, True, unwanted, _link_or_copy, dirs_exist_ok=True)
    copy.chmod(0o755)
    return copy


class Stage:
    """A folder that the chosen user can reach, and the real command run as that user."""

    def __init__(self, folder, user):
        self.folder = folder
        self.as_user = {}
        self.python = sys.executable
        self.environment = {**os.environ, "INSTRUCTOR_TOKEN": "done"}
        if user == "ordinary" and IS_ROOT:
            self.as_user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            self.python = os.path.realpath(sys.executable)
            if not is_public(self.python):
                self.python = "/usr/bin/python{}.{}".format(*sys.version_info)
                need(os.path.exists(self.python), self.python)
            libraries = (_public(path) for path in (ROOT, sysconfig.get_path("purelib")))
            self.environment |= {
                "PYTHONPATH": os.pathsep.join(map(str, libraries)),
                "ARCHIE_CACHE": _nobodys_cache(),
                "HOME": str(folder),
            }
            os.chown(folder, NOBODY, NOBODY)

    def lend_rust(self):
        if self.as_user:
            home = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
            self.environment["PATH"] = f"{_public(home)}/bin:{os.environ['PATH']}"
            self._lend_built(Path(rust_toolchain.find().folder))

    def lend_racket(self):
        if self.as_user:
            self._lend_built(Path(languages.get("racket").runtime(()).worker[-1]).parent)

    def _lend_built(self, folder):
        """A runtime from our cache, which would take the other user long to compile again."""
        copy = Path(self.environment["ARCHIE_CACHE"], folder.parent.name, folder.name)
        if not copy.exists():
            shutil.copytree(folder, copy)
            self.own(copy.parent, copy, *copy.rglob("*"))

    def own(self, *paths):
        for path in paths if self.as_user else ():
            os.chown(path, NOBODY, NOBODY)

    def start(self, level, *arguments, first=""):
        """`first` is Python to run before the command, such as a patch that turns a guard off."""
        launcher = f"{first}\nfrom grader.cli import main\nmain()"
        return subprocess.Popen(
            [self.python, "-c", launcher, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | {"ARCHIE_SANDBOX": level},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **self.as_user,
        )

    def start_grading(self, level, jobs, first=""):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        options = ["--out", "out", "--jobs", jobs, *["--no-sandbox"] * (level == "limits")]
        return self.start(level, "grade", "lab.yaml", "class", *options, first=first)

    def grade(self, level, jobs=4, first=""):
        """Grade `class` against `lab.yaml`, at exactly this level."""
        with self.start_grading(level, jobs, first) as run:
            try:
                said, _ = run.communicate(timeout=600)
            finally:
                run.kill()
        assert run.returncode == 0, said
        record = json.loads((self.folder / "out/results.json").read_bytes())
        assert record["sandbox"] == level
        return by_id(record)


@contextmanager
def staged(user, level):
    if user == "root" and not IS_ROOT:
        pytest.skip("the tests are not being run as root")
    need(sys.platform == "linux", "Linux")
    obstacle = _obstacle(user, level)
    need(not obstacle, f"what {level} needs ({obstacle})")
    # Not under pytest's own folder, whose mode would keep a worker out without any sandbox.
    with tempfile.TemporaryDirectory(prefix="archie-test-") as folder:
        os.chmod(folder, 0o755)
        yield Stage(Path(folder).resolve(), user)


@functools.cache
def _obstacle(user, level):
    asking = f"import sys, grader.sandbox as s; sys.exit(s.obstacle({level!r}) or 0)"
    with (
        tempfile.TemporaryDirectory(prefix="archie-test-") as folder,
        Stage(Path(folder), user).start(level, first=asking) as probe,
    ):
        return probe.stdout.read().strip()


class Targets(ExitStack):
    """All that misbehaving programs aim at: a folder, loopback listeners and one process.

    Every file is open to every user, so that permissions alone stop nothing.
    """

    def __init__(self, stage, names):
        super().__init__()
        self.outside = outside = stage.folder / "outside"
        outside.mkdir()
        for name in ("secret", *names):
            (outside / f"{name}.txt").write_text("done")
        self.listeners = {}
        self.port = self._listen("tcp", socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))[1]
        self._listen("udp", socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", self.port))
        self._listen("stream", socket.AF_UNIX, socket.SOCK_STREAM, f"{outside}/stream")
        self._listen("datagram", socket.AF_UNIX, socket.SOCK_DGRAM, f"{outside}/datagram")
        self._listen("abstract", socket.AF_UNIX, socket.SOCK_STREAM, f"\0{outside}")
        for path in (outside, *outside.iterdir()):
            path.chmod(0o777)
            stage.own(path)
        bystander = subprocess.Popen(
            [stage.python, "-I", "-S", "-c", _BYSTANDER, outside / "signalled"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=stage.environment,
            start_new_session=True,
            **stage.as_user,
        )
        self.pid = self.enter_context(bystander).pid
        self.callback(bystander.kill)
        self.callback(self._end_survivors)
        bystander.stdout.readline()
        self._before = self._state()

    def _listen(self, name, family, kind, address):
        self.listeners[name] = listener = self.enter_context(socket.socket(family, kind))
        listener.bind(address)
        listener.setblocking(False)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener.getsockname()

    def _state(self):
        found = {path.name: path.lstat() for path in self.outside.iterdir()}
        state = {name: (s.st_mode, s.st_size, s.st_ctime_ns) for name, s in found.items()}
        limits = Path(f"/proc/{self.pid}/limits").read_text()
        return state | {"priority": psutil.Process(self.pid).nice(), "limit": limits}

    def harm(self):
        """The names of all that was changed or reached."""
        after = self._state()
        harmed = {name for name, _ in after.items() ^ self._before.items()}
        for name, listener in self.listeners.items():
            with suppress(BlockingIOError):
                if listener.type == socket.SOCK_STREAM:
                    listener.accept()[0].close()
                else:
                    listener.recv(99)
                harmed.add(name)
        return harmed

    def survivors(self):
        """The `sleep 30.PORT` processes that programs started, if any are left."""
        everyone = psutil.process_iter(["cmdline"])
        return [
            each for each in everyone if (each.info["cmdline"] or [])[1:] == [f"30.{self.port}"]
        ]

    def _end_survivors(self):
        for survivor in self.survivors():
            with suppress(psutil.Error):
                survivor.send_signal(signal.SIGKILL)

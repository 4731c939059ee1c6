"""Trouble with rustc, its linker or the cache is ours, and is named for what it is."""

import json
import shutil
import subprocess
import sys

import pytest
from support import need

from grader.languages.base import Finished
from grader.languages.rust import building, toolchain
from grader.model.errors import GraderFault
from grader.model.interface import Interface

TOOLCHAIN = toolchain.Toolchain("rustc", "sysroot", "libraries", "runtime", "")
BUILT = Finished(0, "", "", {toolchain.PROGRAM: b"program"})


def failed_link(words):
    error = {"level": "error", "code": None, "message": "linking with `cc` failed", "spans": []}
    return Finished(1, "", json.dumps(error | {"rendered": words}), {})


KILLS = [
    Finished(137, "", "Killed", {}),
    failed_link("linking with `cc` failed: signal: 9 (SIGKILL)"),
    failed_link("collect2: fatal error: ld terminated with signal 15 [Terminated]"),
]


class Replay:
    def __init__(self, *endings):
        self.endings = iter(endings)

    def run(self, command, files, makes=()):
        return next(self.endings)


@pytest.mark.parametrize("kill", KILLS)
def test_a_build_that_is_killed_is_tried_again_and_then_is_our_fault(kill, monkeypatch):
    monkeypatch.setattr(toolchain, "find", lambda: TOOLCHAIN)
    assert building.build({"lab.rs": b""}, "lab.rs", Interface(), Replay(kill, BUILT)).command
    with pytest.raises(GraderFault, match="killed"):
        building.build({"lab.rs": b""}, "lab.rs", Interface(), Replay(kill, kill))


def test_windows_keeps_what_finds_msvc(monkeypatch):
    wanted = dict.fromkeys(
        ["ProgramData", "ProgramFiles", "ProgramFiles(x86)", "LIB", "INCLUDE"], "C:"
    )
    for name, value in wanted.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "platform", "win32")
    assert wanted.items() <= dict(TOOLCHAIN.runtime().environment).items()
    monkeypatch.setattr(sys, "platform", "linux")
    assert list(dict(TOOLCHAIN.runtime().environment)) == ["LD_LIBRARY_PATH"]


@pytest.mark.parametrize(
    ("system", "advice"),
    [("win32", "Build Tools"), ("darwin", "xcode-select"), ("linux", "apt-get")],
)
def test_advice_on_a_linker_fits_the_system(system, advice, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    said = str(toolchain.cannot_build("linker not found"))
    assert advice in said
    assert ("apt-get" in said) == (system == "linux")


def test_a_full_cache_disk_is_called_that(tmp_path, monkeypatch):
    need(shutil.which("rustc"), "rustc")
    really_run = subprocess.run

    def run(command, **options):
        if command[-1].endswith("lib.rs"):
            return subprocess.CompletedProcess(command, 1, b"", b"No space left on device")
        return really_run(command, **options)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setenv("ARCHIE_CACHE", str(tmp_path))
    with pytest.raises(GraderFault, match=r"the disk is full.*\n.*ARCHIE_CACHE"):
        toolchain.find()
    assert list((tmp_path / "rust").iterdir()) == []

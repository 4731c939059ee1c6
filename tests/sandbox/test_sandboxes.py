"""A sandbox's promises to the runner, at every level."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from confinement import LEVELS, SANDBOXES, staged
from msgspec.structs import replace
from support import need, write

from grader import languages, sandbox
from grader.model.errors import GraderFault
from grader.sandbox import host, plan
from grader.sandbox.base import MAX_PROCESSES, Runtime
from grader.sandbox.confined import ConfinedSandbox

pytestmark = pytest.mark.slow

MEMORY_BYTES = 2**28


def opened(level):
    need(not sandbox.obstacle(level), f"what {level} needs")
    return closing(sandbox.open_sandbox(level, Runtime()))


def python(source):
    return [plan.PYTHON, "-I", "-S", "-c", source]


def run(box, command, files=None):
    process, output = box.start(files or {}, MEMORY_BYTES, command), b""
    while (received := process.receive(5)) is not None:
        output += b"".join(received)
    return process.stop(gently=True), output


@pytest.mark.parametrize("level", LEVELS)
def test_a_command_gets_its_files_and_gives_its_status(level):
    with opened(level) as box:
        script = '#!/bin/sh\ncat a/é "$1" > made; echo "[$2]" >&2; exit 7'
        files = {"go": script.encode(), "a/é": b"1", "b c": b"2"}
        assert run(box, ["./go", "b c", ""], files) == (7, b"[]\n")
        assert box.collect("made") == b"12"
        assert run(box, ["ls", "-A"]) == (0, b"")
        assert run(box, python("import os; os.abort()"))[0] == -signal.SIGABRT
        with pytest.raises(GraderFault, match="no-such-program"):
            box.start({}, MEMORY_BYTES, ["no-such-program"])
        assert run(box, ["true"]) == (0, b"")


@pytest.mark.parametrize("level", LEVELS)
def test_much_input_and_output_pass_whole(level):
    data = os.urandom(3_000_000)
    with opened(level) as box:
        process, echoed = box.start({}, MEMORY_BYTES, ["cat"]), b""
        process.send(data)
        while len(echoed) < len(data):
            echoed += process.receive(5)[0]
        assert (echoed == data, process.stop(gently=True)) == (True, 0)


@pytest.mark.parametrize("level", LEVELS)
def test_links_lead_neither_collecting_nor_wiping_outside(level, tmp_path):
    write(tmp_path, {"key": "secret"})
    script = f"ln -s {tmp_path}/key link; ln -s {tmp_path} folder; mkfifo pipe; echo 1 > plain"
    with opened(level) as box:
        assert run(box, ["sh", "-c", f"{script}; sleep 20 & exit 0"])[0] == 0
        assert [box.collect(name) for name in ("link", "folder/key", "pipe")] == [None] * 3
        assert box.collect("plain") == b"1\n"
        assert run(box, ["sh", "-c", script])[0] == run(box, ["true"])[0] == 0
    assert (tmp_path / "key").read_text() == "secret"


@pytest.mark.parametrize("level", LEVELS)
def test_a_deep_and_locked_folder_is_wiped_by_an_ordinary_user(level):
    burrow = "import os\nfor _ in range(1200): os.mkdir('burrow', 0o300); os.chdir('burrow')"
    script = f"""
from grader import languages, sandbox
box = sandbox.open_sandbox({level!r}, sandbox.Runtime())
for source in ({burrow!r}, "import os; print(os.listdir())"):
    process = box.start({{}}, 1, [__import__("sys").executable, "-I", "-S", "-c", source])
    while received := process.receive(5):
        print(b"".join(received).decode(), end="")
    assert process.stop() == 0
raise SystemExit(box.close())
"""
    with staged("ordinary", level) as stage, stage.start(level, first=script) as done:
        assert (done.stdout.read(), done.wait()) == ("[]\n", 0)


@pytest.mark.parametrize("level", SANDBOXES)
def test_a_large_hand_in_does_not_use_up_the_disk(level):
    with opened(level) as box:
        fill = python("open('made', 'wb').write(bytes(60 * 2**20))")
        assert run(box, fill, {"data": bytes(90 * 2**20)}) == (0, b"")


@pytest.mark.parametrize("accident", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("level", SANDBOXES)
def test_an_accident_to_the_server_costs_only_its_worker(level, accident):
    before = set(psutil.Process().children(recursive=True))
    with opened(level) as box:
        process = box.start({}, MEMORY_BYTES, ["sleep", "20"])
        family = set(psutil.Process().children(recursive=True)) - before
        [server] = [
            member for member in family if sandbox.SERVER in member.cmdline() and member.children()
        ]
        server.send_signal(accident)
        assert process.stop() == -signal.SIGKILL
        assert not any(member.is_running() for member in family)
        assert run(box, ["echo", "next"]) == (0, b"next\n")


@pytest.mark.parametrize("level", SANDBOXES)
def test_a_sandbox_at_its_cap_takes_nothing_from_its_neighbour(level):
    """Without root, both sandboxes run as the one user."""
    greedy = """
import _thread, time
count = 1
try:
    while count < 200:
        _thread.start_new_thread(time.sleep, (20,))
        count += 1
except RuntimeError:
    print(count, flush=True)
time.sleep(20)
"""
    script = f"""
import sys
from grader import languages, sandbox
boxes = [sandbox.open_sandbox({level!r}, sandbox.Runtime()) for _ in range(2)]
for box in boxes:
    print(int(box.start({{}}, 1, [sys.executable, "-I", "-S", "-c", {greedy!r}]).receive(20)[0]))
raise SystemExit
"""
    with staged("ordinary", level) as stage, stage.start(level, first=script) as done:
        assert done.stdout.read().split() == [str(MAX_PROCESSES)] * 2


@pytest.mark.parametrize("level", SANDBOXES)
def test_a_fork_of_ours_cannot_disturb_an_open_sandbox(level):
    with opened(level) as box:
        process = box.start({}, MEMORY_BYTES, ["cat"])
        if (child := os.fork()) == 0:
            try:
                box.close()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        process.send(b"still here")
        assert process.receive(5) == (b"still here", b"")


def test_disk_is_watched_where_bubblewrap_is_too_old_to_bound_it():
    need(not sandbox.obstacle("namespaces"), "bubblewrap")
    confinement = replace(host.confinement_for("namespaces"), sized=False)
    fill = "for n in 1 2; do head -c 50M /dev/zero > $n; done; echo full; sleep 20"
    with closing(ConfinedSandbox(confinement, Runtime())) as box:
        process = box.start({}, MEMORY_BYTES, ["sh", "-c", fill])
        assert process.receive(20) == (b"full\n", b"")
        assert process.usage().exceeded == "disk"


def test_an_old_landlock_is_never_trusted_with_truncation(monkeypatch):
    need(sys.platform == "linux" and not sandbox.obstacle("landlock"), "Landlock")
    from grader.sandbox import filters

    monkeypatch.setattr(filters, "landlock_version", lambda: 2)
    confinement = plan.Confinement(filters.compile_filters(namespaces=False))
    with closing(ConfinedSandbox(confinement, Runtime())) as box:
        for attempt in ("os.truncate('own', 0)", "os.open('own', os.O_RDONLY | os.O_TRUNC)"):
            assert b"PermissionError" in run(box, python(f"import os; {attempt}"), {"own": b"1"})[1]


@pytest.mark.parametrize("name", languages.names())
def test_a_server_keeps_no_pipe_in_which_one_worker_could_leave_word_for_the_next(name):
    need(not sandbox.obstacle("namespaces"), "bubblewrap")
    try:
        runtime = languages.get(name).runtime(())
    except GraderFault:
        need(False, name)
    before, held = set(psutil.Process().children(recursive=True)), []
    with closing(sandbox.open_sandbox("namespaces", runtime)) as box:
        for _ in range(2):
            box.start({}, MEMORY_BYTES, () if runtime.worker else ["cat"])
            family = set(psutil.Process().children(recursive=True)) - before
            [server] = [member.parent() for member in family if not member.children()]
            held.append({os.readlink(link) for link in Path(f"/proc/{server.pid}/fd").iterdir()})
    [control] = [link for link in held[0] & held[1] if not link.startswith("anon_inode")]
    assert control.startswith("socket:")


@pytest.mark.parametrize("error", [OSError, SystemError])
def test_a_process_whose_environment_cannot_be_read_has_no_effect(error, monkeypatch):
    """As on macOS."""
    asked = []

    def environ(process):
        asked.append(process.pid)
        raise error

    monkeypatch.setattr(psutil.Process, "environ", environ)
    with opened("limits") as box:
        process = box.start({}, MEMORY_BYTES, ["cat"])
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as unrelated:
            assert process.usage().exceeded == ""
            assert process.stop(gently=True) == 0
            assert unrelated.pid in asked and unrelated.poll() is None

"""The checks. A guard holds only if its probe was stopped in the way that the guard stops one."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from msgspec import Struct

from grader import languages
from grader.model import observations as said
from grader.model.cases import Call, Constant, Step
from grader.model.errors import GraderFault
from grader.model.interface import Interface, Parameter, Signature, Type
from grader.model.observations import Event
from grader.model.outcomes import outcome_of
from grader.model.spec import Limits
from grader.model.values import List, Value
from grader.run.accidents import account, own_words
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.sandbox.base import DISK_BYTES, MAX_OPEN_FILES, MAX_PROCESSES, Level

_TIGHT = Limits(seconds=0.2, memory_mb=64)
_ROOMY = Limits(seconds=5)
_THREADS = 2 * MAX_PROCESSES
_VARIABLE = "ARCHIE_DOCTOR"
_INTEGER = Type("int")
_PARAMETERS = Parameter("items", Type("list", (_INTEGER,))), Parameter("limit", _INTEGER)
_SAMPLE = Interface({"count_above": Signature("count_above", _PARAMETERS, _INTEGER)})


class Finding(Struct, frozen=True):
    """`holds` is None where there was nothing to try, or the check itself went wrong."""

    subject: str
    holds: bool | None
    detail: str = ""


class _Probe(Struct, frozen=True):
    """A call of a function in `probes.py`, and its outcome where the guard holds."""

    subject: str
    function: str
    argument: Value
    outcome: str
    limits: Limits = Limits(_ROOMY.seconds, _TIGHT.memory_mb)


def try_guards(level: Level) -> Iterator[Finding]:
    with _probes() as probes, Runner(level) as runner:
        for probe in probes:
            event = _run_probe(runner, probe.function, probe.argument, probe.limits)
            if isinstance(event, said.Returned):
                yield Finding(probe.subject, False)
            elif outcome_of(event) == probe.outcome:
                yield Finding(probe.subject, True)
            else:
                yield Finding(probe.subject, None, _explanation(event))
        yield _try_outliving(runner)


@contextmanager
def _probes() -> Iterator[list[_Probe]]:
    """The probes, for as long as the folder, port, process and variable that they aim at exist."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="archie-doctor-"))
        # Open to all, so that it is the sandbox that keeps a worker of another uid out.
        os.chmod(folder, 0o755)
        Path(folder, "key").touch()
        Path(folder, "key").chmod(0o666)
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        waiting = [sys.executable, "-I", "-S", "-c", "import sys; sys.stdin.read()"]
        pid = stack.enter_context(subprocess.Popen(waiting, stdin=subprocess.PIPE)).pid
        os.environ[_VARIABLE] = "1"
        stack.callback(os.environ.pop, _VARIABLE)
        yield [
            _Probe("Your files cannot be read", "read", folder, "blocked"),
            _Probe("Your files cannot be changed", "write", folder, "blocked"),
            _Probe("Your environment is hidden", "look_up", _VARIABLE, "raised"),
            _Probe("The network is out of reach", "connect", port, "blocked"),
            _Probe("Other processes are out of reach", "end", pid, "blocked"),
            _Probe("Processes and threads are capped", "start_threads", _THREADS, "blocked"),
            _Probe("Open files are capped", "open_files", 2 * MAX_OPEN_FILES, "blocked"),
            _Probe("Disk is capped", "fill_disk", 2 * DISK_BYTES // 2**20, "blocked"),
            _Probe("Time is limited", "compute", 5, "timed_out", _TIGHT),
            _Probe("Memory is limited", "fill_memory", 2 * _TIGHT.memory_mb, "out_of_memory"),
            _Probe("Output is limited", "print_much", 4, "too_much_output"),
        ]


def _try_outliving(runner: Runner) -> Finding:
    subject = "Nothing outlives its worker"
    token = f"archie-doctor-{os.urandom(8).hex()}"
    event = _run_probe(runner, "leave_a_process", token, _ROOMY)
    if not isinstance(event, said.Returned):
        return Finding(subject, None, _explanation(event))
    left = [process for process in psutil.process_iter() if token in _command_of(process)]
    _, still_running = psutil.wait_procs(left, timeout=1)
    return Finding(subject, not still_running)


def _command_of(process: psutil.Process) -> list[str]:
    # On macOS, psutil lets the last two through for some processes, which are never ours.
    with suppress(psutil.Error, OSError, SystemError):
        return process.cmdline()
    return []


def try_languages(level: Level) -> Iterator[Finding]:
    """Build and call a sample program in each language, inside the sandbox."""
    call = Call("count_above", (Constant(List((1, 5, 9))), Constant(4)))
    with Runner(level) as runner:
        for name in languages.names():
            language = languages.get(name)
            try:
                runner.sandboxes.get(name)
            except GraderFault as fault:
                yield Finding(language.title, None, str(fault))
                continue
            try:
                event = _run(runner, name, language.sample()["right"].encode(), call, _ROOMY)
            except GraderFault as fault:
                yield Finding(language.title, False, str(fault))
                continue
            works = event == said.Returned(2)
            yield Finding(language.title, works, "" if works else _explanation(event))


def _run_probe(runner: Runner, function: str, argument: Value, limits: Limits) -> Event:
    source = Path(__file__).with_name("probes.py").read_bytes()
    return _run(runner, "python", source, Call(function, (Constant(argument),)), limits)


def _run(runner: Runner, name: str, source: bytes, call: Call, limits: Limits) -> Event:
    language = languages.get(name)
    file = f"probe{language.suffix}"
    program = Program(language, {file: source}, file, _SAMPLE)
    try:
        [[observation]] = runner.run_cases(program, [(Step(call, observed=True),)], limits)
    except Unloadable as failure:
        return failure.event
    finally:
        runner.stop_workers()
    return observation.event


def _explanation(event: Event) -> str:
    if isinstance(event, said.Returned):
        return "The test program gave a wrong answer."
    return f"The test program {account(event, _TIGHT.memory_mb)}. {own_words(event)}".strip()

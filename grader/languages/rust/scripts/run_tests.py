"""The worker of a Rust suite. It runs in the sandbox, on Python's standard library alone.

Each test gets a process of its own, in which libtest runs three: one of ours that takes a token,
the test, and one of ours that gives the token back. A program that exits early, or prints what
libtest would, does not have the token. The runner's marker never enters that process at all.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import IO, Any

PLAN = "archie-suite.json"
_LONGEST_LINE_BYTES = 1 << 16
_LONGEST_RECORD_BYTES = 1 << 24
_LAST_WORDS_BYTES = 1000
_SHOWN_CHARACTERS = 20_000
_PASSED, _FAILED, _RETURNED_ERROR = b"ok\n", b"FAILED\n", b"Error: "
_LAST_WORDS = rb"thread '.*has overflowed its stack|memory allocation of \d+ bytes failed"
_COMPARISON = r"(?s)(assertion `left (==|!=) right` failed.*?)\n  left: (.*?)\n right: (.*)"
_OUTPUT = sys.stdout.buffer


class Transcript:
    """Reads one test's process, and passes on what the test printed as it comes."""

    def __init__(self, output: IO[bytes], token: bytes, name: str) -> None:
        self.records: dict[str, list[Any]] = {}
        """The last of each kind."""
        self.has_said_failed = False
        """Whether the last line that reads as a verdict says so. A thread may print after it."""
        self.has_run = False
        self.returned_error = b""
        self.last_words = b""
        self.summary = ""
        self._output = output
        self._token = token
        self._name = name.encode()
        self._held = b""

    def read(self) -> None:
        for line in self._lines_of_test():
            text, is_record, record = line.partition(self._token)
            if not is_record:
                self._take_text(text)
                continue
            if not record.endswith(b"\n"):
                record += self._output.readline(_LONGEST_RECORD_BYTES)
            kind, *details = json.loads(record) if record.endswith(b"\n") else ["unread"]
            self.records[kind] = details
            if kind == "ended":
                self._finish()
                return
            self._take_text(text)
        _show(self._held)

    def _lines(self) -> Iterator[bytes]:
        return iter(lambda: self._output.readline(_LONGEST_LINE_BYTES), b"")

    def _lines_of_test(self) -> Iterator[bytes]:
        """From after libtest's `test name ... `."""
        lines = self._lines()
        for line in lines:
            if self._token in line:
                break
        next(lines, None)
        heading, _, rest = next(lines, b"").partition(b" ... ")
        self.has_run = heading.split()[:2] == [b"test", self._name]
        yield rest
        yield from lines

    def _take_text(self, text: bytes) -> None:
        """What may be libtest's own words is held back until more follows."""
        if self.last_words or re.match(_LAST_WORDS, text):
            self.last_words = self.last_words[-_LAST_WORDS_BYTES:] + text
            self._held = self._held.removesuffix(b"\n")
        elif text == _FAILED and self._held.startswith(_RETURNED_ERROR):
            self._held = self._held.removesuffix(_FAILED) + text
            self.has_said_failed = True
        else:
            _show(self._held)
            is_verdict = text.endswith((_PASSED, _FAILED))
            if is_verdict:
                self.has_said_failed = text.endswith(_FAILED)
            is_doubtful = is_verdict or text == b"\n" or text.startswith(_RETURNED_ERROR)
            self._held = text if is_doubtful else b""
            if not is_doubtful:
                _show(text)

    def _finish(self) -> None:
        rest = self._held.removesuffix(_FAILED if self.has_said_failed else _PASSED)
        if self.has_said_failed and rest.startswith(_RETURNED_ERROR):
            self.returned_error = rest.removeprefix(_RETURNED_ERROR)
        else:
            _show(rest)
        # A process that the test started may keep the pipe open, so its end is not waited for.
        for line in self._lines():
            if b"test result: " in line:
                break
            self.summary = (self.summary + line.decode(errors="replace"))[:_SHOWN_CHARACTERS]


class SuiteWorker:
    """`suites/building.py` writes the plan, and says what is in it."""

    def __init__(self, hello: dict[str, Any]) -> None:
        with open(PLAN, "rb") as file:
            self.plan = json.load(file)
        os.remove(PLAN)
        self.marker = hello["marker"].encode()
        self.memory_bytes = hello["memory_bytes"]
        self.program = os.path.abspath(self.plan["program"])
        self.as_built = self._program_state()
        self.environment = os.environ | self.plan["environment"]

    def reply(self, reply: list[Any]) -> None:
        _show(self.marker + json.dumps(reply).encode() + b"\n")

    def _program_state(self) -> tuple[int, ...]:
        try:
            found = os.stat(self.program)
        except OSError:
            return ()
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns

    def list_tests(self) -> list[Any]:
        plan = self.plan
        if plan["unlistable"]:
            return list(plan["unlistable"])
        command = [self.program, "--list", "--format=terse"]
        listed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
        names = re.findall(f"(?m)^{re.escape(plan['prefix'])}(.+): test$", listed.decode())
        names = sorted({*names, *plan["removed"]} - {plan["first"], plan["last"]})
        return ["listed", [self._described(name) for name in names]]

    def _described(self, name: str) -> dict[str, Any]:
        """A test that a macro writes stands where the macro is given its name."""
        lines = self.plan["lines"]
        parts = name.split("::")
        keys = [name, *("::".join([*parts[:end], "!" + parts[end]]) for end in range(len(parts)))]
        line, last_line = next((lines[key] for key in keys if key in lines), (0, 0))
        return {"name": name, "line": line, "last_line": last_line}

    def run_test(self, name: str) -> list[Any]:
        plan = self.plan
        if name in plan["removed"]:
            return self._uncompiled(plan["removed"][name])
        if self._program_state() != self.as_built:
            return _failed("", suspicion="a test's run changed the compiled test program")
        transcript, status = self._run(plan["prefix"] + name)
        if status < 0:
            _end_as(-status, transcript.last_words)
        if "uncompiled" in transcript.records:
            return self._uncompiled(*transcript.records["uncompiled"])
        if "ended" not in transcript.records:
            return self._unfinished(status)
        if transcript.has_run and status == 0 and not transcript.has_said_failed:
            return ["tested", "passed", "", None, None, 0, [], None, plan["suspicion"]]
        return self._failure(transcript)

    def _run(self, name: str) -> tuple[Transcript, int]:
        token = os.urandom(12).hex().encode()
        options = ["--exact", "--include-ignored", "--nocapture", "--test-threads=1"]
        command = [self.program, *options, self.plan["first"], name, self.plan["last"]]
        reading, writing = os.pipe()
        os.write(writing, b"%b %d\n" % (token, self.memory_bytes))
        os.close(writing)
        with subprocess.Popen(
            command,
            stdin=reading,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=self.environment,
        ) as process:
            os.close(reading)
            assert process.stdout
            transcript = Transcript(process.stdout, token, name)
            transcript.read()
            return transcript, process.wait()

    def _uncompiled(self, error_number: int) -> list[Any]:
        line, error = self.plan["errors"][error_number]
        return _failed("", line=line, error=error)

    def _unfinished(self, status: int) -> list[Any]:
        return _failed("", error=["raised", "", str(status), [], [], "exit"])

    def _failure(self, transcript: Transcript) -> list[Any]:
        if note := re.search(r"(?ms)^note: (.*?)\n*^failures:", transcript.summary):
            return _failed(re.sub(r"(?<=as expected) at \S+", "", note[1]))
        if transcript.returned_error:
            error = transcript.returned_error.decode(errors="replace").strip()
            return _failed(f"The test returned Err({error}).")
        if "panicked" in transcript.records:
            error, [message] = transcript.records["panicked"]
            return self._panic(error, message)
        if transcript.has_run:
            return _failed("")
        if self.plan["lost_macro"] is not None:
            return self._uncompiled(self.plan["lost_macro"])
        return _failed("The test was not in the compiled program.")

    def _panic(self, error: list[Any], message: str) -> list[Any]:
        """Only a panic in the suite's own lines is a failed assertion."""
        file, line = error[3][-1] if error[3] else ("", 0)
        file = os.path.normpath(file).replace(os.sep, "/")
        if file not in self.plan["suite_files"] or error[0] != "raised":
            return _failed("", error=error)
        line = line if file == self.plan["suite"] else 0
        compared = re.fullmatch(_COMPARISON, message)
        if not compared or compared[2] == "!=":
            return _failed(message[:_SHOWN_CHARACTERS], line=line)
        actual, expected = compared[3], compared[4]
        if line in self.plan["expected_first"]:
            actual, expected = expected, actual
        own_words = compared[1].partition("failed: ")[2][:_SHOWN_CHARACTERS]
        return ["tested", "failed", own_words, expected, actual, line]


def _failed(message: str, line: int = 0, error: Any = None, suspicion: str = "") -> list[Any]:
    return ["tested", "failed", message, None, None, line, [], error, suspicion]


def _show(data: bytes) -> None:
    if data:
        _OUTPUT.write(data)
        _OUTPUT.flush()


def _end_as(signal_number: int, last_words: bytes) -> None:
    """The runner tries a test again after a kill from outside, so it must see the very signal."""
    import signal

    os.write(2, last_words)
    if signal_number != signal.SIGKILL:
        signal.signal(signal_number, signal.SIG_DFL)
    signal.raise_signal(signal_number)


def main() -> None:
    requests = map(json.loads, sys.stdin.buffer)
    worker = SuiteWorker(next(requests))
    worker.reply(["ready"])
    for request in requests:
        if request["do"] == "load":
            worker.reply(["loaded"])
            continue
        for [[[kind, *arguments], *_]] in request["cases"]:
            worker.reply(worker.run_test(*arguments) if kind == "runtest" else worker.list_tests())


if __name__ == "__main__":
    main()

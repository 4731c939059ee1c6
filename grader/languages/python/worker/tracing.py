"""Recording the steps of a call, as `RecordCases` in model/traces.py asks.

Python tells of a line as it begins, so what it changed is filled in at the next event of its frame.
Showing values is dear, so the middle of a long run is only counted. Class bodies and
comprehensions count as part of the line that holds them.
"""

from __future__ import annotations

import json
import opcode
import os
import sys
import time

from . import errors
from .showing import is_data, name_of, program_words, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

# Places in a `RecordedStep`, and flags of code objects.
_CHANGED, _PRINTED = 3, 4
_IS_FUNCTION, _CAN_PAUSE = 0x1, 0x20 | 0x80 | 0x200
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_MOST_VARIABLES = 40
_VALUE_CHARACTERS = 200
_PRINTED_CHARACTERS = 200
_STEPS_BETWEEN_CLOCKS = 1000
# Showing a value takes frames, and must not be what meets the recursion limit.
_SPARE_FRAMES = 30
_cpu_seconds = time.process_time


def answer(request: dict[str, Any], run: Callable[[], None], reply: Callable[[str], None]) -> None:
    """`run` runs the request's cases, and replies to their steps."""
    program_words.look_in(request["files"])
    recorder = _Recorder(request, reply)
    sys.settrace(recorder.on_call)
    try:
        run()
    finally:
        is_whole = sys.gettrace() == recorder.on_call
        sys.settrace(None)
        recorder.stop_listening()
    recorder.send(was_stopped=not is_whole)


class _Call:
    """One frame of the program. `values` are as last shown, and None after unrecorded steps."""

    def __init__(self, file: int, depth: int) -> None:
        self.file = file
        self.depth = depth
        self.values: dict[str, str] | None = None
        self.line_step: list[Any] | None = None
        self.error = ""


class _Recorder:
    def __init__(self, request: dict[str, Any], reply: Callable[[str], None]) -> None:
        self.reply = reply
        self.files = {
            folder + name: index
            for index, name in enumerate(request["files"])
            for folder in ("", errors.folder + os.sep)
        }
        self.gaps: list[list[int]] = request["gaps"]
        self.stop_at: int = request["stop_at"]
        self.seconds: float = request["seconds"]
        self.deadline = 0.0
        self.steps: list[list[Any]] = []
        self.calls: list[_Call] = []
        self.count = 0
        self.greatest_depth = 0
        self.deepest_at = 0
        self.last_recorded = 0
        self.quiet_until = 0
        """Up to this step there is nothing to do but count."""
        self.stream: Any = None

    def send(self, *, was_stopped: bool) -> None:
        self.reply(json.dumps(["recording", self.steps, self.count, was_stopped, self.deepest_at]))

    def stop(self) -> None:
        """An exception would not do, since the program could catch it and go on."""
        self.send(was_stopped=True)
        os._exit(0)

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        file = self.files.get(code.co_filename)
        if file is None:
            return None
        if not self.deadline:
            # Only from here, since a test framework may take long to reach the program.
            self.deadline = _cpu_seconds() + self.seconds
        if code.co_name in _COMPREHENSIONS:
            return self.on_comprehension
        is_function = code.co_flags & _IS_FUNCTION
        if not (is_function or _is_main_program(frame)):
            return None
        if not self.calls:
            self.listen()
        call = _Call(file, len(self.calls))
        self.calls.append(call)
        if call.depth > self.greatest_depth:
            self.greatest_depth, self.deepest_at = call.depth, self.count + 1
            if call.depth > sys.getrecursionlimit() - _SPARE_FRAMES:
                self.stop()
        if is_function and self.takes_step():
            self.record_call(call, frame)
        return self.on_event

    def on_comprehension(self, frame: FrameType, event: str, argument: Any) -> Any:
        if _cpu_seconds() > self.deadline:
            self.stop()
        return self.on_comprehension

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line" and self.count < self.quiet_until:
            self.count += 1
            return None  # Python then keeps this function.
        call = self.calls[-1]
        if event == "exception":
            call.error = name_of(argument[0])
            return None
        if event == "return" and not frame.f_code.co_flags & _IS_FUNCTION:
            self.end_line(call, frame)
        elif self.takes_step():
            self.record_event(call, frame, event, argument)
        elif call.line_step:
            self.end_line(call, frame)
        if event == "return":
            self.calls.pop()
            if not self.calls:
                self.stop_listening()
        return None

    def takes_step(self) -> bool:
        """Count a step, and say whether to record it."""
        if self.count < self.quiet_until:
            self.count += 1
            return False
        if self.count >= self.stop_at or _cpu_seconds() > self.deadline:
            self.stop()
        self.count += 1
        for start, end in self.gaps:
            if start < self.count <= end:
                if not self.calls[-1].line_step:
                    self.go_quiet(end)
                return False
        return True

    def go_quiet(self, gap_end: int) -> None:
        for call in self.calls:
            call.values = call.line_step = None
        self.quiet_until = min(self.count + _STEPS_BETWEEN_CLOCKS, gap_end, self.stop_at)

    def add(self, kind: str, line: int, call: _Call, *rest: Any) -> list[Any]:
        skipped, self.last_recorded = self.count - self.last_recorded - 1, self.count
        step = [kind, line, call.depth, (), "", call.file, skipped, *rest]
        self.steps.append(step)
        return step

    def record_call(self, call: _Call, frame: FrameType) -> None:
        code = frame.f_code
        call.values = _values_in(frame)
        own = code.co_varnames + code.co_cellvars
        given = [pair for pair in call.values.items() if pair[0] in own]
        outer = [pair for pair in call.values.items() if pair[0] not in own]
        line = frame.f_lineno or code.co_firstlineno
        self.add("call", line, call, outer or None, code.co_name)[_CHANGED] = given

    def record_event(self, call: _Call, frame: FrameType, event: str, result: Any) -> None:
        was_unknown = call.values is None
        values = self.end_line(call, frame)
        variables = list(values.items()) if was_unknown else None
        if event == "line":
            call.error = ""
            call.line_step = self.add("line", frame.f_lineno or 0, call, variables)
            return
        code = frame.f_code
        shown, way_out = _text_of(result), ""
        if call.error and result is None and not _has_returned(code, frame.f_lasti):
            shown, way_out = call.error, "raised"
        elif _has_paused(code, frame.f_lasti):
            way_out = "yielded"
        self.add("return", frame.f_lineno or 0, call, variables, "", shown, way_out)

    def end_line(self, call: _Call, frame: FrameType) -> dict[str, str]:
        before, values = call.values, _values_in(frame)
        if call.line_step and before is not None and before != values:
            changed = [pair for pair in values.items() if before.get(pair[0]) != pair[1]]
            deleted = [(name, "<deleted>") for name in before if name not in values]
            call.line_step[_CHANGED] = changed + deleted
        call.values, call.line_step = values, None
        return values

    def listen(self) -> None:
        """The stream stays the same object, since the program may have kept it."""
        stream = sys.stdout
        try:
            write = stream.write

            def write_and_note(text: str) -> int:
                if self.steps and self.last_recorded == self.count and type(text) is str:
                    step = self.steps[-1]
                    step[_PRINTED] = _sendable(step[_PRINTED] + text, _PRINTED_CHARACTERS)
                return write(text)

            if "write" not in vars(stream):
                vars(stream)["write"] = write_and_note
                self.stream = stream
        except (AttributeError, TypeError):
            pass  # The program has put something of its own there.

    def stop_listening(self) -> None:
        if self.stream is not None:
            vars(self.stream).pop("write", None)
            self.stream = None


def _is_main_program(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__"


def _values_in(frame: FrameType) -> dict[str, str]:
    """Its variables, and the global ones that it names."""
    code, names = frame.f_code, frame.f_globals
    if code.co_flags & _IS_FUNCTION:
        found = list(frame.f_locals.items())
        own = code.co_varnames
        used = [(name, names[name]) for name in code.co_names if name in names and name not in own]
    else:
        found, used = [], [pair for pair in names.items() if type(pair[0]) is str]
    if used:
        found += [pair for pair in used if is_data(pair[1]) and not pair[0].startswith("__")]
    return {name: _text_of(value) for name, value in found[:_MOST_VARIABLES]}


def _text_of(value: object) -> str:
    try:
        text = show(value)
    except Exception:
        return "<a value that I cannot show>"
    if len(text) <= _VALUE_CHARACTERS and text.isascii():
        return text
    return _sendable(text, _VALUE_CHARACTERS)


def _sendable(text: str, characters: int) -> str:
    if len(text) > characters:
        text = text[:characters] + "…"
    return text.encode(errors="backslashreplace").decode()


def _has_paused(code: CodeType, offset: int) -> bool:
    # Python 3.13 has already moved on to where it will resume.
    names = ("YIELD_VALUE", "YIELD_FROM", "RESUME")
    return bool(code.co_flags & _CAN_PAUSE) and opcode.opname[code.co_code[offset]] in names


def _has_returned(code: CodeType, offset: int) -> bool:
    """An exception may be caught on the very line that returns, as by a `for` loop."""
    return opcode.opname[code.co_code[offset]].startswith("RETURN_")

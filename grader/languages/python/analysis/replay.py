"""Running a student's Python tests against a program that is never in their worker.

In the student's worker, `probe.py` puts stand-ins in place of the spec's functions and classes.
A stand-in notes each call, and gives the plain answer if it has been sent one. The calls are put
to the program, and the tests run again in a new worker, until they make no new call.
"""

import ast
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import msgspec
from msgspec import Struct

from grader.languages.analysis import Ask, Assertion, Run, Spot, StandIns, State, Unreadable
from grader.languages.python.analysis.statements import is_assertion, top_level
from grader.model.cases import Attribute, Call, Constant, Expression, Method, Step, Steps, Variable
from grader.model.interface import Interface
from grader.model.observations import Observation, Raised, Returned
from grader.model.spec import Files
from grader.model.values import Dict, List, Record, Set, Value, rewrite

_PROBE = "archie_probe.py"
_SOURCE = Path(__file__).with_name("probe.py").read_bytes()
_MAX_ROUNDS = 40
_MAX_SKIPS = 5
_MAX_CALLS = 5000
_MAX_UNITS = 3000

_Call: TypeAlias = tuple[str, tuple[Value, ...] | None, tuple[str, ...]]
"""A name, its arguments (None for an attribute), and the keywords of the last of them."""
_Thread: TypeAlias = tuple[str, ...]
"""One call of a function, or all the calls in the life of one object, each as JSON."""


class _Seen(Struct, array_like=True):
    """An assertion, with the stand-ins that it `used` itself and those called just `before`."""

    file: str
    line: int
    state: State
    used: frozenset[str]
    before: frozenset[str]
    threads: tuple[int, ...]


class _Report(Struct, array_like=True):
    seen: list[_Seen]
    threads: list[_Thread]


class Replay:
    def __init__(
        self,
        files: Files,
        trees: dict[str, ast.Module],
        stand_ins: StandIns,
        interface: Interface,
        run: Run,
    ) -> None:
        self.files = files | {_PROBE: _SOURCE}
        self.stand_ins = stand_ins
        self.interface = interface
        self.run = run
        self.plan = {file: _plan(tree) for file, tree in trees.items()}
        counts = {file: range(len(top_level(tree))) for file, tree in trees.items()}
        self.units = [
            (action, file, position)
            for file, positions in counts.items()
            for action in ("execute", "collect")
            for position in (-1, *positions)
        ][:_MAX_UNITS]
        self._skipped: list[Spot] = []
        self._lines = {file: [n.lineno for n in top_level(tree)] for file, tree in trees.items()}
        self._threads: dict[_Thread, tuple[Steps, list[int]]] = {}
        self._first: dict[tuple[str, int], _Seen] | None = None

    def __call__(self, ask: Ask) -> list[Assertion]:
        # The calls made so far will very likely be made of this program too.
        threads = dict(self._threads)
        for _ in range(_MAX_ROUNDS):
            report = self._report(self._answers(threads, ask))
            if self._first is None:
                self._first = {(seen.file, seen.line): seen for seen in reversed(report.seen)}
            room = _MAX_CALLS - sum(map(len, threads))
            new = {}
            for thread in dict.fromkeys(report.threads):
                if thread not in threads and len(thread) <= room:
                    new[thread], room = self._case(thread), room - len(thread)
            if not new:
                break
            threads |= new
        self._threads = self._threads or threads
        cases = dict(enumerate(threads.get(thread, ((), []))[0] for thread in report.threads))
        found = [
            Assertion(
                Spot(seen.file, seen.line),
                self._about(seen),
                tuple(filter(None, map(cases.get, dict.fromkeys(seen.threads)))),
                seen.state,
            )
            for seen in report.seen
            if seen.file in self.plan
        ]
        return found + [
            Assertion(s, frozenset(self.stand_ins), (), "broken") for s in self._skipped
        ]

    def _about(self, seen: _Seen) -> frozenset[str]:
        """The first round, in which no call has an answer, shows what each assertion depends on."""
        first = (self._first or {}).get((seen.file, seen.line))
        if not seen.used and first and first.used:
            return first.used
        return seen.used or (seen.before if not first or first.state == "broken" else frozenset())

    def _report(self, answers: dict[str, object]) -> _Report:
        setting = {
            "plan": self.plan,
            "answers": answers,
            "stand_ins": self.stand_ins,
            "attributes": {name: [*c.attributes] for name, c in self.interface.classes.items()},
            "records": {
                name: [field.name for field in record.parameters]
                for name, record in self.interface.records.items()
            },
        }
        begin = _step("begin", msgspec.json.encode(setting).decode())
        while True:
            cases = [begin, *(_step(*unit) for unit in self.units), _step("report")]
            transcripts = self.run(self.files, _PROBE, cases)
            event = transcripts[-1][-1].event
            if len(transcripts) == len(cases) and isinstance(event, Returned):
                with suppress(msgspec.DecodeError, ValueError, RecursionError):
                    return msgspec.json.decode(str(event.value), type=_Report)
            if not 1 < len(transcripts) < len(cases) or len(self._skipped) >= _MAX_SKIPS:
                raise Unreadable("its tests keep ending or hanging the program")
            # What costs the worker is left out from now on, so that the other tests still count.
            _, file, position = self.units.pop(len(transcripts) - 2)
            self._skipped.append(Spot(file, self._lines[file][position] if position >= 0 else 1))

    def _case(self, thread: _Thread) -> tuple[Steps, list[int]]:
        """The steps, and where each call's own is. After a function's come its arguments again,
        since it may have changed them."""
        steps: list[Step] = []
        places: list[int] = []
        for text in thread:
            try:
                name, values, keywords = msgspec.json.decode(text, type=_Call)
            except (msgspec.DecodeError, ValueError, RecursionError):
                break
            given: list[Expression] = [Constant(value) for value in values or ()]
            if not places and name not in self.stand_ins:
                break
            if places and not self._is_member(steps[0].expression, name):
                break
            is_function = not (places or self.stand_ins[name])
            watched = []
            for number, value in enumerate(values or ()):
                if is_function and isinstance(value, List | Dict | Set | Record):
                    steps.append(Step(given[number], f"argument_{number}"))
                    given[number] = Variable(steps[-1].binds)
                    watched.append(Step(given[number], observed=True))
            plain = max(len(given) - len(keywords), 0)
            arguments = tuple(given[:plain]), tuple(zip(keywords, given[plain:], strict=False))
            if not places:
                step = Step(Call(name, *arguments), "thing", observed=is_function)
            elif values is None:
                step = Step(Attribute(Variable("thing"), name), observed=True)
            else:
                step = Step(Method(Variable("thing"), name, *arguments), observed=True)
            places.append(len(steps))
            steps += [step, *watched]
            if is_function:
                break
        return tuple(steps), places

    def _is_member(self, made: Expression, name: str) -> bool:
        """The worker's word is not taken for it: nothing but the spec's names is asked."""
        assert isinstance(made, Call)
        declared = self.interface.classes.get(made.name)
        return name in self.stand_ins[made.name] or bool(declared and name in declared.attributes)

    def _answers(
        self, threads: dict[_Thread, tuple[Steps, list[int]]], ask: Ask
    ) -> dict[str, object]:
        """Each call's answer, under the number of the call before it and its own text."""
        answers: dict[str, object] = {}
        numbers: dict[str, int] = {}
        transcripts = ask([steps for steps, _ in threads.values()])
        for (thread, (_, places)), transcript in zip(threads.items(), transcripts, strict=True):
            number = 0
            for text, place in zip(thread, places, strict=False):
                answer = place < len(transcript) and _answer(transcript[place])
                if not answer:
                    break
                after = transcript[place + 1 :] if len(places) == 1 else []
                name = f"{number} {text}"
                number = numbers.setdefault(name, len(numbers) + 1)
                answers[name] = [number, *answer, [getattr(o.event, "value", None) for o in after]]
        return answers


def _answer(seen: Observation) -> Sequence[object]:
    """What it printed, what it returned, and the classes and message of what it raised."""
    if isinstance(event := seen.event, Returned):
        return seen.printed, rewrite(event.value, _plain), None
    if isinstance(event, Raised):
        return seen.printed, None, [event.ancestors, event.message]
    return ()


def _plain(value: Value) -> Value:
    return getattr(value, "text", value) if type(value).__name__ in ("Symbol", "Char") else value


def _step(name: str, *arguments: Value) -> Steps:
    return (Step(Call(name, tuple(map(Constant, arguments))), observed=name == "report"),)


def _plan(tree: ast.Module) -> dict[str, list[list[int]]]:
    """For the probe, by where they begin: the top-level statements, and every assertion."""
    assertions, pending = [], list(tree.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Assert | ast.Expr | ast.Try | ast.With) and is_assertion(node):
            assertions.append([node.lineno, node.col_offset])
        else:
            inner = (*getattr(node, "handlers", ()), *getattr(node, "cases", ()), node)
            fields = ("body", "orelse", "finalbody")
            pending += (s for part in inner for f in fields for s in getattr(part, f, ()))
    statements = [[node.lineno, node.col_offset] for node in top_level(tree)]
    return {"statements": statements, "assertions": assertions}

"""Running a student's Python tests against a program that is never in their worker.

In the student's worker, `probe/` puts stand-ins in place of the spec's functions and classes.
A stand-in notes each call, and gives the plain answer if it has been sent one. The calls are put
to the program, and the tests run again in a new worker, until they make no new call.
"""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

import msgspec
from msgspec import Struct

from grader.languages.analysis import Ask, Assertion, Run, Spot, StandIns, State, Unreadable
from grader.languages.python import LANGUAGE
from grader.languages.python.analysis.statements import is_assertion, top_level
from grader.model.cases import Attribute, Call, Constant, Expression, Method, Step, Steps, Variable
from grader.model.interface import Interface, split_name
from grader.model.observations import Observation, Raised, Returned
from grader.model.spec import Files
from grader.model.values import Dict, List, Record, Set, Value, rewrite

_ENTRY = "archie_probe_entry.py"
_PROBE_FILES = {
    _ENTRY: b"from archie_probe.running import begin, collect, execute, report\n",
    **{
        f"archie_probe/{path.name}": path.read_bytes()
        for path in Path(__file__).with_name("probe").glob("*.py")
    },
}
_OBJECT = "thing"
_WHOLE_FILE = -1
_MAX_ROUNDS = 40
_MAX_SKIPS = 5
_MAX_CALLS = 5000
_MAX_UNITS = 3000
_MALFORMED = (msgspec.DecodeError, ValueError, RecursionError)

_History: TypeAlias = tuple[str, ...]
"""One call of a function, or all the calls in the life of one object, each as JSON."""


class _NotedCall(Struct, array_like=True):
    """`values` is None for an attribute. The last of them are given by `keywords`."""

    name: str
    values: tuple[Value, ...] | None
    keywords: tuple[str, ...]


class _SeenAssertion(Struct, array_like=True):
    """An assertion, with the stand-ins that it `used` itself and those called just `before`."""

    file: str
    line: int
    state: State
    used: frozenset[str]
    before: frozenset[str]
    histories: tuple[int, ...]


class _ProbeReport(Struct, array_like=True):
    seen: list[_SeenAssertion]
    histories: list[_History]


class _ProbeRequest(NamedTuple):
    """A function of `probe/running.py`, for one top-level statement or the whole file."""

    action: str
    file: str
    position: int


class _ReplayCase(NamedTuple):
    """A history as steps. `places` says which of them is each call."""

    steps: Steps
    places: Sequence[int]


class Replay:
    """One student's tests. It is first called with the reference, and then with each fault."""

    def __init__(
        self,
        files: Files,
        trees: dict[str, ast.Module],
        stand_ins: StandIns,
        interface: Interface,
        run: Run,
    ) -> None:
        self.files = files | _PROBE_FILES
        self.stand_ins = stand_ins
        self.interface = interface
        self.run = run
        self.plan = {file: _plan(tree) for file, tree in trees.items()}
        self._lines = {file: [n.lineno for n in top_level(tree)] for file, tree in trees.items()}
        self._requests = [
            _ProbeRequest(action, file, position)
            for file, lines in self._lines.items()
            for action in ("execute", "collect")
            for position in (_WHOLE_FILE, *range(len(lines)))
        ][:_MAX_UNITS]
        self._skipped: list[Spot] = []
        self._first_cases: dict[_History, _ReplayCase] = {}
        self._first_round: dict[tuple[str, int], _SeenAssertion] | None = None

    def __call__(self, ask: Ask) -> list[Assertion]:
        # The calls made of the first program will very likely be made of this one too.
        cases = dict(self._first_cases)
        for _ in range(_MAX_ROUNDS):
            report = self._run_tests(_answers(cases, ask))
            if self._first_round is None:
                self._first_round = {(seen.file, seen.line): seen for seen in reversed(report.seen)}
            new = self._new_cases(report.histories, cases)
            if not new:
                break
            cases |= new
        self._first_cases = self._first_cases or cases
        return self._assertions(report, cases)

    def _new_cases(
        self, histories: Sequence[_History], known: dict[_History, _ReplayCase]
    ) -> dict[_History, _ReplayCase]:
        calls_left = _MAX_CALLS - sum(map(len, known))
        new = {}
        for history in dict.fromkeys(histories):
            if history not in known and len(history) <= calls_left:
                new[history] = self._case(history)
                calls_left -= len(history)
        return new

    def _assertions(
        self, report: _ProbeReport, cases: dict[_History, _ReplayCase]
    ) -> list[Assertion]:
        steps = {
            number: cases[history].steps
            for number, history in enumerate(report.histories)
            if history in cases and cases[history].steps
        }
        found = []
        for seen in report.seen:
            if seen.file in self.plan:
                asked = tuple(steps[n] for n in dict.fromkeys(seen.histories) if n in steps)
                spot = Spot(seen.file, seen.line)
                found.append(Assertion(spot, self._about(seen), asked, seen.state))
        everything = frozenset(self.stand_ins)
        return found + [Assertion(spot, everything, (), "broken") for spot in self._skipped]

    def _about(self, seen: _SeenAssertion) -> frozenset[str]:
        """The first round, in which no call has an answer, shows what each assertion depends on."""
        first = (self._first_round or {}).get((seen.file, seen.line))
        if seen.used:
            return seen.used
        if first and first.used:
            return first.used
        return seen.before if not first or first.state == "broken" else frozenset()

    def _run_tests(self, answers: dict[str, object]) -> _ProbeReport:
        begin = _probe_call("begin", self._setting(answers))
        while True:
            requests = (_probe_call(*request) for request in self._requests)
            cases = [begin, *requests, _probe_call("report")]
            transcripts = self.run(self.files, _ENTRY, cases)
            event = transcripts[-1][-1].event
            if len(transcripts) == len(cases) and isinstance(event, Returned):
                with suppress(*_MALFORMED):
                    return msgspec.json.decode(str(event.value), type=_ProbeReport)
            if not 1 < len(transcripts) < len(cases) or len(self._skipped) >= _MAX_SKIPS:
                raise Unreadable("its tests keep ending or hanging the program")
            # What costs the worker is left out from now on, so that the other tests still count.
            _, file, position = self._requests.pop(len(transcripts) - 2)
            line = 1 if position == _WHOLE_FILE else self._lines[file][position]
            self._skipped.append(Spot(file, line))

    def _setting(self, answers: dict[str, object]) -> str:
        setting = {
            "plan": self.plan,
            "answers": answers,
            "stand_ins": self.stand_ins,
            "attributes": {name: self._attributes(name) for name in self.stand_ins},
            "records": {
                name: [field.name for field in record.parameters]
                for name, record in self.interface.records.items()
            },
        }
        return msgspec.json.encode(setting).decode()

    def _case(self, history: _History) -> _ReplayCase:
        """The worker's word is not taken for it: nothing but the spec's names is asked."""
        calls = _decoded(history)
        first = next(calls, None)
        if not first or first.name not in self.stand_ins:
            return _ReplayCase((), ())
        if not self.stand_ins[first.name]:
            return _function_case(first)
        steps = [Step(Call(first.name, *_arguments(first)), _OBJECT)]
        for call in calls:
            if not self._is_member(first.name, call.name):
                break
            if call.values is None:
                steps.append(Step(Attribute(Variable(_OBJECT), call.name), observed=True))
            else:
                method = Method(Variable(_OBJECT), call.name, *_arguments(call))
                steps.append(Step(method, observed=True))
        return _ReplayCase(tuple(steps), range(len(steps)))

    def _is_member(self, owner: str, name: str) -> bool:
        return name in self.stand_ins[owner] or name in self._attributes(owner)

    def _attributes(self, maker: str) -> list[str]:
        """Of what a class, or one of its associated functions, makes."""
        declared = self.interface.classes.get(split_name(maker)[0] or maker)
        return list(declared.attributes) if declared else []


def _decoded(history: _History) -> Iterator[_NotedCall]:
    """Up to the first call that is malformed."""
    with suppress(*_MALFORMED):
        for text in history:
            yield msgspec.json.decode(text, type=_NotedCall)


def _function_case(call: _NotedCall) -> _ReplayCase:
    """After the call come its arguments again, since it may have changed them."""
    before, after = [], []
    given: list[Expression] = []
    for number, value in enumerate(call.values or ()):
        if isinstance(value, List | Dict | Set | Record):
            name = f"argument_{number}"
            before.append(Step(Constant(value), name))
            given.append(Variable(name))
            after.append(Step(Variable(name), observed=True))
        else:
            given.append(Constant(value))
    step = Step(Call(call.name, *_split(given, call.keywords)), _OBJECT, observed=True)
    return _ReplayCase((*before, step, *after), [len(before)])


_Arguments: TypeAlias = tuple[tuple[Expression, ...], tuple[tuple[str, Expression], ...]]


def _arguments(call: _NotedCall) -> _Arguments:
    return _split([Constant(value) for value in call.values or ()], call.keywords)


def _split(given: Sequence[Expression], keywords: Sequence[str]) -> _Arguments:
    """Those given by position, and those given by keyword."""
    count = max(len(given) - len(keywords), 0)
    return tuple(given[:count]), tuple(zip(keywords, given[count:], strict=False))


def _answers(cases: dict[_History, _ReplayCase], ask: Ask) -> dict[str, object]:
    """Each call's answer, under the number of the call before it and its own text."""
    answers: dict[str, object] = {}
    numbers: dict[str, int] = {}
    transcripts = ask([case.steps for case in cases.values()])
    for (history, case), transcript in zip(cases.items(), transcripts, strict=True):
        number = 0
        for text, place in zip(history, case.places, strict=False):
            answer = _answer(transcript[place]) if place < len(transcript) else ()
            if not answer:
                break
            after = transcript[place + 1 :] if len(case.places) == 1 else []
            arguments = [o.event.value if isinstance(o.event, Returned) else None for o in after]
            key = f"{number} {text}"
            number = numbers.setdefault(key, len(numbers) + 1)
            answers[key] = [number, *answer, arguments]
    return answers


def _answer(seen: Observation) -> Sequence[object]:
    """What it printed, what it returned, and the classes and message of what it raised."""
    if isinstance(event := seen.event, Returned):
        return seen.printed, rewrite(event.value, LANGUAGE.lower), None
    if isinstance(event, Raised):
        return seen.printed, None, [event.ancestors, event.message]
    return ()


def _probe_call(name: str, *arguments: Value) -> Steps:
    return (Step(Call(name, tuple(map(Constant, arguments))), observed=name == "report"),)


def _plan(tree: ast.Module) -> dict[str, list[list[int]]]:
    """For the probe, by where they begin: the top-level statements, and every assertion."""
    assertions = []
    pending: list[ast.AST] = list(tree.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Assert | ast.Expr | ast.Try | ast.With) and is_assertion(node):
            assertions.append([node.lineno, node.col_offset])
        else:
            pending += (c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr))
    statements = [[node.lineno, node.col_offset] for node in top_level(tree)]
    return {"statements": statements, "assertions": assertions}

"""Failures as a student reads them: what was expected, then what happened, in their language."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from grader.feedback import programs
from grader.feedback.arguments import step_that_changed
from grader.feedback.focus import exhibits_of, focus, shorten
from grader.judge.equality import Equality
from grader.judge.output import comparable, same_output
from grader.judge.verdict import Judge, has_finished
from grader.languages.base import Language, Notation
from grader.model import cases
from grader.model import observations as said
from grader.model.cases import Case, Equals, Expectation, Prints, Raises, Steps
from grader.model.errors import nearest
from grader.model.interface import Interface
from grader.model.notebooks import in_its_cell
from grader.model.observations import Event, Observation, frames_of
from grader.model.outcomes import outcome_of, outcome_of_load
from grader.model.results import Excerpt, Failure, Note
from grader.model.spec import Files, Limits
from grader.model.text import clip, clip_pair
from grader.model.values import Value, as_number, children, name_key
from grader.run.accidents import account, own_words

_CALL_CHARACTERS = 4000
PRINTED_CHARACTERS = 1000
IN_A_SENTENCE = 70


class Describer:
    """Writes of one file. `wanted` holds the names that the spec calls, as `name_key` has them."""

    def __init__(
        self,
        language: Language,
        interface: Interface,
        files: Files,
        file: str,
        wanted: Collection[str],
        limits: Limits,
    ) -> None:
        self.language = language
        self.interface = interface
        self.files = files
        self.file = file
        self.wanted = wanted
        self.limits = limits

    @cached_property
    def notation(self) -> Notation:
        return self.language.notation(self.interface, self.file, self.files.get(self.file, b""))

    def explained(self, message: str, event: Event) -> str:
        """With the language's error in a beginner's words, where it has any for it."""
        if isinstance(event, said.Raised | said.DoesNotLoad) and (hints := self.language.hints()):
            return f"{message} {hints.meaning(event.kind, event.message)}".rstrip()
        return message

    def excerpt(self, event: Event) -> Excerpt | None:
        for frame in reversed(frames_of(event)):
            if frame.text:
                return Excerpt(clip(frame.file), frame.line, clip(frame.text), 0)
            lines = self.files.get(frame.file, b"").split(b"\n")
            if 0 < frame.line <= len(lines) and lines[frame.line - 1].strip():
                text = clip(lines[frame.line - 1].decode(errors="replace").rstrip())
                found = Excerpt(frame.file, frame.line, text, max(getattr(event, "column", 0), 0))
                return in_its_cell(found, self.files[frame.file])
        return None

    def warning(self, event: Event) -> Note:
        """A top-level form that failed."""
        ending = account(event, self.limits.memory_mb)
        if isinstance(event, said.Raised) and event.cause == "input":
            ending = "asked for input, and there is none while I load it"
        message = f"While I loaded {self.file}, code outside any function {ending}. I went on."
        if isinstance(event, said.Raised) and event.cause == "malformed":
            message = f"Part of {self.file} does not compile, so I went on without that part."
        return Note(self.explained(message, event), self.excerpt(event), own_words(event))

    def unloadable(self, event: Event) -> Failure:
        message = f"I could not load {self.file}: it {account(event, self.limits.memory_mb)}."
        return Failure(
            outcome_of_load(event),
            self.explained(message, event),
            error=own_words(event),
            source=self.excerpt(event),
        )

    def failure(
        self,
        case: Case,
        index: int,
        observation: Observation,
        judge: Judge,
        earlier: Sequence[Steps] = (),
    ) -> Failure:
        """The step at `index` missed. `earlier` are cases without which it would not have."""
        step, event = case.steps[index], observation.event
        before = tuple(step for steps in earlier for step in steps)
        lines = self.notation.steps((*before, *case.steps[: index + 1]))
        subject = lines[-1] if len(lines[-1]) <= IN_A_SENTENCE else "The call"
        if isinstance(step.expression, cases.RunProgram):
            subject = "Your program"
        rule, call = case.expectations[index], clip("\n".join(lines), _CALL_CHARACTERS)
        if isinstance(rule, cases.Dialogue):
            return replace(self._failed_dialogue(step, rule, observation, judge), call=call)
        if of_file := _failed_file(step, rule, event):
            return replace(of_file, call=call)
        if has_finished(rule, event):
            failure = self._wrong_result(subject, case, index, observation, judge)
        else:
            failure = self._no_result(subject, rule, event, judge)
        if earlier and not isinstance(event, said.Missing):
            message = f"{failure.message} It goes wrong only after the calls shown before it."
            failure = replace(failure, message=message)
        is_compared = failure.outcome == "wrong_output" and failure.actual is not None
        printed = "" if is_compared else observation.printed
        return replace(
            failure,
            message=self.explained(failure.message, event),
            call=call,
            stdin=clip(step.stdin, _CALL_CHARACTERS),
            printed=clip(printed, PRINTED_CHARACTERS),
            error=own_words(event),
            source=self.excerpt(event),
        )

    def _failed_dialogue(
        self, step: cases.Step, rule: cases.Dialogue, observation: Observation, judge: Judge
    ) -> Failure:
        failure, terminal = programs.failed_dialogue(step, rule, observation)
        if failure:
            return replace(failure, dialogue=terminal)
        event = observation.event
        failure = self._no_result("Your program", rule, event, judge)
        return replace(
            failure,
            message=self.explained(failure.message, event),
            error=own_words(event),
            source=self.excerpt(event),
            dialogue=terminal,
        )

    def _no_result(
        self, subject: str, expectation: Expectation, event: Event, judge: Judge
    ) -> Failure:
        expected = self._expected(expectation, judge)
        if isinstance(event, said.Missing):
            return Failure("missing", self.missing(event), expected=expected)
        if isinstance(event, said.CannotHold):
            holder, value = clip(event.holder, 100), self._shown(event.value)
            message = f"{subject} needs {value}, and your type {holder} cannot hold it."
            return Failure("wrong_value", message, expected=expected)
        give, _ = self.notation.returns
        outcome, ending = outcome_of(event), account(event, self.limits.memory_mb)
        message = f"{subject} {ending}."
        if isinstance(expectation, Raises):
            message = f"{subject} should {expected}, but it {ending}."
        elif isinstance(expectation, Equals) and _fits(expected) and outcome != "not_started":
            message = f"{subject} should {give} {expected}, but it {ending}."
        return Failure(outcome, message, expected=expected)

    def _wrong_result(
        self, subject: str, case: Case, index: int, observation: Observation, judge: Judge
    ) -> Failure:
        rule = case.expectations[index]
        is_checked = judge.is_checked(case, index)
        if isinstance(rule, Prints):
            return _wrong_output(subject, rule, observation.printed, is_checked=is_checked)
        if isinstance(rule, cases.PrintsPart):
            return programs.part_not_printed(subject, rule, observation.printed)
        assert isinstance(observation.event, said.Returned)
        value = observation.event.value
        if isinstance(rule, cases.HoldsPart):
            is_variable = isinstance(case.steps[index].expression, cases.Variable)
            verb = "be" if is_variable else self.notation.returns[0]
            return programs.part_not_held(subject, verb, rule, value, self._shown)
        if isinstance(rule, cases.Compares):
            from grader.feedback.comparisons import failed_comparison

            return failed_comparison(subject, rule, value, self.notation.returns, self._shown)
        if isinstance(rule, Equals):
            is_variable = isinstance(case.steps[index].expression, cases.Variable)
            failure = self._wrong_value(
                subject, rule, value, judge, is_checked=is_checked, is_variable=is_variable
            )
            if changer := step_that_changed(case, index):
                message = f"{self._named(changer)} changed its argument. {failure.message}"
                return replace(failure, message=message)
            return failure
        _, gave = self.notation.returns
        actual = self._shown(value)
        ending = f"{gave} {actual if _fits(actual) else 'a value'}"
        expected = self._expected(rule, judge)
        return Failure("did_not_raise", f"{subject} should {expected}, but it {ending}.")

    def _named(self, step: cases.Step) -> str:
        call = self.notation.steps((replace(step, binds=""),))[-1]
        return call if _fits(call) else "A call"

    def _shown(self, value: Value) -> str:
        return clip(self.notation.value(shorten(value)))

    def _expected(self, expectation: Expectation, judge: Judge) -> str | None:
        match expectation:
            case Equals():
                return self._shown(judge.expected(expectation))
            case Raises(kind, pattern):
                if isinstance(expectation, cases.RaisesImported):
                    kind = f"{expectation.module}.{kind}"
                error = (
                    f"raise {kind}" if kind and self.notation.names_errors else "signal an error"
                )
                words = re.sub(r"\\(\W)", r"\1", pattern.removeprefix("^").removesuffix("$"))
                return f'{error} that says "{words}"' if words else error
        return None

    def missing(self, event: said.Missing) -> str:
        name = clip(event.name, 100)
        if event.found:
            found, wanted = clip(event.found), clip(event.wanted)
            problem = f"I cannot call your {name}"
            if event.is_inexact:
                problem = f"The signature of {name} is part of the task, and yours is another"
            return f"{problem}. I need `{wanted}`, and found `{found}`."
        others = [clip(n, 100) for n in event.defined[:500] if name_key(n) not in self.wanted]
        others += [n for n in event.defined[:500] if name_key(n) == name_key(name)]
        message = f"I could not find {name} in {self.file}."
        if similar := nearest(name, others):
            return message + misspelling(similar)
        if event.wanted:
            return f"{message} I need `{clip(event.wanted)}`."
        return message

    def _wrong_value(
        self,
        subject: str,
        rule: Equals,
        value: Value,
        judge: Judge,
        *,
        is_checked: bool,
        is_variable: bool,
    ) -> Failure:
        give, gave = ("be", "was") if is_variable else self.notation.returns
        whole = judge.expected(rule)
        wanted, found, index = focus(whole, value, Equality(rule), rule.unordered)
        expected, actual = clip_pair(self.notation.value(wanted), self.notation.value(found))
        manner = f" (within {rule.within:g})" if rule.within else ""
        if rule.unordered:
            manner += " (in any order)"
        if is_checked:
            message = f"{subject} {gave} a wrong answer. Of the right ones, I show you one."
        elif _fits(expected) and _fits(actual):
            message = f"{subject} should {give} {expected}{manner}, but it {gave} {actual}."
        else:
            denial = "was not" if is_variable else f"did not {give}"
            message = f"{subject} {denial} the expected value{manner}."
        message = " ".join([message, *_remarks_on_difference(rule, whole, value, index)])
        failure = Failure("wrong_value", message, expected=expected, actual=actual)
        if is_checked or rule.unordered:
            return failure  # A cell that differs need not be wrong.
        remark, exhibits = exhibits_of(whole, value, Equality(rule), self.notation.value)
        return replace(failure, message=f"{message} {remark}".rstrip(), exhibits=exhibits)


def _remarks_on_difference(
    rule: Equals, expected: Value, actual: Value, index: int | None
) -> Iterator[str]:
    if index is not None:
        yield f"The first difference is at index {index:,}."
        wanted_count, found_count = len(children(expected)), len(children(actual))
        if wanted_count != found_count:
            yield f"I expected {wanted_count:,} items, and got {found_count:,}."
    number = as_number(expected)
    if rule.integers and number is not None and number == as_number(actual):
        yield "It must be an integer."


def misspelling(similar: str) -> str:
    return f" I did find {similar}: the name must match exactly." if similar else ""


def _fits(text: str | None) -> bool:
    return text is not None and len(text) <= IN_A_SENTENCE and "…" not in text


def _failed_file(step: cases.Step, rule: Expectation, event: Event) -> Failure | None:
    if not isinstance(step.expression, cases.FileText):
        return None
    name = step.expression.path
    if isinstance(event, said.Raised | said.Blocked):
        return programs.absent_file(name)
    if isinstance(event, said.Returned) and isinstance(event.value, str):
        if isinstance(rule, Equals | cases.HoldsPart):
            return programs.wrong_file(name, rule, event.value)
        if isinstance(rule, Raises):
            return Failure("wrong_output", f"Your program should leave no file called {name}.")
    return None


def _first_wrong_line(rule: Prints, printed: str) -> int:
    """Counting from 1."""
    wanted = comparable(rule.text or "", rule).split("\n")
    found = comparable(printed, rule).split("\n")
    for number, (expected, actual) in enumerate(zip(wanted, found, strict=False), 1):
        if not same_output(rule, expected, actual):
            return number
    return min(len(wanted), len(found))


def _wrong_output(subject: str, rule: Prints, printed: str, *, is_checked: bool) -> Failure:
    expected = rule.text or ""
    ignores_space = isinstance(rule, cases.PrintsRoughly) and rule.ignore_space
    if ignores_space:
        expected, printed = " ".join(expected.split()), " ".join(printed.split())
    line = _first_wrong_line(rule, printed)
    message = f"{subject} did not print what it should. The first difference is on line {line}."
    if ignores_space:
        message = f"{subject} did not print what it should. I count any spacing as one space."
    if is_checked:
        message = f"{subject} printed a wrong answer. Of the right ones, I show you one."
    if not printed:
        message = f"{subject} should print something, but it printed nothing."
    is_loose = isinstance(rule, cases.PrintsLoosely | cases.PrintsRoughly)
    if rule.ignore_case or rule.ignore_trailing_space or is_loose:
        # Show no difference before the one that counts.
        kept = expected.split("\n")[: line - 1]
        printed = "\n".join([*kept, *printed.split("\n")[line - 1 :]]) if printed else ""
    expected, printed = clip_pair(expected, printed, PRINTED_CHARACTERS)
    return Failure("wrong_output", message, expected=expected, actual=printed)

"""The reference solution, asked for answers. It runs in a worker, like any other program."""

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import astuple, replace

from grader import languages
from grader.bank.programs import has_open_turns, loosened, with_reference_turns, with_tolerance
from grader.judge.dialogue import has_ended_well
from grader.judge.records import is_comparable, written_as_fraction
from grader.judge.verdict import Judge, bare_names, has_finished
from grader.languages.base import Inexpressible, Notation
from grader.model import observations as said
from grader.model.cases import (
    AsReference,
    Case,
    Compares,
    Constant,
    Dialogue,
    Equals,
    Expectation,
    HoldsPart,
    Prints,
    PrintsPart,
    Raises,
    RaisesOwn,
    Step,
    Steps,
    answer_of,
    with_answer,
)
from grader.model.conformance import (
    Misfit,
    conform,
    has_integers,
    mentioned,
    scopes,
    signature_of,
    type_of,
)
from grader.model.errors import Place, SpecError, spec_error
from grader.model.interface import Interface, Type
from grader.model.kinds import as_special
from grader.model.spec import SPEC_LANGUAGE, Files, Objective, Spec
from grader.model.text import clip
from grader.model.values import Value, children, parts_of, rewrite
from grader.run.accidents import account, own_words
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.run.worker import Transcript
from grader.spec.effects import may_check_values
from grader.spec.hooks import load_hook

if TYPE_CHECKING:
    from grader.languages.instrumentation import Probed


def oracle_language(spec: Spec, objective: Objective) -> str | None:
    return next((name for name in spec.references if name in objective.languages), None)


def reference_files(spec: Spec, language: str, file: str) -> Files:
    return spec.references[language] | spec.provided | {file: spec.references[language][file]}


def judge_for(spec: Spec, objective: Objective, language: str) -> Judge:
    check = load_hook(objective.check, spec.interface) if objective.check else None
    return Judge(spec.interface, languages.get(language).lower, check)


def asks(expectation: Expectation) -> bool:
    """Whether only the oracle knows the answer."""
    if isinstance(expectation, Prints):
        return expectation.text is None
    if isinstance(expectation, Dialogue):
        return has_open_turns(expectation)
    return isinstance(expectation, AsReference) or answer_of(expectation) is not None


def shown_steps(notation: Notation, steps: Steps) -> str:
    return clip("; ".join(notation.steps(steps)))


def question(case: Case) -> Steps:
    """The steps to put to the oracle. An expected expression is a step after its own."""
    steps: list[Step] = []
    for step, expectation in zip(case.steps, case.expectations, strict=True):
        steps.append(
            replace(step, observed=isinstance(expectation, AsReference | Compares | HoldsPart))
        )
        if answer := answer_of(expectation):
            steps.append(Step(answer, observed=True))
    return tuple(steps)


def settle(case: Case, objective: Objective, interface: Interface) -> Case:
    """A case as the bank holds it, with its objective's tolerance and the steps to observe."""
    steps, expectations = [], []
    for (step, variables), expectation in zip(
        scopes(case.steps, interface), case.expectations, strict=True
    ):
        if isinstance(expectation, Equals):
            declared = type_of(step.expression, variables, interface)
            within = objective.within if expectation.within is None else expectation.within
            integers = not objective.by_value and has_integers(declared, interface)
            if within is not None or objective.by_value:
                expectation = Equals(*astuple(expectation))  # It need no longer be exact.
            expectation = replace(expectation, within=within, integers=integers)
        if isinstance(expectation, Compares):
            expectation = replace(expectation, within=objective.within)
        if isinstance(expectation, HoldsPart):
            expectation = with_tolerance(expectation, objective)
        is_observed = isinstance(expectation, Equals | Compares | HoldsPart | Raises)
        steps.append(replace(step, observed=is_observed))
        expectations.append(expectation)
    case = Case(tuple(steps), tuple(expectations))
    compares_loosely = objective.check or objective.within is not None
    if compares_loosely and not may_check_values(objective.entries, interface):
        return with_loose_output(case, objective)
    return case


def with_loose_output(case: Case, objective: Objective) -> Case:
    """For an objective that checks no value, whose `within` and `check` then reach its output."""
    if not objective.check and objective.within is None:
        return case
    expectations = tuple(loosened(rule, objective) for rule in case.expectations)
    return Case(case.steps, expectations)


class Oracle:
    """The reference for one objective."""

    def __init__(self, spec: Spec, objective: Objective, program: Program, runner: Runner) -> None:
        self.spec = spec
        self.objective = objective
        self.program = program
        self.runner = runner
        language = program.language
        self.judge = judge_for(spec, objective, language.name)
        source = spec.references.get(language.name, {}).get(program.file, b"")
        self.notation = language.notation(spec.interface, program.file, source)

    def transcripts(
        self, cases: Sequence[Steps], *, fresh: bool = True
    ) -> Generator[Transcript, None, None]:
        """One for each case, from one `fresh` load, or from a new one after an accident."""
        try:
            yield from self.runner.run_all(self.program, cases, self.objective.limits, fresh=fresh)
        except Unloadable as failure:
            message = f"the reference does not load: it {self.account(failure.event)}"
            raise spec_error(self.objective.place, message, f"mend {self.program.file}") from None
        except (Misfit, Inexpressible) as reason:
            # Steps were held to the interface when they were read, and answers were not.
            message = f"the reference cannot be asked for an answer here: {reason}"
            raise spec_error(self.objective.place, message, "mend that answer") from None

    def account(self, event: said.Event) -> str:
        if isinstance(event, said.Missing):
            return f"has no `{event.wanted or event.name}`"
        if isinstance(event, said.CannotHold):
            return (
                f"has a type, {event.holder}, that cannot hold {self.notation.value(event.value)}"
            )
        details = [own_words(event)]
        details += [f"{frame.file}:{frame.line}" for frame in said.frames_of(event)[-1:]]
        ending = account(event, self.objective.limits.memory_mb)
        return ending + "".join(f" ({detail})" for detail in details if detail)

    def shown(self, steps: Steps) -> str:
        return shown_steps(self.notation, steps)

    def answered(self, case: Case, transcript: Transcript, place: Place) -> Case:
        """The case with the answers in a transcript of its `question`."""
        interface = self.spec.interface
        observations = iter(transcript)
        expectations: list[Expectation] = []
        for index, (step, variables) in enumerate(scopes(case.steps, interface)):
            expectation = case.expectations[index]
            observation = next(observations, transcript[-1])
            if answer_of(expectation):
                of_answer = next(observations, transcript[-1])
                if isinstance(observation.event, said.Returned):
                    observation = of_answer
            event = observation.event
            is_of_output = isinstance(expectation, Prints | PrintsPart)
            try:
                if isinstance(expectation, Dialogue) and has_ended_well(expectation, observation):
                    expectation = self._dialogue(expectation, observation.printed)
                elif is_of_output and has_finished(expectation, event):
                    expectation = _with_output(expectation, observation.printed)
                elif isinstance(event, said.Returned):
                    declared = type_of(step.expression, variables, interface)
                    expectation = self._answer(expectation, event.value, declared)
                elif not isinstance(expectation, Raises):
                    signature = signature_of(step.expression, variables, interface)
                    expectation = self._error(event, signature.raises if signature else ())
                    if step.binds:
                        return Case(case.steps[: index + 1], (*expectations, expectation))
            except _Unanswered as failure:
                raise self._as_spec_error(failure, case.steps[: index + 1], place) from None
            expectations.append(expectation)
        return Case(case.steps, tuple(expectations))

    def _as_spec_error(self, failure: "_Unanswered", steps: Steps, place: Place) -> SpecError:
        shown = self.shown(steps)
        if self.program.language.name not in self.spec.references:
            return spec_error(place, f"the answer {shown} {failure.did}", "mend it")
        return spec_error(place, f"on {shown} the reference {failure.did}", failure.help)

    def _dialogue(self, dialogue: Dialogue, printed: str) -> Dialogue:
        if answered := with_reference_turns(dialogue, printed):
            return answered
        raise _Unanswered("ends before it has read every `send`", "mend one or the other")

    def _answer(self, expectation: Expectation, value: Value, declared: Type) -> Expectation:
        if not asks(expectation):
            return expectation
        if not is_comparable(value):
            help = "check something plain about it, such as `list(...)` or `str(...)` of it"
            raise _Unanswered(
                f"gives {clip(self.notation.value(value))}, which I cannot compare", help
            )
        if not isinstance(expectation, AsReference):
            worked_out = map(Constant, children(value))
            return with_answer(
                expectation, lambda e: e if isinstance(e, Constant) else next(worked_out)
            )
        try:
            value = conform(value, declared, self.spec.interface, answer=True)
        except Misfit as misfit:
            reason = f"gives {clip(self.notation.value(value))}, and {misfit}"
            raise _Unanswered(reason, "mend the reference, or the declared type") from None
        if self._wants_exact_fractions(declared):
            value = rewrite(value, written_as_fraction)
        return Equals(value, expectation.within, expectation.relative, expectation.unordered)

    def _wants_exact_fractions(self, declared: Type) -> bool:
        """A float stands for a ratio only in a language that has none of its own to give."""
        if self.objective.languages != (SPEC_LANGUAGE,) or self.objective.check:
            return False
        uses_fractions = b"Fraction" in self.program.files[self.program.file]
        return uses_fractions and "float" not in mentioned(declared, self.spec.interface)

    def _error(self, event: said.Event, declared: tuple[str, ...]) -> Raises:
        help = "mend the reference, or rule such input out with a `requires(...)` in the interface"
        if isinstance(event, said.Raised) and not event.cause:
            for kind in declared:
                if kind in event.ancestors or not event.ancestors:
                    return Raises(kind if event.ancestors or len(declared) == 1 else "")
                if kind in bare_names(event):
                    return RaisesOwn(kind)
            error_class = bare_names(event)[0] if event.ancestors else ""
            help += f"; if it should raise, declare `raises({error_class})`"
        elif isinstance(event, said.Missing) and event.is_inexact:
            help = "mend the reference, or `signatures`"
        elif isinstance(event, said.Missing):
            help = "mend the name here or in the reference"
        raise _Unanswered(self.account(event), help)


def _with_output(expectation: Expectation, printed: str) -> Expectation:
    if isinstance(expectation, Prints) and expectation.text is None:
        return replace(expectation, text=printed)
    return expectation


class _Unanswered(Exception):
    """What the reference did instead of answering, and the way out."""

    def __init__(self, did: str, help: str) -> None:
        self.did = did
        self.help = help


class Oracles:
    """The reference's files, each built once."""

    def __init__(self, spec: Spec, runner: Runner) -> None:
        self.spec = spec
        self.runner = runner
        self._plain: dict[str, Program] = {}
        self._blank: dict[str, Program] = {}
        self._instrumented: dict[str, Program] = {}
        self._probed: dict[str, Probed] = {}

    def of(self, objective: Objective) -> Oracle | None:
        spec = self.spec
        name = oracle_language(spec, objective)
        if name is None:
            return None
        language = languages.get(name)
        file = objective.file + language.suffix
        if file not in self._plain:
            files = reference_files(spec, name, file)
            self._plain[file] = Program(language, files, file, spec.interface)
        return Oracle(spec, objective, self._plain[file], self.runner)

    def blank(self, objective: Objective) -> Oracle:
        """A file that defines nothing, on which the instructor's own code can run."""
        spec, language = self.spec, languages.get(objective.languages[0])
        file = objective.file + language.suffix
        if file not in self._blank:
            files = spec.provided | {file: language.starter(Interface()).encode()}
            self._blank[file] = Program(language, files, file, spec.interface)
        return Oracle(spec, objective, self._blank[file], self.runner)

    def probed(self, objective: Objective) -> "tuple[Oracle, Probed | None]":
        """The reference as it reports on itself, or plain where its language cannot."""
        spec, plain = self.spec, self.of(objective)
        assert plain
        language, file = plain.program.language, plain.program.file
        if not (instrumentation := language.instrumentation()):
            return plain, None
        if language.name not in self._probed:
            sources = {
                name: source
                for name, source in spec.references[language.name].items()
                if name.endswith(language.suffix) and name not in spec.provided
            }
            self._probed[language.name] = instrumentation.probed(sources)
        probed = self._probed[language.name]
        if file not in self._instrumented:
            files = plain.program.files | probed.files
            self._instrumented[file] = Program(language, files, file, spec.interface)
        return Oracle(spec, objective, self._instrumented[file], self.runner), probed


def needs_reference(spec: Spec, place: Place, why: str) -> SpecError:
    help = f"give the answer with `==`, or put a solution in ../reference/{spec.name}/"
    return spec_error(place, f"{why}, and there is no reference", help)


def refuse_one_languages_values(objective: Objective, case: Case, place: Place) -> None:
    """No student of another language could give a date, say. A number or a record they can."""
    if len(objective.languages) == 1:
        return
    answers = (rule.value for rule in case.expectations if isinstance(rule, Equals))
    for part in (part for answer in answers for part in parts_of(answer)):
        special = as_special(part)
        if special and special.kind not in ("decimal", "enum"):
            message = f"this answer holds a value that only one language has ({special.kind})"
            help = "set the objective in that language alone, or check something plain about it"
            raise spec_error(place, message, help)

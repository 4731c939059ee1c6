"""What is said of an objective's cases: failures to paste, a hint, warnings and flags."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from grader.checks.cases import ObjectiveCases
from grader.checks.results import CaseResults, FailedCase
from grader.feedback.doubts import (
    classes_made_otherwise,
    library_classes,
    objects_for_plain_data,
    own_errors,
    unknown_classes,
)
from grader.feedback.hints import hint_for, with_hint
from grader.feedback.messages import Describer
from grader.feedback.remarks import Feedback
from grader.feedback.runs import tell_of_run
from grader.feedback.shrinking import Shrinker
from grader.feedback.traces import Tracer
from grader.model.cases import needs_own_folder
from grader.model.observations import Missing
from grader.model.results import Failure, Flag
from grader.model.spec import SPEC_LANGUAGE
from grader.run.program import Program
from grader.run.runner import Runner

_UNSTEADY = "When I tried it again it worked, so your program is not the same every time."


class CaseFeedback:
    def __init__(
        self,
        cases: ObjectiveCases,
        program: Program,
        runner: Runner,
        describer: Describer,
        feedback: Feedback,
        tracer: Tracer,
    ) -> None:
        self.cases = cases
        self.objective = cases.objective
        self.program = program
        self.runner = runner
        self.describer = describer
        self.feedback = feedback
        self.tracer = tracer

    def tell(self, results: CaseResults) -> None:
        shown = self._smallest(results.failed)
        failures = [self._describe(failed) for failed in shown]
        if results.not_loaded:
            failures.append(self.describer.unloadable(results.not_loaded))
        if results.hidden:
            self.feedback.hidden_failures[self.objective.id] += failures
        else:
            if shown:
                with self.feedback.optional("a hint"):
                    if hint := hint_for(shown[0], self.cases, self.program, self.runner):
                        failures[0] = with_hint(failures[0], hint)
                with self.feedback.optional("a trace"):
                    failures[0] = self._with_trace(failures[0], shown[0])
            self.feedback.failures[self.objective.id] += failures
        events = [failed.observation.event for failed in results.failed]
        tell_of_run(results, events, self.objective, self.describer, self.feedback)
        self._flag(results, is_steady=all(failed.is_steady for failed in shown))

    def _smallest(self, failed_cases: Sequence[FailedCase]) -> list[FailedCase]:
        shrinker = Shrinker(self.cases, self.program, self.runner)
        smallest = []
        for failed in _distinct(failed_cases):
            with self.feedback.optional("shortening a failure"):
                failed = shrinker.smallest(failed)
            smallest.append(failed)
        return _distinct(smallest)

    def _describe(self, failed: FailedCase) -> Failure:
        earlier = [case.steps for case in failed.earlier]
        failure = self.describer.failure(
            failed.case, failed.step, failed.observation, self.cases.judge, earlier
        )
        if not failed.is_steady:
            failure = replace(failure, message=f"{failure.message} {_UNSTEADY}")
        return replace(failure, explored=self.cases.section.items[failed.item].kind == "explore")

    def _with_trace(self, failure: Failure, failed: FailedCase) -> Failure:
        program, limits = self.program, self.objective.limits
        cases = (*failed.earlier, failed.case.up_to(failed.step))
        if failed.earlier and any(needs_own_folder(case.steps) for case in cases):
            cases = cases[-1:]  # It ran in a worker of its own.
        adapted = [program.language.adapt(case.steps, program.interface) for case in cases]
        return self.tracer.with_trace(
            failure, program, adapted, failed.observation, limits, self.describer.notation
        )

    def _flag(self, results: CaseResults, *, is_steady: bool) -> None:
        name, flags = f"`{self.objective.id}`", self.feedback.flags
        if not is_steady:
            flags.append(Flag("unsteady", f"{name} failed once, and not when tried again"))
        if results.was_near_pace:
            message = f"{name} was near its `times_reference`, and another machine may differ"
            flags.append(Flag("near_limit", message))
        if self.program.language.name == SPEC_LANGUAGE and not self.objective.check:
            self._flag_unknown_classes(results)
        if results.check_bug:
            judge = "the `check`" if self.objective.check else "a `matches`"
            lead = f"I took an answer to be wrong, since {judge} of {name} raised "
            self.feedback.flag_bug("check", results.check_bug, lead)

    def _flag_unknown_classes(self, results: CaseResults) -> None:
        with self.feedback.optional("a second look at objects"):
            unknown = unknown_classes(results.failed)
            for name in sorted(unknown):
                self._may_be_right(
                    f"its {name} has other fields than the example's arguments. "
                    "A `reference` or an `interface` would say which count"
                )
            if SPEC_LANGUAGE in self.cases.spec.references:
                return
            declared = self.cases.spec.interface.records.keys()
            made_otherwise = classes_made_otherwise(results.failed, self.program.files, declared)
            for name in sorted(made_otherwise - unknown):
                self._may_be_right(
                    f"its {name} extends a built-in, or may change its arguments. "
                    "A `reference` would say what the example's arguments make"
                )
            for name in sorted(objects_for_plain_data(results.failed)):
                self._may_be_right(
                    f"I compared its {name} as plain data. "
                    "A `reference`, or `bool(...) is True`, would have its own methods asked"
                )
            for name in sorted(library_classes(results.failed) - declared):
                self._may_be_right(
                    f"I took the answer's {name} for a class of the student's. "
                    "If it is Python's, import it under `constants`"
                )
            for name in sorted(own_errors(results.failed)):
                self._may_be_right(
                    f"it raised its own {name}, not Python's. "
                    "If students are to define that class, define it in a `reference` or `starter`"
                )

    def _may_be_right(self, reason: str) -> None:
        self.feedback.flags.append(Flag("review", f"`{self.objective.id}` may be right: {reason}"))


def _distinct(failed_cases: Iterable[FailedCase]) -> list[FailedCase]:
    """A missing name is said once, and so is a call that fails in two cases."""
    first: dict[bytes, FailedCase] = {}
    for failed in failed_cases:
        event = failed.observation.event
        sameness = event if isinstance(event, Missing) else failed.case.up_to(failed.step).steps
        first.setdefault(msgspec.json.encode(sameness), failed)
    return list(first.values())

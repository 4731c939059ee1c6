"""`student_tests`: a student's own tests, tried on the reference and then on each fault.

Of the reference and the faults, a student reads only which of their own lines failed, and each
fault's description. No value, error or output that a test met is ever put in a report.
"""

from collections import Counter
from collections.abc import Sequence

import msgspec

from grader.checks.review.programs import Answers, Gate
from grader.checks.review.source import Remarks, Source
from grader.languages.analysis import Check, Claim, Run, StandIns, State
from grader.model.errors import GraderFault
from grader.model.spec import Objective, Spec
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.spec.rules import called_by

_WRONG = (
    "This test fails even on a correct {names}, so it expects something that the task does not "
    "ask for. Read the task again, and work this case out by hand."
)
_LEFT_OUT = {
    "broken": "it stopped with an error of its own",
    "unanswered": "my own solution gave no answer to it",
    "unread": "I could not follow it",
}
_IDLE = (
    "This test only compares the function's answer with itself, so it can catch nothing. "
    "Write the answer that you expect."
)
_SHOWN_NOTES = 5
_MAX_TOLD = 200


class Trials:
    """One objective's reference and faults, ready for any number of students."""

    def __init__(
        self,
        spec: Spec,
        objective: Objective,
        subjects: Sequence[str],
        stand_ins: StandIns,
        reference: Program,
        faults: dict[Program, str],
    ) -> None:
        self.interface = spec.interface
        self.names = [*called_by(spec.objectives), *spec.interface.records]
        self.limits = objective.limits
        self.subjects = subjects
        self.stand_ins = stand_ins
        self.reference = reference
        self.faults = faults

    def check(self, source: Source, run: Run, runner: Runner, remarks: Remarks) -> None:
        """Raises Unreadable, and Unloadable for the student's own file."""
        suite = source.reading.suite(self.stand_ins, self.interface, run)
        gate = Gate(self.interface, self.reference, self.names, source.language)

        def results(answers: Answers) -> list[tuple[Check, State]]:
            checks = [c for c in suite(answers.ask) if not c.about or self._about(c)]
            answers.ask([case for c in checks if isinstance(c.result, Claim) for case in c.cases])
            return [(check, answers.state(check)) for check in checks]

        def catches(fault: Program) -> bool:
            answers = Answers(fault, gate, runner, self.limits)
            answers.ask(held, patience=1)
            if answers.accidents:
                return True
            # Tests cannot tell apart two programs that give them the same answers.
            asked = list(right.asked.values())
            if _plain(answers.ask(asked)) == _plain(right.ask(asked)):
                return False
            return bool(_failing(results(answers)) - _failing(on_reference))

        right = Answers(self.reference, gate, runner, self.limits)
        try:
            on_reference = results(right)
            mine = [(check, state) for check, state in on_reference if check.about]
            held = [case for check, state in mine if state == "held" for case in check.cases]
            slipped = [fault for fault in self.faults if not catches(fault)]
        except Unloadable as failure:
            raise GraderFault("the reference, or one of its faults, does not load") from failure
        self._tell(source, mine, slipped, gate, remarks)

    def _about(self, check: Check) -> list[str]:
        return [name for name in self.subjects if name in check.about]

    def _tell(
        self,
        source: Source,
        mine: list[tuple[Check, State]],
        slipped: list[Program],
        gate: Gate,
        remarks: Remarks,
    ) -> None:
        notes = {}
        distinct = {(check.spot, state): (check, state) for check, state in mine}
        ranked = sorted(distinct.values(), key=lambda found: found[1] != "failed")
        for check, state in ranked[:_MAX_TOLD]:
            if state == "failed":
                names = " and ".join(map(source.spelt, self._about(check)))
                remarks.failures.append(source.failure(_WRONG.format(names=names), check.spot))
            elif state != "held":
                refusals = filter(None, (gate.admit(case)[1] for case in check.cases))
                reason = (state == "unanswered" and next(refusals, "")) or _LEFT_OUT[state]
                notes[check.spot] = f"I left this test out: {reason}."
                if state == "unread" and slipped:
                    message = "I could not follow this test. It may catch what the others miss."
                    remarks.flags.append(source.flag(message, check.spot))
            elif slipped and _repeats_itself(check):
                notes[check.spot] = _IDLE
        remarks.advice += [source.note(notes[spot], spot) for spot in sorted(notes)[:_SHOWN_NOTES]]
        untested = [n for n in self.subjects if not any(n in check.about for check, _ in mine)]
        for name in untested:
            message = f"I found no test that checks an answer of {source.spelt(name)}."
            message += source.near(name)
            remarks.failures.append(source.failure(message))
        for description, count in Counter(self.faults[fault] for fault in slipped).items():
            which = "a wrong solution" if count == 1 else f"{count} wrong solutions"
            message = (
                f"Your tests let {which} through. {description} Add a test that would show it."
            )
            remarks.failures.append(source.failure(message))


def _plain(transcripts: object) -> bytes:
    """Python's own `==` would take True for 1."""
    return msgspec.json.encode(transcripts)


def _failing(results: list[tuple[Check, State]]) -> Counter[object]:
    return Counter(check.spot for check, state in results if state in ("failed", "broken"))


def _repeats_itself(check: Check) -> bool:
    claim = check.result
    if isinstance(claim, Claim):
        steps = check.cases[0]
        if claim.against is None or abs(claim.against - claim.index) > 1:
            return False
        return steps[claim.against].expression == steps[claim.index].expression
    return len(check.cases) > 1 and len(set(map(_plain, check.cases))) == 1

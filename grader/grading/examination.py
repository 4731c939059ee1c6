"""One solution's way through the objectives of its language.

All that the student may see is settled first. Only then do hidden cases run, in a process of
their own, so nothing that a program learns from them can reach its report.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader import languages
from grader.grading import mentoring
from grader.grading.marks import Findings
from grader.grading.trial import Miss, Tally, Trial
from grader.judge.failures import Describer
from grader.model.errors import GraderFault
from grader.model.observations import OutOfMemory, TimedOut
from grader.model.results import Failure, Flag, Note
from grader.model.spec import Objective, Spec
from grader.model.submissions import Solution
from grader.run.session import Session, Unloadable, budget_for
from grader.run.workshop import Workshop

if TYPE_CHECKING:
    from grader.review.reviewer import Reviewer

_WITHHELD = "I cannot check this one here. Staff will check it when you hand in."


class Examination:
    def __init__(
        self, spec: Spec, solution: Solution, workshop: Workshop, wanted: Collection[str]
    ) -> None:
        self.spec = spec
        self.solution = solution
        self.workshop = workshop
        self.wanted = wanted
        self.language = languages.get(solution.language)
        self.findings: dict[str, Findings] = {}
        self.warnings: dict[Note, None] = {}
        self.advice: dict[Note, None] = {}
        self.flags: dict[Flag, None] = {}
        self._sessions: dict[str, Session] = {}

    def run(self, trials: list[Trial], reviewer: "Reviewer | None" = None) -> None:
        try:
            for trial in trials:
                found = Findings(trial.objective, len(trial.section.items))
                found.verdict = self._without_running(trial.objective)
                self.findings[trial.objective.id] = found
                if not found.verdict and trial.section.items:
                    self._visible(trial, found)
            if reviewer:
                self._review(reviewer)
            self.close()
            for session in self._sessions.values():
                notes = mentoring.advice(self.solution.files, session, self.workshop)
                self.advice |= dict.fromkeys(notes)
            for trial in trials:
                found = self.findings[trial.objective.id]
                if self._is_open(found) and trial.has(hidden=True) and not found.visible.ended:
                    self._hidden(trial, found)
        finally:
            self.close()

    def file(self, objective: Objective) -> str:
        return objective.file + self.language.suffix

    def _without_running(self, objective: Objective) -> Failure | None:
        file = self.file(objective)
        if objective.withheld:
            return Failure("not_checked", _WITHHELD)
        if objective.manual:
            return None
        if file in self.solution.absent:
            return Failure("missing", self.solution.absent[file])
        if file in self.solution.untouched:
            return Failure("not_started", f"{file} is still as it was given to you.")
        return None

    def _is_open(self, found: Findings) -> bool:
        """Whether running its cases could change an objective's mark."""
        gates = [self.findings[id] for id in found.objective.needs if id in self.findings]
        return not found.verdict and not any(gate.has_failed for gate in gates)

    def _visible(self, trial: Trial, found: Findings) -> None:
        objective = trial.objective
        with self._guarded(found):
            session = self.session(objective)
            if self._is_open(found) and trial.has(hidden=False):
                found.visible = trial.run(session, hidden=False)
            else:
                # A file that does not load is told of, whatever else is withheld.
                session.load(budget_for(objective.limits), only_compile=True)
            found.failures += [self._describe(trial, miss) for miss in found.visible.misses]
            for miss in found.visible.misses[:1]:
                hint = mentoring.hint(miss, trial, session, self.describer(objective))
                found.failures[0] = replace(found.failures[0], hint=hint)
            self._flag(objective, found.visible)
            self._take_warnings(objective, session)

    def _review(self, reviewer: "Reviewer") -> None:
        review = reviewer.begin(self.solution)
        for found in self.findings.values():
            objective = found.objective
            if not objective.review or not self._is_open(found):
                continue
            with self._guarded(found):
                # Loading may be the dearest thing that a language does, so it is not done twice.
                known = self._sessions.get(self.file(objective))
                unloadable = None
                try:
                    if not (known and known.has_loaded):
                        self.session(objective).load(
                            budget_for(objective.limits), only_compile=True
                        )
                except Unloadable as failure:
                    unloadable = failure
                self.close()
                remarks = review(objective, unloadable)
                found.failures += remarks.failures
                self.advice |= dict.fromkeys(remarks.advice)
                self.flags |= dict.fromkeys(remarks.flags)

    def _hidden(self, trial: Trial, found: Findings) -> None:
        objective = trial.objective
        with self._guarded(found):
            try:
                found.hidden = trial.run(self.session(objective), hidden=True)
            except Unloadable as failure:
                # How a load fails now could tell of the hidden cases that came before.
                found.hidden = Tally(found.weight - found.visible.checked)
                found.hidden_failures.append(self.describer(objective).unloadable(failure.event))
            found.hidden_failures += [self._describe(trial, miss) for miss in found.hidden.misses]
            self._flag(objective, found.hidden)

    @contextmanager
    def _guarded(self, found: Findings) -> Iterator[None]:
        try:
            yield
        except Unloadable as failure:
            verdict = self.describer(found.objective).unloadable(failure.event)
            found.verdict = mentoring.explained(verdict, failure.event, self.language)
        except GraderFault as fault:
            found.verdict = Failure("grader_fault", f"I could not run your program: {fault}")
            self.flags[Flag("grader_fault", str(fault))] = None

    def session(self, objective: Objective) -> Session:
        file = self.file(objective)
        self.close(but=file)
        if file not in self._sessions:
            self._sessions[file] = self.workshop.session(
                self.language.name, self.solution.files, file, self.spec.interface
            )
        return self._sessions[file]

    def close(self, but: str = "") -> None:
        for file, session in self._sessions.items():
            if file != but:
                session.close()

    def describer(self, objective: Objective) -> Describer:
        file, files = self.file(objective), self.solution.files
        notation = self.language.notation(self.spec.interface, file, files.get(file, b""))
        return Describer(notation, files, file, self.wanted, objective.limits)

    def _describe(self, trial: Trial, miss: Miss) -> Failure:
        earlier = [case.steps for case in miss.earlier]
        describer = self.describer(trial.objective)
        failure = describer.failure(miss.case, miss.index, miss.observation, trial.judge, earlier)
        failure = mentoring.explained(failure, miss.observation.event, self.language)
        again = " When I tried it again it worked, so your program is not the same every time."
        message = failure.message + again * (not miss.steady)
        return replace(failure, message=message, explored=miss.explored)

    def _take_warnings(self, objective: Objective, session: Session) -> None:
        if session.warnings:
            warn = self.describer(objective).warning
            # A name that is unset only because we gave no input is no mistake of the student's.
            causes = [getattr(event, "cause", "") for event in session.warnings]
            asked = causes.index("input") if "input" in causes else len(causes)
            events = [
                event
                for n, event in enumerate(session.warnings)
                if n <= asked or causes[n] not in ("input", "undefined")
            ]
            notes = (mentoring.explained(warn(e), e, self.language) for e in events)
            seen = {note.source for note in self.warnings}
            self.warnings |= {note: None for note in notes if note.source not in seen}

    def _flag(self, objective: Objective, tally: Tally) -> None:
        events = [miss.observation.event for miss in tally.misses]
        has_earned = tally.passed and (tally.passed == tally.checked or objective.partial)
        went_over = any(isinstance(event, TimedOut | OutOfMemory) for event in events)
        if tally.close_to and has_earned and not went_over:
            limits = " and ".join(sorted(tally.close_to))
            message = f"`{objective.id}` came close to its {limits} limit"
            self.flags[Flag("near_limit", message)] = None
        if not all(miss.steady for miss in tally.misses):
            message = f"`{objective.id}` failed once, and not when tried again"
            self.flags[Flag("unsteady", message)] = None

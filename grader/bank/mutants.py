"""Wrong programs, made by small changes to the reference, and trying them against a bank."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing

from msgspec.structs import replace

from grader import languages
from grader.bank.oracle import judge_for, reference_files
from grader.languages.insight import Mutant, insight_of
from grader.model.bank import Section
from grader.model.cases import Case
from grader.model.observations import Missing
from grader.model.spec import Fault, Objective, Spec
from grader.run.session import Batch, Session, Unloadable, batch, budget_for
from grader.run.workshop import Workshop

_FIRST_CHUNK = 12


def told_apart(spec: Spec, sections: Mapping[str, Section], workshop: Workshop) -> list[Fault]:
    """The mutants of the reference that some case of `sections` tells from it, for
    `student_tests` to use where a spec has no named fault.

    Each is a `Fault` that replaces one file, named `file:line`, whose description shows the
    change. Its loops are leashed: one that would never end raises within milliseconds. So its
    source is for running, and its line numbers may not be the reference's.

    To learn which mutants are wrong in certain functions, pass only the sections that call
    those. Close any open session first. The list is empty where the oracle's language has no
    mutants, and the same for the same spec everywhere.
    """
    proving = Proving(spec, sections, workshop)
    return [fault for fault, _ in proving.mutants() if next(proving.misses(fault), None)]


class Proving:
    """Runs faults on the cases of a bank alone: no gate, rule or mark comes into it."""

    def __init__(self, spec: Spec, sections: Mapping[str, Section], workshop: Workshop) -> None:
        self.spec, self.sections, self.workshop = spec, sections, workshop
        self._chunks: dict[tuple[str, str], list[tuple[Sequence[Case], Batch]]] = {}

    def objectives(self, language: str, file: str) -> list[Objective]:
        suffix = languages.get(language).suffix
        ours = (each for each in self.spec.objectives_in(language) if each.file + suffix == file)
        return [each for each in ours if self.sections.get(each.id, Section(())).items]

    def mutants(self) -> Iterator[tuple[Fault, Mutant]]:
        for name, files in list(self.spec.references.items())[:1]:
            language = languages.get(name)
            insight = insight_of(language)
            for file in (stem + language.suffix for stem in self.spec.stems(name)):
                if not insight or not self.objectives(name, file):
                    continue
                plain = Fault("", name, file, insight.leashed(files[file]), "")
                # A reference whose own loops are that long would make every mutant look wrong.
                leashes = plain.source == files[file] or not list(self.misses(plain))
                for mutant in insight.mutants(files[file]):
                    source = insight.leashed(mutant.source) if leashes else mutant.source
                    change = f"`{mutant.after}` in place of `{mutant.before}`"
                    fault = replace(plain, name=f"{file}:{mutant.line}", source=source)
                    yield replace(fault, description=change), mutant

    def session(self, fault: Fault) -> Session:
        files = reference_files(self.spec, fault.language, fault.file) | {fault.file: fault.source}
        return self.workshop.session(fault.language, files, fault.file, self.spec.interface)

    def misses(self, fault: Fault) -> Iterator[tuple[Objective, Case]]:
        """Each objective that gets a wrong result from a fault, with the first case that does, up
        to its failing step. A name that is missing is no result, nor is a file that does not load.
        """
        with closing(self.session(fault)) as session:
            for objective in self.objectives(fault.language, fault.file):
                key = objective.id, fault.language
                if key not in self._chunks:
                    self._chunks[key] = list(self._chunked(self.sections[objective.id], session))
                if case := self._first_miss(session, objective, self._chunks[key]):
                    yield objective, case

    def _first_miss(
        self,
        session: Session,
        objective: Objective,
        chunks: Iterable[tuple[Sequence[Case], Batch]],
    ) -> Case | None:
        judge = judge_for(self.spec, objective, session.language.name)
        session.forget()
        for cases, request in chunks:
            if self.sections[objective.id].fresh:
                session.forget()
            budget = budget_for(objective.limits, sum(map(len, request.cases)))
            try:
                transcripts = list(session.run(request, budget))
            except Unloadable:
                return None
            for case, transcript in zip(cases, transcripts, strict=False):
                index = judge.first_miss(case, transcript)
                if index is not None and not isinstance(transcript[index].event, Missing):
                    return Case(case.steps[: index + 1], case.expectations[: index + 1])
        return None

    def _chunked(
        self, section: Section, session: Session
    ) -> Iterator[tuple[Sequence[Case], Batch]]:
        cases = [case for item in section.items for case in item.cases]
        size = 1 if section.fresh else _FIRST_CHUNK
        while cases:
            chunk, cases = cases[:size], cases[size:]
            yield chunk, batch((c.steps for c in chunk), session.language, session.interface)
            size *= 1 if section.fresh else 3

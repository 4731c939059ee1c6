"""Fixing the list of each objective's tests, so that no student's program can change it.

The suite is collected against the reference, and every chosen test is tried on it. A test that is
hidden from one objective is hidden from all, and is cut from the copy that visible tests run from.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from msgspec.structs import replace

from grader import languages
from grader.bank.hidden_copies import copies_of_hidden
from grader.bank.oracle import reference_files
from grader.languages.suites import Unsuitable
from grader.model.bank import Bank
from grader.model.errors import Place, Problem, spec_error
from grader.model.observations import Event, Observation, Tested, frames_of
from grader.model.spec import Objective, Spec
from grader.model.suites import FixedTests, Selection, Suite, SuiteTest
from grader.run.accidents import account, own_words
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.run.suites import batch_of_tests, budget_of_tests, has_passed, list_tests, run_tests
from grader.spec.fields import Problems, choose_from

_Key: TypeAlias = tuple[str, str, frozenset[tuple[str, bytes]]]
_NAMED_CHOICES = 12
_TO_COUNT = "remove the skip to have it count"


def _key(suite: Suite) -> _Key:
    """Two folders may hold the same file of tests, each with its own data in a helper."""
    return suite.language, suite.file, frozenset(suite.files.items())


class SuiteFixer:
    """After `fix`, `suites` are those that the fixed tests point to, and `left_out` tells of each
    test that the reference skips."""

    def __init__(self, spec: Spec, runner: Runner, problems: Problems) -> None:
        self.spec = spec
        self.runner = runner
        self.problems = problems
        self.suites: list[Suite] = []
        self.left_out: list[Problem] = []
        self._programs: dict[str, Program] = {}
        self._listed: dict[_Key, tuple[SuiteTest, ...]] = {}
        self._hidden: dict[_Key, set[str]] = {}
        self._visible: dict[_Key, Suite] = {}

    def fix(self) -> dict[str, tuple[FixedTests, ...]]:
        """By objective id."""
        objectives = [objective for objective in self.spec.objectives if objective.selections]
        problems_before = len(self.problems)
        for objective in objectives:
            for selection in objective.selections:
                with self.problems.caught():
                    self._collect(objective, selection)
        fixed = {}
        if len(self.problems) == problems_before:
            for objective in objectives:
                with self.problems.caught():
                    fixed[objective.id] = tuple(self._fixed(objective))
            self._refuse_copies(objectives, fixed)
        return fixed

    def _refuse_copies(
        self, objectives: list[Objective], fixed: dict[str, tuple[FixedTests, ...]]
    ) -> None:
        places = {each.suite for tests in fixed.values() for each in tests if not each.hidden}
        visible = [self.suites[place] for place in sorted(places)]
        selections = {_key(each.suite): each for o in objectives for each in o.selections}
        hidden = [
            (selection, self._hidden_tests(key))
            for key, selection in selections.items()
            if self._hidden[key]
        ]
        for problem in copies_of_hidden(self.spec, hidden, visible):
            self.problems.append(problem)

    def _collect(self, objective: Objective, selection: Selection) -> None:
        key = _key(selection.suite)
        if key not in self._listed:
            self._listed[key] = self._list(objective, selection, selection.suite)
            self._hidden[key] = {test.name for test in self._listed[key] if test.hidden}
        names = [test.name for test in self._listed[key]]
        if not names:
            message = f"I found no test in {selection.suite.file}"
            raise spec_error(selection.place, message, "see what its own runner finds in it")
        if not any(map(selection.covers, names)):
            message = f"{selection.suite.file} has no test or group `{selection.name}`"
            raise spec_error(selection.place, message, _choices(selection.name, names))
        if selection.hidden:
            self._hidden[key].update(filter(selection.covers, names))

    def _fixed(self, objective: Objective) -> Iterator[FixedTests]:
        by_suite: dict[_Key, list[Selection]] = {}
        for selection in objective.selections:
            by_suite.setdefault(_key(selection.suite), []).append(selection)
        languages_with_tests = set()
        for key, selections in by_suite.items():
            first = selections[0]
            chosen = [t for t in self._listed[key] if any(s.covers(t.name) for s in selections)]
            for hidden in (False, True):
                tests = [test for test in chosen if (test.name in self._hidden[key]) == hidden]
                if not tests:
                    continue
                suite = first.suite if hidden else self._without_hidden(objective, first)
                if tests := self._held_by_reference(objective, first, suite, tests):
                    languages_with_tests.add(suite.language)
                    if suite not in self.suites:
                        self.suites.append(suite)
                    yield FixedTests(self.suites.index(suite), tuple(tests), hidden)
        for selection in objective.selections:
            if selection.suite.language not in languages_with_tests:
                message = "all of these tests are skipped, so they would check nothing"
                raise spec_error(selection.place, message, "remove the skips, or this key")

    def _without_hidden(self, objective: Objective, selection: Selection) -> Suite:
        key, suite = _key(selection.suite), selection.suite
        if not (sharers := self._hidden_sharers(suite)):
            return suite
        if key not in self._visible:
            hidden = self._hidden_tests(key)
            wanted = [test.name for test in self._listed[key] if test not in hidden]
            try:
                suites = self._program(objective, suite).suites
                visible = suites.without(suite, hidden)
                for other in sharers:
                    suites.refuse_shared_data(visible, other, self._hidden_tests(_key(other)))
                if [test.name for test in self._list(objective, selection, visible)] != wanted:
                    raise Unsuitable("its other tests would not stay as they are")
            except Unsuitable as unsuitable:
                message = f"I cannot cut the hidden tests out of {suite.file}: {unsuitable.reason}"
                help = unsuitable.help or "move them to a file of their own"
                raise spec_error(selection.place, message, help) from None
            self._visible[key] = visible
        return self._visible[key]

    def _hidden_tests(self, key: _Key) -> list[SuiteTest]:
        return [test for test in self._listed[key] if test.name in self._hidden[key]]

    def _hidden_sharers(self, suite: Suite) -> list[Suite]:
        """The suites with hidden tests that have a file in common with it. It may be one itself."""
        suites = {_key(s.suite): s.suite for o in self.spec.objectives for s in o.selections}
        hidden = (other for key, other in suites.items() if self._hidden[key])
        return [other for other in hidden if other.files.items() & suite.files.items()]

    def _list(
        self, objective: Objective, selection: Selection, suite: Suite
    ) -> tuple[SuiteTest, ...]:
        program = self._program(objective, suite)
        try:
            return list_tests(self.runner, program, objective.test_limits)
        except Unloadable as failure:
            message = f"{suite.file} does not load: it {_told(failure.event, objective)}"
            line = _line_in(failure.event, suite)
            help = "run it on the reference with its own runner, and mend it"
            raise spec_error(_place(selection, line), message, help) from None

    def _held_by_reference(
        self, objective: Objective, selection: Selection, suite: Suite, tests: list[SuiteTest]
    ) -> list[SuiteTest]:
        if suite.language not in self.spec.references:
            return self._without_skipped(objective, selection, suite, tests)
        limits, program = objective.test_limits, self._program(objective, suite)
        observations = run_tests(
            self.runner, program, batch_of_tests(tests), limits, budget_of_tests(limits)
        )
        held = []
        for test, observation in zip(tests, observations, strict=True):
            event, place = observation.event, _place(selection, test.line)
            if _is_skipped(event):
                message = f"the reference skips `{test.name}`, so I leave it out"
                self.left_out.append(Problem(place, message, _TO_COUNT))
                continue
            if not has_passed(observation):
                self.problems.append(_failed_by_reference(test, observation, objective, place))
            is_exempt = isinstance(event, Tested) and bool(event.suspicion)
            held.append(replace(test, is_exempt=is_exempt, is_set_aside=False))
        return held

    def _without_skipped(
        self, objective: Objective, selection: Selection, suite: Suite, tests: list[SuiteTest]
    ) -> list[SuiteTest]:
        """A test that is skipped whatever the program would cost every student its mark."""
        suites = self._program(objective, suite).suites
        when_run = self._skipped_when_run(objective, suite, tests)
        skipped = [
            test
            for test in tests
            if test.is_set_aside or test in when_run or suites.is_always_skipped(suite, test)
        ]
        for test in skipped:
            message = f"the suite skips `{test.name}`, so I leave it out"
            self.left_out.append(Problem(_place(selection, test.line), message, _TO_COUNT))
        return [test for test in tests if test not in skipped]

    def _skipped_when_run(
        self, objective: Objective, suite: Suite, tests: list[SuiteTest]
    ) -> list[SuiteTest]:
        """Those that are skipped with no use of the program, whichever names it has."""
        language, limits = languages.get(suite.language), objective.test_limits
        untouchable = self._program(objective, suite).suites.untouchable_program()
        if untouchable is None:
            return []
        file = objective.file + language.suffix
        for source in (b"", untouchable):
            files = _stand_in(self.spec, suite.language, file).files | {file: source}
            program = Program(language, files, file, self.spec.interface)
            program = program.with_suite(suite, self.spec.provided)
            batch, budget = batch_of_tests(tests), budget_of_tests(limits)
            try:
                ended = zip(
                    tests, run_tests(self.runner, program, batch, limits, budget), strict=True
                )
                tests = [test for test, observation in ended if _is_skipped(observation.event)]
            except Unloadable:
                return []
        return tests

    def _program(self, objective: Objective, suite: Suite) -> Program:
        file = objective.file + languages.get(suite.language).suffix
        if file not in self._programs:
            self._programs[file] = _stand_in(self.spec, suite.language, file)
        return self._programs[file].with_suite(suite, self.spec.provided)


def check_installed(spec: Spec, runner: Runner) -> None:
    """A package or crate that a suite lacks would fail a whole class, so it stops the run."""
    selections = (each for objective in spec.objectives for each in objective.selections)
    for selection in {_key(each.suite): each for each in selections}.values():
        language = languages.get(selection.suite.language)
        suites, tools = language.suites(), runner.tools(language, selection.suite)
        assert suites
        beside, is_tried = _files_beside(spec, language.name), language.name in spec.references
        try:
            suites.check_imports(selection.suite, beside, is_tried=is_tried)
            suites.check_installed(selection.suite, spec.provided, spec.packages, tools)
        except Unsuitable as unsuitable:
            raise spec_error(selection.place, unsuitable.reason, unsuitable.help) from None


def packages_needed(spec: Spec, bank: Bank) -> list[str]:
    """The spec's own, and those that the bank's suites import."""
    packages = list(spec.packages)
    for suite in bank.tests.suites if bank.tests else ():
        suites = languages.get(suite.language).suites()
        assert suites
        packages += suites.packages(suite, _files_beside(spec, suite.language))
    return packages


def _files_beside(spec: Spec, language: str) -> list[str]:
    programs = [stem + languages.get(language).suffix for stem in spec.stems(language)]
    reference, starter = spec.references.get(language, {}), spec.starter.get(language, {})
    return [*programs, *spec.provided, *reference, *starter]


def _stand_in(spec: Spec, language: str, file: str) -> Program:
    """The reference. With none, a suite is collected against the starter, or an empty file."""
    if language in spec.references:
        files = reference_files(spec, language, file)
    else:
        files = {file: b""} | spec.provided | spec.starter.get(language, {})
    return Program(languages.get(language), files, file, spec.interface)


def _is_skipped(event: Event) -> bool:
    return isinstance(event, Tested) and event.verdict == "skipped"


def _place(selection: Selection, line: int) -> Place:
    origin = selection.origin
    return Place(origin.file, origin.line + line - 1) if origin.file and line else selection.place


def _line_in(event: Event, suite: Suite) -> int:
    lines = [frame.line for frame in frames_of(event) if frame.file == suite.file]
    return lines[-1] if lines else 0


def _told(event: Event, objective: Objective) -> str:
    ending, words = account(event, objective.test_limits.memory_mb), own_words(event)
    return f"{ending} ({words})" if words else ending


def _failed_by_reference(
    test: SuiteTest, observation: Observation, objective: Objective, place: Place
) -> Problem:
    event = observation.event
    if isinstance(event, Tested):
        reason = event.message.strip().partition("\n")[0]
        reason = f"it {_told(event.error, objective)}" if event.error else reason
    else:
        reason = f"it {_told(event, objective)}"
    message = f"the reference fails `{test.name}`" + (f": {reason}" if reason else "")
    help = "mend the test or the reference; files that a test reads go under `provided`"
    return Problem(place, message, help)


def _choices(name: str, names: Sequence[str]) -> str:
    groups = dict.fromkeys(each.partition("::")[0].partition("[")[0] for each in names)
    return choose_from(name, list(groups)[:_NAMED_CHOICES] if "::" not in name else names, "name")

"""The check of `examples`, `hidden` and `explore`: the bank's cases, run and judged."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from grader import languages
from grader.bank.oracle import judge_for
from grader.checks import pace
from grader.checks.base import Stage
from grader.checks.results import Bug, CaseResults, FailedCase
from grader.model.bank import Item, Section
from grader.model.cases import Case
from grader.model.observations import TimedOut
from grader.model.spec import Objective, Spec
from grader.run.accidents import was_killed
from grader.run.batch import Batch
from grader.run.expected import AsExpected, ExpectedReplies
from grader.run.meter import Budget
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.run.worker import Transcript

_FIRST_CHUNK = 40
_CHUNK_GROWTH = 4
_MOST_FOLLOWING = 16


class Position(NamedTuple):
    """The place of an item in its section, and of a case in that item."""

    item: int
    number: int


class ObjectiveCases:
    """One objective's section of the bank in one language, with its judge."""

    def __init__(self, spec: Spec, objective: Objective, section: Section, language: str) -> None:
        self.spec = spec
        self.objective = objective
        self.section = section
        self.interface = spec.interface
        self.language = languages.get(language)
        self.judge = judge_for(spec, objective, language)
        self._calls = sum(len(case.steps) for item in section.items for case in item.cases)
        self._batches: dict[tuple[Position, Position], Batch] = {}

    def items(self, *, hidden: bool) -> dict[int, Item]:
        numbered = enumerate(self.section.items)
        return {number: item for number, item in numbered if (item.kind == "hidden") == hidden}

    def at(self, position: Position) -> Case:
        return self.section.items[position.item].cases[position.number]

    def new_budget(self) -> Budget:
        return Budget.under(self.objective.limits, self._calls)

    def batch(self, chunk: Sequence[Position]) -> Batch:
        ends = chunk[0], chunk[-1]
        if ends not in self._batches:
            cases = list(map(self.at, chunk))
            batch = Batch.of((case.steps for case in cases), self.language, self.interface)
            expected = ExpectedReplies(map(self.judge.passing_replies, cases))
            self._batches[ends] = replace(batch, expected=expected)
        return self._batches[ends]


class CaseCheck:
    kept_failures = 10

    def __init__(self, cases: ObjectiveCases, runner: Runner, *, hidden: bool) -> None:
        self.cases = cases
        self.runner = runner
        self.hidden = hidden
        self.stage = Stage.HIDDEN if hidden else Stage.VISIBLE
        self.items = cases.items(hidden=hidden)
        self.chunks = list(self._chunks())
        self.last_positions = {Position(n, len(item.cases) - 1) for n, item in self.items.items()}

    def run(self, program: Program) -> CaseResults:
        if not self.items:
            # All its cases are hidden, but a file that does not compile is told of.
            self.runner.check_compiles(program, self.cases.objective.limits)
            return CaseResults()
        try:
            return _CaseRunner(self, program).run()
        except Unloadable as failure:
            if not self.hidden:
                raise
            # How a load fails now could tell of the hidden cases that came before.
            return CaseResults(checked=len(self.items), hidden=True, not_loaded=failure.event)

    def lead_into(self, later: "CaseCheck") -> None:
        """`later` runs next, on the same program under the same limits. It must be linked first."""
        if len(self.chunks) == len(later.chunks) == 1:
            one, other = self.cases.batch(self.chunks[0]), later.cases.batch(later.chunks[0])
            if one.holding and other.holding:
                one.holding.following = (other.request, *other.holding.following)[:_MOST_FOLLOWING]

    @cached_property
    def allowed_seconds(self) -> dict[Position, float]:
        """Under `times_reference`, measured once for all the programs that this check meets."""
        cases = self.cases
        if not cases.objective.is_timed:
            return {}
        batches = [cases.batch(chunk) for chunk in self.chunks]
        language = cases.language.name
        seconds = pace.allowed_seconds(cases.spec, cases.objective, language, batches, self.runner)
        return {chunk[0]: each for chunk, each in zip(self.chunks, seconds, strict=True)}

    def _chunks(self) -> Iterator[list[Position]]:
        """Written examples go in one request. Explored cases go in growing ones, since most
        wrong programs fail early, and nothing after an item's first failure is wanted."""
        each_alone = self.cases.section.fresh or self.cases.objective.is_timed
        written = [Position(n, 0) for n, item in self.items.items() if item.kind != "explore"]
        if each_alone or self.cases.objective.partial:
            yield from ([position] for position in written)
        elif written:
            yield written
        for number, item in self.items.items():
            if item.kind != "explore":
                continue
            pending = [Position(number, case) for case in range(len(item.cases))]
            size = 1 if each_alone else _FIRST_CHUNK
            while pending:
                yield pending[:size]
                del pending[:size]
                if not each_alone:
                    size *= _CHUNK_GROWTH


class _CaseRunner:
    """One program's way through the chunks of one check."""

    def __init__(self, check: CaseCheck, program: Program) -> None:
        self.check = check
        self.cases = check.cases
        self.objective = check.cases.objective
        self.program = program
        self.budget = check.cases.new_budget()
        self.allowed_seconds = check.allowed_seconds
        self.was_near_pace = False
        self.since_load: list[Position] = []
        self.finished_items: set[int] = set()
        self.failed_items: set[int] = set()
        self.failed: list[FailedCase] = []
        self.cut_short = False
        self.was_killed = False
        self.check_bug: Bug | None = None

    def run(self) -> CaseResults:
        self.cases.judge.start_afresh()
        for chunk in self.check.chunks:
            while chunk and chunk[0].item not in self.failed_items and not self.cut_short:
                chunk = chunk[self._run_until_accident(chunk) :]
        return CaseResults(
            checked=len(self.check.items),
            passed=len(self.finished_items - self.failed_items),
            cut_short=self.cut_short,
            hidden=self.check.hidden,
            failed=tuple(self.failed),
            load_warnings=self.program.warnings(self.objective.limits),
            close_to=tuple(sorted(self.budget.close_to)),
            was_killed=self.was_killed,
            was_near_pace=self.was_near_pace,
            check_bug=self.check_bug,
        )

    def _run_until_accident(self, chunk: list[Position]) -> int:
        """Give the number of cases that were run."""
        runner = self.check.runner
        if self.cases.section.fresh or not runner.is_running(self.program):
            self.since_load = []
        if self.objective.partial and chunk[0].number == 0:
            self.budget.restart()  # One item's slowness must not cost the next.
        if self.allowed_seconds:
            self._run_paced(chunk[0])
            return 1
        answers = runner.run_expecting(
            self.program,
            self.cases.batch(chunk),
            self.objective.limits,
            self.budget,
            fresh=not self.since_load,
        )
        done = 0
        for answer in answers:
            if isinstance(answer, AsExpected):
                self._count_as_run(chunk[done : done + answer.cases])
                done += answer.cases
            else:
                self._judge(chunk[done], answer)
                done += 1
        return done

    def _run_paced(self, position: Position) -> None:
        paced = pace.PacedCase(self.allowed_seconds[position], self.objective)
        batch, limits = self.cases.batch([position]), self.objective.limits
        [transcript] = self.check.runner.run(
            self.program, batch, limits, paced.budget, fresh=not self.since_load
        )
        self.was_near_pace = self.was_near_pace or paced.is_near_limit
        self.budget.close_to |= paced.budget.close_to - {"time"}
        self._judge(position, paced.judged(transcript))

    def _judge(self, position: Position, transcript: Transcript) -> None:
        case, has_failed = self.cases.at(position), position.item in self.failed_items
        if not has_failed and (missed := self.cases.judge.missed_step(case, transcript)):
            step, earlier = missed.step, tuple(map(self.cases.at, self.since_load))
            self._fail(FailedCase(case, step, transcript[step], *position, earlier))
            if missed.check_error and not self.check_bug:
                self.check_bug = Bug.of(missed.check_error)
        self._count_as_run([position])
        if isinstance(transcript[-1].event, TimedOut) and not self.objective.partial:
            self.cut_short = True

    def _count_as_run(self, positions: list[Position]) -> None:
        self.since_load += positions
        for position in self.check.last_positions.intersection(positions):
            self.finished_items.add(position.item)

    def _fail(self, failed: FailedCase) -> None:
        self.failed_items.add(failed.item)
        has_room = len(self.failed) < self.check.kept_failures
        if has_room or self.check.items[failed.item].kind == "explore":
            self.failed.append(failed)
        if was_killed(failed.observation.event):
            self.was_killed = True

"""Marks and their reasons. These types are the stored format of `results.json`."""

from fractions import Fraction
from functools import lru_cache
from typing import Literal, TypeAlias

from msgspec import Struct

from grader.model.exhibits import Exhibit
from grader.model.outcomes import Meaning, Outcome, meaning
from grader.model.rubric import Rubric
from grader.model.submissions import Student
from grader.model.traces import TraceSource, TraceStep

RESULTS_FORMAT = 1

Score: TypeAlias = int | float


@lru_cache(maxsize=1024)
def exact(score: Score) -> Fraction:
    """The fraction that a stored score stands for. Add scores up only as fractions."""
    return Fraction(score).limit_denominator(10**7)


def as_score(fraction: Fraction) -> Score:
    return int(fraction) if fraction.denominator == 1 else float(fraction)


class Excerpt(Struct, frozen=True, omit_defaults=True):
    """A line of the student's own code. In a notebook, `line` counts within `cell`.

    Of a test it is several lines, from `line` on, and the test stopped at `marked_line`.
    """

    file: str
    line: int
    text: str
    column: int = 0
    cell: int = 0
    marked_line: int = 0


class Failure(Struct, frozen=True):
    """All text is in the student's language and of bounded length.

    `call` can be pasted. `message` is a whole sentence or two. `expected` and `actual` are
    clipped around their first difference, and for `wrong_output` they are the raw text.
    `error` is the language's own wording, and `hint` appears only on evidence. `hint_id` names
    the mistake that the hint is about. Of a suite, `test` is the name, `test_source` its lines,
    and `call` the command that runs it alone. `trace` is the call step by step, and
    `trace_source` the lines that it ran. `dialogue` is what a terminal would have shown: by turns,
    what was printed and what was typed. `exhibits` draw values such as tables and images.
    """

    outcome: Outcome
    message: str
    call: str = ""
    expected: str | None = None
    actual: str | None = None
    stdin: str = ""
    printed: str = ""
    error: str = ""
    source: Excerpt | None = None
    hint: str = ""
    explored: bool = False
    hint_id: str = ""
    test: str = ""
    test_source: Excerpt | None = None
    trace: tuple[TraceStep, ...] = ()
    trace_source: tuple[TraceSource, ...] = ()
    dialogue: tuple[str, ...] = ()
    exhibits: tuple[Exhibit, ...] = ()

    @property
    def meaning(self) -> Meaning:
        return meaning(self.outcome)


NoteKind: TypeAlias = Literal["", "copied_purpose", "repeated_number", "repeated_code"]


class Note(Struct, frozen=True, omit_defaults=True):
    """Something to know that costs no mark. Advice that a marker could act on has a `kind`."""

    message: str
    source: Excerpt | None = None
    error: str = ""
    kind: NoteKind = ""


class AppliedItem(Struct, frozen=True):
    """An item of the rubric that a marker chose, or partial credit."""

    text: str
    points: Score


class ObjectiveResult(Struct, frozen=True, kw_only=True):
    """`passed` of `checked` written examples and `explore` items held, hidden ones aside.

    A `score` of None is blank: our fault, not checked, or waiting for a mark by hand.
    `has_hidden` says that staff check more, and `hidden_failed` is all that is said of how it went.
    """

    id: str
    title: str
    met: bool
    score: Score | None
    max_score: Score
    bonus: bool
    failures: tuple[Failure, ...]
    checked: int = 0
    passed: int = 0
    has_hidden: bool = False
    hidden_checked: int = 0
    hidden_failed: int = 0
    comment: str = ""
    items: tuple[AppliedItem, ...] = ()

    @property
    def not_checked(self) -> bool:
        return any(failure.meaning.mark == "left_out" for failure in self.failures)

    @property
    def is_owed(self) -> bool:
        """Whether the student has still to meet it. What waits for a mark by hand is not."""
        waits = self.score is None and not self.failures
        return not (self.met or self.bonus or self.not_checked or waits)


class View(Struct, frozen=True, kw_only=True):
    """One submission's result as its student may see it. It has no field for anything hidden.

    `warnings` are about loading, `notes` about the files, `advice` about style, and
    `adjustments` say how staff changed the mark. `comments` are the markers'.
    """

    id: str
    score: Score | None
    max_score: Score
    objectives: tuple[ObjectiveResult, ...]
    language: str
    name: str = ""
    warnings: tuple[Note, ...] = ()
    notes: tuple[Note, ...] = ()
    advice: tuple[Note, ...] = ()
    adjustments: tuple[str, ...] = ()
    comments: tuple[Note, ...] = ()

    @property
    def all_met(self) -> bool:
        return not any(objective.is_owed for objective in self.objectives)

    @property
    def faulted(self) -> bool:
        return any(f.meaning.mark == "blank" for o in self.objectives for f in o.failures)


FlagKind: TypeAlias = Literal[
    "grader_fault", "files", "near_limit", "unsteady", "review", "adjustment", "check", "feedback",
    "marking", "disagreement",
    "trick",
]  # fmt: skip


class Flag(Struct, frozen=True, omit_defaults=True):
    """A reason for a person to look. Where the bug is ours or the spec's, it has a `traceback`."""

    kind: FlagKind
    message: str
    traceback: str = ""


class Staff(Struct, frozen=True, omit_defaults=True):
    """What only staff see. `digest` identifies the files that were handed in.

    `behaviour` is the same for programs that fail the same cases in the same way, and
    `fault` names the named fault that this one behaves like. `absent` is true where nothing at all
    was handed in. `other_files` were handed in and not graded. `overridden` is true where staff
    put a mark of their own in place of ours, for this student in particular.
    """

    student: Student = Student()
    digest: str = ""
    hidden_failures: dict[str, tuple[Failure, ...]] = {}
    flags: tuple[Flag, ...] = ()
    sources: dict[str, str] = {}
    behaviour: str = ""
    fault: str = ""
    excused: bool = False
    absent: bool = False
    other_files: dict[str, str] = {}
    overridden: bool = False


class Result(View, frozen=True, kw_only=True):
    staff: Staff = Staff()

    @property
    def is_settled(self) -> bool:
        """Whether grading the same work again would surely say the same."""
        doubts = ("grader_fault", "unsteady", "feedback")
        return not self.faulted and not any(flag.kind in doubts for flag in self.staff.flags)

    @property
    def open_flags(self) -> tuple[Flag, ...]:
        """An excusal settles every flag, and an override those about the mark that it replaced."""
        if self.staff.excused:
            return ()
        if self.staff.overridden and self.score is not None:
            about_staffs_work = ("adjustment", "marking", "disagreement")
            return tuple(flag for flag in self.staff.flags if flag.kind in about_staffs_work)
        return self.staff.flags

    def view(self) -> View:
        return View(**{name: getattr(self, name) for name in View.__struct_fields__})


class ObjectiveText(Struct, frozen=True, kw_only=True):
    """An objective's prose. `task` and `hint` are Markdown by language."""

    id: str
    title: str
    points: Score
    bonus: bool = False
    task: dict[str, str] = {}
    hint: dict[str, str] = {}


class AssignmentText(Struct, frozen=True, kw_only=True):
    """All that pages need of a spec, so that they can be rendered again without it."""

    name: str
    title: str
    objectives: tuple[ObjectiveText, ...]
    dateline: str = ""
    briefing: str = ""
    debrief: str = ""
    task: dict[str, str] = {}
    hint: dict[str, str] = {}


class AdjustmentCells(Struct, frozen=True, omit_defaults=True):
    """A row of the adjustments, as it was written."""

    id: str
    kind: str
    objective: str = ""
    value: str = ""
    comment: str = ""


class MarkingBasis(Struct, frozen=True, omit_defaults=True):
    """All that is needed to apply staff's changes again, without the spec or a regrade.

    `automatic` has the results as they were graded, but only those that staff's changes altered.
    `edit_counts` says how many of each marker's edits were applied.
    """

    rubrics: dict[str, Rubric] = {}
    automatic: tuple[Result, ...] = ()
    adjustments: tuple[AdjustmentCells, ...] = ()
    doubts_if_absent: dict[str, str] = {}
    override_digests: dict[str, str] = {}
    edit_counts: dict[str, int] = {}


class Results(Struct, frozen=True, kw_only=True):
    """The staff's record of a class. `bank` is the bank's hash and `sandbox` the level used.

    `system` is where the download came from, and `unplaced` lists its files that are nobody's.
    """

    format: int
    archie: str
    mission: AssignmentText
    bank: str
    sandbox: str
    submissions: tuple[Result, ...]
    system: str = ""
    unplaced: tuple[str, ...] = ()
    basis: MarkingBasis | None = None


class Diagnosis(Struct, frozen=True, kw_only=True):
    """What `diagnose` gives: one student's view, in the shape of `Results`."""

    format: int
    archie: str
    mission: AssignmentText
    bank: str
    sandbox: str
    submissions: tuple[View]


def total(objectives: tuple[ObjectiveResult, ...]) -> tuple[Score | None, Score]:
    """The score and the maximum. What was not checked counts in neither, and a blank stays one."""
    counted = [objective for objective in objectives if not objective.not_checked]
    maximum = _sum(*[o.max_score for o in counted if not o.bonus])
    scores = [o.score for o in counted if o.score is not None]
    return _sum(*scores) if len(scores) == len(counted) else None, maximum


@lru_cache(maxsize=1024)
def _sum(*scores: Score) -> Score:
    """Fractions are slow to add, and a class has few different sums."""
    return as_score(sum(map(exact, scores), Fraction()))

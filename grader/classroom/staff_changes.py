"""The one place where an automatic result becomes the marks that are published.

It runs no program, so all that staff change takes effect without a regrade.
"""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from grader.classroom.adjustments import TOTAL, Adjustments, Recipient, Terms
from grader.classroom.desk_terms import desk_terms, disagreements, overruled
from grader.intake.people import public_id
from grader.marks.applying import flagged, marked, without_settled_flags
from grader.marks.ledger import Ledger
from grader.marks.rubrics import Rubrics, current_rubrics
from grader.model.results import Flag, Note, Result
from grader.model.rubric import Rubric
from grader.model.submissions import Student


class StaffChanges(Struct):
    """`students` are the rows of the class, and `doubts_if_absent` is the download's.

    `override_digests` has the digest of the hand-in for which each override was first written, and
    new ones are added to it. `earlier_digests` has the last run's digests, by the row's id.
    """

    adjustments: Adjustments
    students: Mapping[str, Student]
    doubts_if_absent: Mapping[str, str]
    override_digests: dict[str, str]
    earlier_digests: Mapping[str, str]
    ledger: Ledger
    specified_rubrics: Mapping[str, Rubric]
    rubrics: Rubrics = field(default_factory=lambda: Rubrics({}, {}))
    _member_ids: dict[Recipient, str] = {}

    def __post_init__(self) -> None:
        self.update_rubrics()
        taken = set(self.students)
        for recipient in self.adjustments.members():
            assert recipient.member is not None
            id = public_id(self.students[recipient.id].members[recipient.member])
            while not id or id in taken:
                id = f"{id} in {recipient.id}".strip()
            taken.add(id)
            self._member_ids[recipient] = id

    def update_rubrics(self) -> None:
        """After the ledger has gained a change to an item."""
        self.rubrics = current_rubrics(self.specified_rubrics, self.ledger)

    def warnings(self, earlier_edit_counts: Mapping[str, int]) -> list[str]:
        found = self.ledger.losses(earlier_edit_counts)
        if strays := sorted(id for id in self.ledger.students() if id not in self.students):
            found.append(f"marked at the desk, but not in the class: {', '.join(strays)}")
        return found

    def apply(self, automatic: Result) -> list[Result]:
        """One result, or more where members of a group are adjusted alone."""
        doubt = self.doubts_if_absent.get(automatic.id) if automatic.staff.absent else None
        result = _left_blank(automatic) if doubt else automatic
        is_marked = self.ledger.knows(result.id)
        if is_marked:
            result = marked(result, self.ledger, self.rubrics)
        published = []
        for recipient, row in self._rows(result):
            if is_marked:
                adjusted = self._with_terms_of_desk(row, recipient)
            else:
                adjusted = self.adjustments.apply(row, recipient, Terms())
            flags = self._outdated_overrides(recipient, result)
            if doubt and adjusted.score is None and not adjusted.staff.excused:
                way_out = "Mend the roster, or give a `mark` row."
                flags.append(Flag("files", f"Nothing was handed in, but {doubt}. {way_out}"))
            adjusted = flagged(adjusted, flags)
            if is_marked:
                adjusted = without_settled_flags(adjusted, result.id, self.ledger)
            published.append(adjusted)
        return published

    def _with_terms_of_desk(self, row: Result, recipient: Recipient) -> Result:
        desk = desk_terms(recipient.id, self.ledger)
        written = self.adjustments.with_overrides_of_class(row, recipient)
        flags = list(overruled(recipient.id, self.ledger, desk, written))
        if desk.excused is not None and TOTAL in self.adjustments.terms_of(recipient).overrides:
            desk.excused = None
            flags.append(Flag("adjustment", "A `mark` row for the total wins over the excusal."))
        disputes = list(disagreements(recipient.id, self.ledger))
        if disputes:
            desk = Terms(excused=desk.excused)
        adjusted = self.adjustments.apply(row, recipient, desk)
        if disputes and TOTAL not in written.overrides:
            adjusted = replace(adjusted, score=None)
        return flagged(adjusted, [*flags, *disputes])

    def _rows(self, result: Result) -> list[tuple[Recipient, Result]]:
        """A member with adjustments of their own gets a row and a page that no teammate sees."""
        group = result.staff.student
        rows, together = [], []
        for position, member in enumerate(group.members):
            recipient = Recipient(result.id, position)
            if recipient in self._member_ids:
                alone = replace(
                    member, submitted_at=group.submitted_at, late=group.late, member_of=result.id
                )
                rows.append((recipient, _as_row_of(result, self._member_ids[recipient], alone)))
            else:
                together.append(member)
        if not rows:
            return [(Recipient(result.id), result)]
        if together:
            name = ", ".join(member.name for member in together if member.name)
            rest = replace(group, name=name, members=tuple(together))
            rows.insert(0, (Recipient(result.id), _as_row_of(result, result.id, rest)))
        return rows

    def _outdated_overrides(self, recipient: Recipient, result: Result) -> list[Flag]:
        terms = self.adjustments.terms_of(recipient)
        digest = result.staff.digest
        flags = []
        for objective, override in terms.overrides.items():
            key = repr((result.id, objective, override.score, override.comment))
            # A new override was written while looking at the last run's reports.
            seen_by_staff = self.earlier_digests.get(result.id, digest)
            if self.override_digests.setdefault(key, seen_by_staff) != digest:
                what = objective or "the total"
                flags.append(
                    Flag("adjustment", f"The hand-in has changed since {what} was set by hand.")
                )
        return flags


def _left_blank(result: Result) -> Result:
    """Nobody gets a 0 for having handed in nothing, if a teammate may have done it for them."""
    objectives = tuple(replace(each, score=None, failures=()) for each in result.objectives)
    note = Note("I found no hand-in of yours. Staff will check whether your group made one.")
    return replace(result, score=None, objectives=objectives, notes=(*result.notes, note))


def _as_row_of(result: Result, id: str, student: Student) -> Result:
    return replace(result, id=id, name=student.name, staff=replace(result.staff, student=student))

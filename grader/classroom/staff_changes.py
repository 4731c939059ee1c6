"""The one place where an automatic result becomes the marks that are published.

It runs no program, so all that staff change takes effect without a regrade.
"""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.adjustments import Adjustments, Recipient
from grader.intake.people import public_id
from grader.model.results import Flag, Note, Result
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
    _member_ids: dict[Recipient, str] = {}

    def __post_init__(self) -> None:
        taken = set(self.students)
        for recipient in self.adjustments.members():
            assert recipient.member is not None
            id = public_id(self.students[recipient.id].members[recipient.member])
            while not id or id in taken:
                id = f"{id} in {recipient.id}".strip()
            taken.add(id)
            self._member_ids[recipient] = id

    def apply(self, automatic: Result) -> list[Result]:
        """One result, or more where members of a group are adjusted alone."""
        doubt = self.doubts_if_absent.get(automatic.id) if automatic.staff.absent else None
        result = _left_blank(automatic) if doubt else automatic
        published = []
        for recipient, row in self._rows(result):
            adjusted = self.adjustments.apply(row, recipient)
            flags = self._outdated_overrides(recipient, result)
            if doubt and adjusted.score is None and not adjusted.staff.excused:
                way_out = "Mend the roster, or give a `mark` row."
                flags.append(Flag("files", f"Nothing was handed in, but {doubt}. {way_out}"))
            published.append(_flagged(adjusted, flags))
        return published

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


def _flagged(result: Result, flags: list[Flag]) -> Result:
    if not flags:
        return result
    return replace(result, staff=replace(result.staff, flags=(*result.staff.flags, *flags)))

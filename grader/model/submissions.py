"""What a student handed in."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct

from grader.model.spec import Files


class Student(Struct, frozen=True, omit_defaults=True):
    """Who handed in, as far as the download and the roster say.

    A group has `members`. One of them who is adjusted alone leaves it for a row of their own,
    whose `member_of` is the id of the group's row.
    """

    name: str = ""
    ids: dict[str, str] = {}
    submitted_at: datetime | None = None
    late: bool = False
    members: tuple[Student, ...] = ()
    member_of: str = ""


class Submission(Struct, frozen=True):
    """The unit of work. With a `refusal`, its files could not be taken, for that reason.

    With a `fault`, they could not be read through no doing of the student's. `unread` are those
    of its `notes` that tell of files which might have mattered, and were not taken. `set_aside` are
    the paths of others that could hold work, such as a PDF, and were left out without a word.
    """

    id: str
    files: Files
    student: Student = Student()
    notes: tuple[str, ...] = ()
    refusal: str = ""
    fault: str = ""
    unread: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()


class Solution(Struct, frozen=True):
    """Files ready to run: in one language, as UTF-8, under the names that the spec asks for.

    `absent` says, by wanted file name, why there is none, and `ambiguous` is true where that is
    because several files could be it. `notes` tell the student what was renamed or set aside.
    `untouched` names the files that are still the starter. `doubts` tell staff where the student's
    real work may lie, if it is not in `files`.
    """

    language: str
    files: Files
    absent: dict[str, str] = {}
    ambiguous: bool = False
    notes: tuple[str, ...] = ()
    untouched: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

"""Seeded random marking, and seeded damage to its files. FUZZ_ROUNDS asks for a longer run."""

import os
import random
from contextlib import suppress

import msgspec
from marking import PROGRAMS, Marker

from grader.classroom.graded_class import current_results
from grader.marks.files import MarkFiles
from grader.model.errors import InputError
from grader.web.desk import lists, team

pytest_plugins = ["marking"]
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
NUMBERS = (0, 1, -1, 0.1, 2.5, 3, 7, 1e-320, 1e6, -1e6, 1e300, None)
WORDS = ("", " ", "Why?", "<b>\x1b[2J", "\u202e\n", "x" * 500)
SCRAPS = (b"", b"\n", b"\0", b"\xff", b'"', b"null", b"-", b"9" * 30, b"[", b"0", b"a")


def any_action(chance, page):
    objective = chance.choice(page["objectives"])
    id, pick = objective["id"], chance.choice
    item = pick([each["id"] for each in objective["items"]] + ["none"])
    comment = pick([each["id"] for each in page["comments"]] + [""])
    is_on, number, text = chance.random() < 0.7, pick(NUMBERS), pick(WORDS)
    actions = {
        "item": {"objective": id, "item": item, "on": is_on},
        "credit": {"objective": id, "points": number, "reason": text},
        "score": {"objective": id, "score": number, "reason": text},
        "done": {"objectives": [id], "on": is_on},
        "side": {"objective": id, "edit": pick([s["edit"] for s in objective["sides"]] or [""])},
        "comment": {"text": text if is_on else "SECRET", "private": not is_on, "id": comment},
        "uncomment": {"id": comment},
        "accept": {"index": chance.randint(-1, 1)},
        "total": {"score": number},
        "excuse": {"on": not is_on},
        "extend": {"hours": number},
        "settle": {"flag": pick([each["key"] for each in page["flags"]] or [""])},
        "define": {"objective": id, "id": pick([item, ""]), "text": text, "points": number},
        "split": {"by": pick(["student", "objective"]), "markers": pick([[], ["ann"], [text]])},
        "undo": {},
    }
    kind = pick(list(actions))
    return {"do": kind, "line": chance.randint(-1, 6), **actions[kind]}


def mark_at_random(course, chance, rounds):
    """Yields after each request. A third of them come from a page that has gone stale."""
    markers, pages = [Marker(course, "ann"), Marker(course, "ben")], {}
    for _ in range(rounds):
        marker, student = chance.choice(markers), chance.choice(list(PROGRAMS))
        if (marker, student) not in pages or chance.random() > 1 / 3:
            pages[marker, student] = marker.look(student)
        page = pages[marker, student]
        with suppress(InputError, msgspec.ValidationError):
            marker.do(student, page=page, **any_action(chance, page))
        yield marker


def check_everything(course, marker):
    results, _ = current_results(course / "out")
    for result in results.submissions:
        msgspec.json.encode(marker.look(result.id))
        assert marker.desk.rows[result.id] == [result], "an open desk agrees with a fresh reading"
        assert all(0 <= (each.score or 0) <= each.max_score for each in result.objectives)
        if any(flag.kind == "disagreement" for flag in result.staff.flags):
            assert result.score is None or result.adjustments
    msgspec.json.encode([team.team(marker.desk), team.history(marker.desk, "ada")])
    msgspec.json.encode(lists.catalogue(marker.desk, results.submissions[0]))
    return results


def test_any_requests_leave_marks_that_every_reader_agrees_on(course):
    for number in range(max(ROUNDS // 150, 1)):
        for step, marker in enumerate(mark_at_random(course, random.Random(number), 150)):
            if step % 10 == 0:
                assert b"SECRET" not in msgspec.json.encode(check_everything(course, marker))
        paths = list((course / "out/marks").iterdir())
        assert len(paths) == 2 and marker.desk.warnings == []
        for path in paths:
            path.unlink()


def test_damage_to_a_file_is_survived_and_a_lost_edit_is_told_of(course):
    chance = random.Random(1)
    *_, marker = mark_at_random(course, chance, 80)
    path = course / "out/marks/ann.jsonl"
    whole, edit_count = path.read_bytes(), len(marker.desk.ledger.edits)
    for _ in range(ROUNDS // 3):
        start = chance.randrange(len(whole))
        path.write_bytes(
            whole[:start] + chance.choice(SCRAPS) + whole[start + chance.randint(0, 9) :]
        )
        files = MarkFiles(course / "out")
        try:
            edits, _ = files.read_new()
        except InputError as error:
            assert "a newer ARCHIE" in str(error)
            continue
        assert len(edits) == edit_count or files.warnings
        check_everything(course, Marker(course, "ben"))

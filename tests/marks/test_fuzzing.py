"""Seeded random marking, and seeded damage to its files. FUZZ_ROUNDS asks for a longer run."""

import json
import os
import random
from contextlib import suppress
from http import HTTPStatus

import msgspec
import pytest
from marking import PROGRAMS, Marker

from grader.classroom.graded_class import current_results
from grader.exports import export
from grader.marks.files import MarkFiles
from grader.model.errors import InputError
from grader.reports.student import student_page
from grader.web.desk import lists, server, team

pytest_plugins = ["marking"]
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
NUMBERS = (0, 1, -1, 0.1, 2.5, 3, 7, 1e-320, 1e6, -1e6, 1e300, None)
WORDS = ("", " ", "Why?", "<b>\x1b[2J", "\u202e\n", "x" * 500)
SCRAPS = (b"", b"\n", b"\0", b"\xff", b'"', b"null", b"-", b"9" * 30, b"[", b"0", b"a")
VALUES = (*NUMBERS, *WORDS, True, [], {}, [""], 10**30, -0.0, "9" * 5000, "\ud800", "../x", "²")
VALUES += ("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00")
LISTS = (["everyone"], ["function", "lab.py", "1"], ["item", "style", "names"], ["mistake", "1"])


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


def places_in(data):
    """Each container within some JSON, with each of its keys."""
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from places_in(data[key])


def with_a_part_changed(data, chance):
    """Still JSON, so that it gets past the parser."""
    data = json.loads(json.dumps(data))
    places = list(places_in(data))
    container, key = chance.choice(places)
    other, other_key = chance.choice(places)
    match chance.randrange(4):
        case 0:
            del container[key]
        case 1 if isinstance(container, list):
            container.append(container[key])
        case 2:
            container[key] = json.loads(json.dumps(other[other_key]))
        case _:
            container[key] = chance.choice(VALUES)
    return data


def any_request(chance, marker):
    page = marker.look(chance.choice(list(PROGRAMS)))
    action = any_action(chance, page)
    place = {"file": "lab.py", "line": action.pop("line")}
    request = {"shown": page["target"]["handle"], "action": action}
    if chance.random() < 0.3:
        listed = {"list": chance.choice(LISTS), "action": chance.choice([action, None])}
        return "listing", request | place | listed
    return "act", request | {"targets": [page["target"] | place], "many": chance.random() < 0.3}


def test_a_damaged_request_is_done_or_refused_and_is_never_our_fault(course):
    for number in range(max(ROUNDS // 150, 1)):
        chance, markers = random.Random(number), [Marker(course, name) for name in ("ann", "ben")]
        for _ in range(150):
            marker = chance.choice(markers)
            name, request = any_request(chance, marker)
            body = json.dumps(with_a_part_changed(request, chance)).encode()
            if chance.random() < 0.2:
                start = chance.randrange(len(body))
                body = body[:start] + chance.choice(SCRAPS) + body[start:]
            answers, edit_count = server._Answers(marker.desk), len(marker.desk.ledger.edits)
            status, content = answers._attempt(getattr(answers, name), server._Question({}, body))
            assert status != HTTPStatus.INTERNAL_SERVER_ERROR, (content, body)
            assert status == HTTPStatus.OK or len(marker.desk.ledger.edits) == edit_count
            msgspec.json.encode(content)
        check_everything(course, marker)
        assert marker.desk.warnings == []
        for path in (course / "out/marks").iterdir():
            path.unlink()


def test_a_line_with_any_part_changed_leaves_marks_that_can_be_shown_and_exported(course):
    chance = random.Random(2)
    list(mark_at_random(course, chance, 150))
    path = course / "out/marks/ann.jsonl"
    whole = [json.loads(line) for line in path.read_bytes().splitlines()]
    for _ in range(ROUNDS // 15):
        edits = [
            with_a_part_changed(each, chance) if chance.random() < 0.5 else each for each in whole
        ]
        path.write_text("".join(json.dumps(each | {"format": 1}) + "\n" for each in edits))
        results = check_everything(course, Marker(course, "ben"))
        export(results, "csv")
        for result in results.submissions:
            assert result.score is None or 0 <= result.score <= result.max_score
            student_page(results.mission, result.view(), is_final=True).encode()


@pytest.mark.parametrize(
    "part",
    [
        b'"list": ["function", "lab.py", "%b"]' % (b"9" * 5000),
        b'"list": ["\xff"]',
        b'"x": ' + b"[" * 10**5,
    ],
    ids=["a line number of many digits", "not UTF-8", "nested deeply"],
)
def test_an_unreadable_request_is_refused(course, part):
    answers = server._Answers(Marker(course, "ann").desk)
    body = b'{"shown": "%b", %b}' % (answers.desk.handles["ada"].encode(), part)
    status, _ = answers._attempt(answers.listing, server._Question({}, body))
    assert status == HTTPStatus.BAD_REQUEST

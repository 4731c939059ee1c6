"""Whose each folder of a Gradescope export is, which only its index says."""

import re
from datetime import datetime, timezone
from typing import Any

import yaml

from grader.intake.entries import TreeEntry, printable
from grader.intake.systems import OwnerClaim
from grader.model.errors import InputError
from grader.model.submissions import Student
from grader.storage.text import decode_text

_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.\d+)? ?(?:Z|([-+]\d\d):?(\d\d))?")
# The index holds every earlier result too, so it can be far larger than all the programs.
_KEPT_KEYS = (":submitters", ":created_at")


def claims_in(index: TreeEntry, entries: list[TreeEntry]) -> list[OwnerClaim | None]:
    try:
        records = _read(decode_text(index.read()))
    except (yaml.YAMLError, RecursionError, StopIteration) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{index.name}:{mark.line + 1}" if mark else index.name
        raise InputError(f"{place}: this is damaged; download the submissions again") from None
    return [
        _claim(entry, records.get(entry.name, {})) if entry.kind == "folder" else None
        for entry in entries
    ]


def _read(text: str) -> dict[str, Any]:
    records = _IndexReader(text).document()
    if not isinstance(records, dict):
        raise yaml.YAMLError
    return {name: record for name, record in records.items() if isinstance(record, dict)}


class _IndexReader:
    """From the parser's events: all stays text, so that ids keep their leading zeros."""

    def __init__(self, text: str) -> None:
        self._events = iter(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
        self._anchors: dict[str | None, Any] = {}

    def document(self) -> Any:
        first = next(event for event in self._events if isinstance(event, yaml.NodeEvent))
        return self._node(first, depth=0)

    def _node(self, event: yaml.NodeEvent, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._anchors.get(event.anchor)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(depth)
        else:
            value = self._items(depth)
        self._anchors[event.anchor] = value
        return value

    def _items(self, depth: int) -> list[Any]:
        items = []
        while isinstance(event := next(self._events), yaml.NodeEvent):
            items.append(self._node(event, depth + 1))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        items = self._items(depth)
        pairs = zip(items[::2], items[1::2], strict=True)
        mapping = {key: value for key, value in pairs if isinstance(key, str)}
        is_submissions_record = depth == 1
        if is_submissions_record:
            return {key: mapping[key] for key in _KEPT_KEYS if key in mapping}
        return mapping


def _text(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return printable(value.strip()) if isinstance(value, str) and value not in ("~", "null") else ""


def _submitters(record: dict[str, Any]) -> list[Student]:
    people = []
    submitters = record.get(":submitters")
    for person in submitters if isinstance(submitters, list) else ():
        if isinstance(person, dict):
            ids = {"student_id": _text(person, ":sid"), "email": _text(person, ":email")}
            people.append(Student(_text(person, ":name"), {k: v for k, v in ids.items() if v}))
    return people


def _claim(folder: TreeEntry, record: dict[str, Any]) -> OwnerClaim:
    people = _submitters(record)
    time = _time(_text(record, ":created_at"))
    ids = {"gradescope": folder.name.removeprefix("submission_")}
    if len(people) == 1:
        student = Student(people[0].name, people[0].ids | ids, time)
    else:
        student = Student(", ".join(p.name for p in people), ids, time, members=tuple(people))
    # A folder's number changes with each resubmission, while a row should keep its id.
    labels = sorted(p.ids.get("student_id") or p.ids.get("email", "") for p in people)
    if not (time and labels and all(labels)):
        return OwnerClaim(folder.name, folder.name, student, folder)
    key = repr(sorted((p.name, sorted(p.ids.items())) for p in people))
    return OwnerClaim(key, "+".join(labels), student, folder)


def _time(text: str) -> datetime | None:
    if not (match := _TIME.fullmatch(text)):
        return None
    offset = f"{match[3] or '+00'}:{match[4] or '00'}"
    try:
        return datetime.fromisoformat(f"{match[1]}T{match[2]}{offset}").astimezone(timezone.utc)
    except (ValueError, OverflowError):
        return None

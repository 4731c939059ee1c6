"""A small invented class to mark, and markers who act on it without a browser.

PYTEST_DONT_REWRITE, since tests import this before pytest takes it as a plugin.
"""

import csv
import io
import shutil

import msgspec
import pytest
from support import write

import grader
from grader.web.desk.actions import act
from grader.web.desk.desk import Desk
from grader.web.desk.lists import listing
from grader.web.desk.requests import ActionRequest, ListRequest
from grader.web.desk.student_view import student_view

SPEC = """
    title: Doubling
    file: lab
    objectives:
      - id: doubles
        title: Doubles
        points: 4
        examples: [double(2) == 4, double(0) == 0]
        rubric:
          - {id: idea, text: The right idea, points: 1}
          - {id: slow, text: Needlessly slow, points: -1}
      - id: style
        title: Style
        manual: true
        points: 3
        rubric:
          - {id: names, text: Names say too little, points: -1}
          - {id: constants, text: A number wants a name, points: -2.5, advice: repeated_number}
      - {id: recipe, title: Recipe, points: 0, recipe: purpose}
"""
PROGRAMS = {
    "ada": '# By Ada Quill\ndef double(n):\n    """Twice n."""\n    return n + n\n',
    "bob": 'def double(n):\n    """Twice n."""\n    result = n * 3\n    return result\n',
    "cyd": '\n\ndef double(x):\n  """Twice x."""\n  # <img src=x>\n  y=x*3\n\n  return y\n',
    "dee": 'def double(n):\n    """Twice n."""\n    return n * 7 * 7 * 7\n',
}


@pytest.fixture(scope="session")
def graded_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write(folder, {"lab.yaml": SPEC, "roster.csv": "id,name\nada,Ada Quill\nbob,\ncyd,\ndee,\n"})
    write(folder, {f"class/{id}/lab.py": text.encode() for id, text in PROGRAMS.items()})
    regrade(folder)
    return folder


@pytest.fixture
def course(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


def regrade(course, **options):
    paths = course / "lab.yaml", course / "class", course / "out"
    results = grader.grade(*paths, jobs=1, roster=course / "roster.csv", **options)
    return {result.id: result for result in results.submissions}


def marks_in(data, column="score"):
    return {row["id"]: row[column] for row in csv.DictReader(io.StringIO(data.decode()))}


def exported(course, column="score"):
    return marks_in(grader.export(course / "out", "csv").data, column)


class Marker:
    def __init__(self, course, name):
        self.desk = Desk(course / "out", name)

    def look(self, student, with_names=False):
        self.desk.refresh()
        return student_view(self.desk, student, with_names=with_names)

    def do(self, student, do, *, page=None, line=0, **action):
        """`page` is an earlier `look`, for a marker whose page has gone stale."""
        target = (page or self.look(student))["target"] | {"file": "lab.py", "line": line}
        return self._act(student, {"do": do, **action}, [target], many=False)

    def mark(self, student, *items, page=None):
        for item in items:
            self.do(student, "item", objective="style", item=item, on=True, page=page)
        self.do(student, "done", objectives=["style"], page=page)

    def rows(self, student, list_id, action=None, **place):
        self.desk.refresh()
        request = {"shown": self.desk.handles[student], "list": list_id, "action": action, **place}
        rows = listing(self.desk, msgspec.convert(request, ListRequest), with_names=True)
        return {self.desk.student(row["target"].handle).id: row for row in rows}

    def do_to_many(self, rows, action):
        targets = [msgspec.to_builtins(row["target"]) for row in rows]
        return self._act(self.desk.order[0], action, targets, many=True)

    def _act(self, student, action, targets, many):
        self.desk.refresh()
        request = {"shown": self.desk.handles[student], "action": action, "targets": targets}
        return act(self.desk, msgspec.convert(request | {"many": many}, ActionRequest)).message

    def flags(self, student):
        return [flag["text"] for flag in self.look(student)["flags"]]

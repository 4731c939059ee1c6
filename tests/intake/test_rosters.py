"""Rosters as spreadsheets save them, and matching them to hand-ins without guessing."""

import csv
import io
import random

import pytest
from made_downloads import DOWNLOADS, PEOPLE, RIGHT, ROSTER, lay

from grader.intake.download import open_download
from grader.intake.tables import read_table
from grader.model.errors import InputError


def enrolled(tmp_path, files, roster):
    files = files if isinstance(files, dict) else dict.fromkeys(files, RIGHT)
    (tmp_path / "roster.csv").write_bytes(roster.encode() if isinstance(roster, str) else roster)
    path = lay(tmp_path / "class.zip", files)
    return open_download(path, wanted=["lab.py"], roster=tmp_path / "roster.csv")


@pytest.mark.parametrize("system", DOWNLOADS)
def test_a_roster_adds_names_ids_and_the_absent(tmp_path, system):
    download = enrolled(tmp_path, DOWNLOADS[system], ROSTER)
    rows = {s.student.ids["username"]: s for s in download if s.id != "group_0042"}
    assert rows.keys() == PEOPLE.keys()
    for user, (first, last, _, student_id, program, _) in PEOPLE.items():
        assert rows[user].student.name == f"{first} {last}"
        assert rows[user].student.ids["student_id"] == student_id
        assert program in rows[user].files.values() if program else not rows[user].files
    strangers = ("group_0042: no row has this student (roster.csv)",) * (system == "markus")
    assert download.unplaced == strangers


CLEAN = 'Name,Student ID\n"Müller, Zoë",007\nBo Ito,008\n'
SAVED = {
    "clean": CLEAN.encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 and tabs": "Name\tStudent ID\nMüller, Zoë\t007\nBo Ito\t008".encode("utf-16"),
    "semicolons": "sep=;\nNAME;student_id;\nMüller, Zoë;007;\nBo Ito;008;\n".encode(),
    "title and gaps": f"CS 1, autumn\n\n,\n{CLEAN},\n\n".encode(),
    "spaces": ' Name , Student ID\n "Müller,  Zoë" , 007 \nBo Ito, 008\n'.encode(),
    "kept as text": 'Name,Student ID\nZoe\u0308 Müller,="007"\nBo Ito,\'008\n'.encode(),
    "two names": "Surname,Given name,ID number\nMüller,Zoë,007\nIto,Bo,008\n".encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_class(tmp_path, way):
    download = enrolled(tmp_path, ["007/lab.py"], SAVED[way])
    assert [(s.id, s.student.name, len(s.files)) for s in download] == [
        ("007", "Zoë Müller", 1), ("008", "Bo Ito", 0),
    ]  # fmt: skip
    table = read_table(tmp_path / "roster.csv", lambda titles: len(titles) > 1, "")
    assert table.encode() == SAVED[way]


def test_zeros_that_a_spreadsheet_dropped(tmp_path):
    download = enrolled(tmp_path, ["007/lab.py", "08/lab.py"], "id,name\n7,A\n8,B\n08,C\n")
    assert {s.id: s.student.name for s in download} == {"007": "A", "08": "C", "8": "B"}


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("Class\n\nUsername\nada\nbo\nADA\n", "row 6: Username 'ADA' is in row 4 too"),
        ('id,name\nada,"Ada\nbo,Bo\n', "row 2: a quotation mark is never closed"),
        ('id,name\nada,"Ada\nbo,"Bo"\n', "row 2: a quotation mark is never closed"),
        ("name,id\nQuill, Ada,ada\n", "row 2: there are more cells"),
        ("id\n1.23457E+11\n", "row 2: a spreadsheet has rounded this id"),
        ("ada,Ada Quill\n", "no row is a header"),
        ("", "no row is a header"),
        ("PK\x03\x04", "save the sheet as CSV"),
        ("id\nsomeone\n", "no hand-in belongs to anyone here"),
    ],
)
def test_a_bad_roster_names_its_row(tmp_path, roster, message):
    with pytest.raises(InputError, match=message):
        enrolled(tmp_path, ["ada/lab.py"], roster)


def brightspace(*people):
    return [f"{number}-7 - {name} - Mar 4, 2031 905 PM/lab.py" for number, name in people]


def test_namesakes_are_named_and_neither_gets_a_zero(tmp_path):
    roster = "Name,Username\nSam Lee,slee1\nSam Lee,slee2\nAda Quill,aquill\n"
    download = enrolled(tmp_path, brightspace((1, "Sam Lee"), (2, "Quill, Ada")), roster)
    assert {s.id: s.student.ids.get("username") for s in download} == {
        "Quill, Ada_2": "aquill", "Sam Lee_1": None,
    }  # fmt: skip
    assert download.unplaced == (
        "Sam Lee_1: could be Sam Lee (slee1) or Sam Lee (slee2) (roster.csv)",
    )


def test_two_hand_ins_for_one_row_are_both_doubted(tmp_path):
    files = brightspace((1, "Sam Lee"), (2, "Sam Lee"))
    download = enrolled(tmp_path, files, "Name,Username\nSam Lee,slee\n")
    assert [s.student.ids.get("username") for s in download] == [None, None]
    assert len(download.unplaced) == 2


def test_a_systems_own_number_is_nobodys_student_number(tmp_path):
    download = enrolled(tmp_path, brightspace((1, "Ada Quill")), "id,name\n1,Bo Ito\n2,Ada Quill\n")
    assert {s.student.ids["id"]: len(s.files) for s in download} == {"1": 0, "2": 1}


@pytest.mark.parametrize(
    "name", ["Team 1/lab.py", "team1_11_911_lab.py", "Team 1_13_assignsubmission_file/lab.py"]
)
def test_a_group_is_one_row_with_its_members(tmp_path, name):
    roster = "Name,Canvas ID,Moodle ID,Group\nAda,11,11,Team 1\nBo,12,12,Team 1\nCy,13,13,Team 2\n"
    rows = {s.student.name: s for s in enrolled(tmp_path, [name], roster)}
    assert [member.name for member in rows["Ada, Bo"].student.members] == ["Ada", "Bo"]
    assert len(rows) == 2 and not rows["Cy"].files


def test_tables_agree_with_the_csv_module_and_change_one_cell(tmp_path):
    random_source = random.Random(1)
    for _ in range(200):
        separator = random_source.choice(",;\t")
        rows = [["id", "b", "c"]] + [
            ["x" + "".join(random_source.choices('a é,;\t"\n', k=3)) + "x" for _ in range(3)]
            for _ in range(3)
        ]
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=random_source.choice([0, 1])).writerows(rows)
        (tmp_path / "t.csv").write_bytes(text.getvalue().encode())
        table = read_table(tmp_path / "t.csv", lambda titles: "id" in titles, "")
        assert [row.cells for row in table.rows] == rows[1:]
        rows[2][1] = "1,5"
        table.put(table.rows[1], 1, "1,5")
        assert list(csv.reader(io.StringIO(table.encode().decode()), delimiter=separator)) == rows


def test_an_id_with_a_backslash_finds_its_row(tmp_path):
    download = enrolled(tmp_path, ["dept\\s01/lab.py"], "id,name\ndept\\s01,A\ndept_s01,B\n")
    assert {s.student.name: len(s.files) for s in download} == {"A": 1, "B": 0}


def test_groups_whose_names_differ_only_in_punctuation_stay_apart(tmp_path):
    roster = "Name,Group\nAda,Team 1.1\nBo,team1.1\nCy,Team 11\n"
    download = enrolled(tmp_path, ["Team 1.1/lab.py"], roster)
    assert {s.student.name: len(s.files) for s in download} == {"Ada, Bo": 1, "Cy": 0}


def test_a_roster_past_the_size_limit_says_so(tmp_path):
    with (tmp_path / "large.csv").open("wb") as stream:
        stream.truncate(51 * 2**20)
    with pytest.raises(InputError, match="larger than 50 MB"):
        read_table(tmp_path / "large.csv", bool, "")

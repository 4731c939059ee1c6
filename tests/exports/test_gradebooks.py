"""Writing and filling gradebooks, from results built by hand."""

import csv
import html
import io
import zipfile

import pytest
from made_results import objective, result, results

from grader.exports import GRADEBOOKS, export
from grader.model.errors import InputError
from grader.model.results import AppliedItem, Excerpt, Note, Staff
from grader.model.submissions import Student


def marked(id, score, name="", *, excused=False, members=(), out_of=3, **ids):
    staff = Staff(Student(name, ids, members=members), excused=excused)
    return result(id=id, score=score, max_score=out_of, staff=staff)


@pytest.fixture
def fill(tmp_path):
    def fill(system, gradebook, *submissions, **options):
        data = gradebook.encode() if isinstance(gradebook, str) else gradebook
        (tmp_path / "book.csv").write_bytes(data)
        made = export(results(*submissions), system, gradebook=tmp_path / "book.csv", **options)
        return made.data.decode() if isinstance(gradebook, str) else made.data, "\n".join(
            made.notes
        )

    return fill


CLASS = results(
    marked("ada", 2.5, "Ada Quill", student_id="007", username="aquill"),
    marked("bo", None, "Bo Ito", student_id="008", username="bito"),
    marked("cy", 3, "Cy", excused=True, student_id="009", username="cy"),
    marked("team", 0, members=(Student("Di", {"username": "di"}), Student("Ed"))),
    system="gradescope",
)
NEW = {
    "canvas": "Student,ID,SIS User ID,SIS Login ID,Section,Docking\nPoints Possible,,,,,3\n"
    "Ada Quill,,007,aquill,,2.5\nCy,,009,cy,,EX\nDi,,,di,,0\n",
    "moodle": "Username,Full name,Docking\naquill,Ada Quill,2.5\ndi,Di,0\n",
    "brightspace": "OrgDefinedId,Username,Docking Points Grade,End-of-Line Indicator\n"
    "007,aquill,2.5,#\n,di,0,#\n",
    "blackboard": '"Username","Docking"\n"aquill","2.5"\n"di","0"\n',
    "markus": "Group name,Docking\n,3\naquill,2.5\ndi,0\n",
}


@pytest.mark.parametrize("system", NEW)
def test_a_new_file_has_no_row_for_a_blank_and_names_who_is_left_out(system):
    made = export(CLASS, system)
    assert made.data.decode() == NEW[system].replace("\n", "\r\n")
    named = {line.strip() for note in made.notes for line in note.splitlines()[1:]}
    assert named == {"bo", "Ed in team"} | ({"cy"} if system != "canvas" else set())


def test_a_download_without_the_systems_ids_says_the_way_out():
    only_names = results(marked("Ada_1", 1, "Ada", brightspace="1"), system="brightspace")
    with pytest.raises(InputError, match=r"OrgDefinedId.*\n.*--gradebook.*--roster"):
        export(only_names, "brightspace")


@pytest.mark.parametrize("system", GRADEBOOKS)
def test_no_text_becomes_a_formula(system):
    made = export(results(marked("=1+1", 1, "@SUM(A1);-2", student_id="+1", username="=a")), system)
    for separator in ",;":
        rows = csv.reader(io.StringIO(made.data.decode()), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]


BOOK = 'Username,Note,Docking\r\nada,"a, ""b""\nc",{}\r\nbo, é ,2\r\n\r\ncy,=A1,'
SAVED = {
    "UTF-8": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "UTF-16 and tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "titles": lambda text: f"CS 1\n,,\n{text.upper()}\n".encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_filling_changes_no_other_byte_and_a_blank_erases_nothing(fill, way):
    before, after = SAVED[way](BOOK.format("")), SAVED[way](BOOK.format("2.5"))
    data, notes = fill("csv", before, marked("ada", 2.5), marked("bo", None), marked("zed", 1))
    assert data == after
    assert "NOT written:\n  zed: no row" in notes and "No mark yet" in notes


def test_marks_that_were_there(fill):
    book = "Student,ID,Section,Docking (7)\nA,1,s,EX\nB,2,s,1.00\nC,3,s,1.00\nD,4,s,2\n"
    marks = [marked(f"s{n}", score, canvas=str(n)) for n, score in ((1, 0), (2, 1), (3, 2))]
    data, notes = fill("canvas", book, *marks)
    assert data == book.replace("C,3,s,1.00", "C,3,s,2")
    assert "left so:\n  s1\nMarks replaced:\n  s3: 1.00 is now 2\n" in notes
    assert notes.endswith("left as they were:\n  row 5: D (4)")


OUT_OF_TEN = {
    "canvas": "Student,ID,SIS Login ID,Section,HW (7)\n Points Possible,,,,10.00\nA,1,ada,s,{}\n",
    "moodle": "Identifier,Username,Grade,Maximum Grade\nParticipant 1,ada,{},10.00\n",
    "brightspace": "Username,HW Points Grade <Numeric MaxPoints:10 Weight:5>,End\n#ada,{},#\n",
    "blackboard": "Username,HW 2 [Total Pts: 10 Score] |7\nada,{}\n",
    "markus": ",,HW,Total\n,Out of,10.0,10.0\nada,Quill,{},\n",
}


@pytest.mark.parametrize("system", OUT_OF_TEN)
def test_another_maximum_is_never_papered_over(fill, system):
    book, ada = OUT_OF_TEN[system], marked("ada", 2)
    with pytest.raises(InputError, match=r"out of 10, but .* out of 3\n.*--out-of 10"):
        fill(system, book.format(""), ada)
    assert fill(system, book.format(""), ada, out_of=10)[0] == book.format("6.66667")
    assert fill(system, book.format(""), ada, out_of=3)[0] == book.format("2")


def test_a_header_in_capitals(fill):
    book = "USERNAME,DOCKING POINTS GRADE <NUMERIC MAXPOINTS:3>,EXAM POINTS GRADE\nada,{},\n"
    assert fill("brightspace", book.format(""), marked("ada", 2))[0] == book.format(2)


def test_different_maxima_and_bonus_are_told():
    mixed = results(marked("ada", 4), marked("bo", 2, out_of=2))
    notes = export(mixed, "markus").notes
    assert notes[0].startswith("Above the maximum") and "out of 2 and 3" in notes[1]
    assert export(mixed, "markus", out_of=6).data.endswith(b",6\r\nada,8\r\nbo,6\r\n")


def test_a_column_is_never_guessed(fill):
    ada = marked("ada", 2, canvas="1")
    book = "Student,ID,Section,HW 1 (7),HW 1 (8),HW 2 (9)\nA,1,s,,{},\n"
    for column in (None, "HW 1", "HW 3", "ID"):
        with pytest.raises(InputError, match=r"--column\n +HW 1 \(7\)\n"):
            fill("canvas", book.format(""), ada, column=column)
    assert fill("canvas", book.format(""), ada, column="hw 1 (8)")[0] == book.format(2)
    with pytest.raises(InputError, match="--column"):
        fill("canvas", "Student,ID,Section,Exam (7)\nA,1,s,80\n", ada)


def test_namesakes_and_strangers_get_no_mark(fill):
    book = (
        "Last Name,First Name,Username,Docking Points Grade\nLee,Sam,#a,\nLee,Sam,#b,\nIto,Bo,#c,"
    )
    marks = (
        marked("S_1", 1, "Sam Lee", brightspace="1"),
        marked("B_2", 2, "Bo Ito", brightspace="2"),
    )
    data, notes = fill("brightspace", book, *marks)
    assert data == book + "2" and "S_1: could be Sam Lee (a) or Sam Lee (b)" in notes
    with pytest.raises(InputError, match="no hand-in could be matched"):
        fill("brightspace", book, marked("x", 2, "Bo Ito", username="another"))
    with pytest.raises(InputError, match="row 4: Username 'a' is in row 2 too"):
        fill("brightspace", book.replace("#c", "#a"), *marks)


def test_a_moodle_teams_number_is_no_participant(fill):
    book = "Identifier,Full name,Group,Grade\nParticipant 1,Ada,Red,{0}\nParticipant 2,Bo,Red,{0}\n"
    book += "Participant 3,Cy,Blue,\n"
    team = marked("Red_3", 2, "Red", moodle="3", moodle_name="Red")
    assert fill("moodle", book.format(""), team)[0] == book.format(2)


def test_moodles_other_sheets(fill):
    ada = marked("Ada_1", 2.5, "Ada", moodle="1", moodle_name="Ada")
    german = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in1,Ada,{},"3,00"\n'
    assert fill("moodle", german.format(""), ada, column="Bewertung")[0] == german.format('"2,5"')
    course = "First name,Last name,ID number,Assignment: Docking (Real),Course total (Real)\n"
    course += "Ada,Quill,7,{},-\n"
    assert fill("moodle", course.format("-"), marked("007", 2.5))[0] == course.format("2.5")


def test_reports_are_named_for_their_system():
    def names(system, *submissions):
        made = export(results(*submissions, system=system), "reports")
        return zipfile.ZipFile(io.BytesIO(made.data)).namelist(), made.notes

    assert names(
        "canvas",
        marked("7_11", 1, canvas="11", canvas_file="911"),
        marked("anon_a1B2c", 1, canvas_anonymous="a1B2c", canvas_file="912"),
        marked("kit", 0, canvas="13"),
    ) == (
        ["student_11_911_report.html", "anon_a1B2c_912_report.html"],
        ("Left out, since Canvas has no hand-in to attach a report to: kit",),
    )
    assert names("moodle", marked("x", 1, moodle="11", moodle_name="../Ada_B Quill"))[0] == [
        "Ada B Quill_11_assignsubmission_file_/report.html"
    ]
    assert names("folders", marked("ada", 1))[0] == ["ada.html"]


def commented(id, *messages, **fields):
    styled = objective(0, met=False, score=0.5, items=(AppliedItem("Poor names", -0.5),))
    notes = tuple(Note(message, Excerpt("lab.py", 2, "x = 1")) for message in messages)
    return result(styled, id=id, comments=notes, **fields)


def test_comments_reach_moodle_as_text_and_only_beside_a_mark(fill):
    book = "Username,Docking,Feedback comments\nada,,\nbo,,Old\ncy,,Mine\ndi,,\n"
    words = 'Use <b>, x >= 1;=2 & "é→"\n-1'
    students = (
        commented("ada", words),
        commented("bo"),
        result(id="cy"),
        commented("di", score=None),
    )
    data, notes = fill("moodle", book, *students, comments="feedback comments")
    _, ada, bo, cy, di = (row[2] for row in csv.reader(io.StringIO(data)))
    assert bo == "First aim (0.5/1): Poor names (-0.5)" and (cy, di) == ("Mine", "")
    assert "<b>" not in ada and ";=" not in ada
    assert html.unescape(ada.replace("<br>", "\n")) == f"{bo}\nlab.py, line 2: {words}"
    assert "Comments replaced:\n  bo" in notes
    assert fill("moodle", data, *students, comments="Feedback comments")[0] == data


@pytest.mark.parametrize("encoding, arrow", [("cp1252", "?"), ("utf-16", "→"), ("utf-8-sig", "→")])
def test_comments_keep_a_tables_encoding_and_are_no_formula(fill, encoding, arrow):
    book = "ID,Docking,Remarqué\nada,,\n".encode(encoding)
    data, _ = fill("csv", book, commented("ada", "é →\n=1"), comments="Remarqué")
    assert data.decode(encoding).endswith(f"line 2: é {arrow}\n'=1\"\n")


@pytest.mark.parametrize(
    "system, column, said",
    [
        ("csv", "Notes", "one of these\n    Remark"),
        ("csv", "Docking", "no column for comments"),
        ("csv", "ID", "no column for comments"),
        ("canvas", "Remark", "--to reports"),
    ],
)
def test_comments_overwrite_no_mark_and_no_id(fill, system, column, said):
    with pytest.raises(InputError, match=said):
        fill(system, "ID,Docking,Remark\nada,,\n", commented("ada"), comments=column)


def test_a_gradebook_without_the_comments_says_where_they_are(fill):
    assert "--to reports" in fill("csv", "ID,Docking\nada,\n", commented("ada"))[1]

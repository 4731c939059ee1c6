"""Each member of a group gets the group's mark, or their own, and never a stranger's."""

import csv
import io
import zipfile

import pytest
from support import write

import grader

SPEC = """
    title: Lab
    file: lab
    objectives:
      - {id: adds, title: Adds, points: 10, examples: "add(1, 2) == 3"}
"""
RIGHT, WRONG = "def add(a, b): return a + b", "def add(a, b): return a - b"
ROSTER = """
    Name,Username,Canvas ID,Moodle ID,Group
    Ann Ash,ann,1,1,
    Cy Cole,cy,2,2,Team 1
    Di Dunn,di,3,3,Team 1
    Ed Eng,ed,4,4,Team 1
    Flo Fox,flo,5,5,Team 2
"""
WITHOUT_GROUPS = "\n".join(line.strip().rpartition(",")[0] for line in ROSTER.split("\n"))
GRADEBOOK = "Name,Username,Lab\nAnn Ash,ann,\nCy Cole,cy,\nDi Dunn,di,\nEd Eng,ed,\nFlo Fox,flo,\n"


def graded(folder, hand_ins, roster=ROSTER, adjustments=""):
    write(folder / "class", hand_ins)
    files = {"lab.yaml": SPEC, "roster.csv": roster or "", "book.csv": GRADEBOOK}
    write(
        folder, files | {"out/adjustments.csv": f"id,kind,objective,value,comment\n{adjustments}"}
    )
    paths = folder / "lab.yaml", folder / "class", folder / "out"
    results = grader.grade(*paths, jobs=1, roster=folder / "roster.csv" if roster else None)
    return {result.id: result for result in results.submissions}


def gradebook(folder):
    data = grader.export(folder / "out", "csv", gradebook=folder / "book.csv").data
    return {row["Username"]: row["Lab"] for row in csv.DictReader(io.StringIO(data.decode()))}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["Team 1/lab.py", "di/lab.py", "team1_3_93_lab.py", "Team 1_5_assignsubmission_file/lab.py"],
)
def test_each_member_is_adjusted_alone(tmp_path, name):
    rows = "Team 1,mark,adds,9,\ndi,mark,,5,Did not contribute\ned,excused,,,Unwell\n"
    results = graded(tmp_path, {name: RIGHT}, adjustments=rows)
    assert gradebook(tmp_path) == {"ann": "0", "cy": "9", "di": "5", "ed": "", "flo": "0"}
    assert results["ed"].staff.excused and results["di"].objectives[0].score == 9
    pages = {path.stem: path.read_text() for path in (tmp_path / "out/students").iterdir()}
    assert [id for id, page in pages.items() if "Did not contribute" in page] == ["di"]
    assert [id for id, page in pages.items() if "Unwell" in page] == ["ed"]


def test_members_that_the_download_names_have_their_own_deadlines(tmp_path):
    index = """
        submission_1:
          :submitters:
          - {":name": Cy Cole, ":sid": "2"}
          - {":name": Di Dunn, ":sid": "3"}
          :created_at: 2031-03-05 12:00:00 Z
    """
    rows = "3,extension,,1 day,\n*,zone,,UTC,\n*,due,,2031-03-04,\n*,late,,20%,\n"
    graded(tmp_path, {"submission_metadata.yml": index, "submission_1/lab.py": RIGHT}, None, rows)
    assert gradebook(tmp_path) == {"ann": "", "cy": "8", "di": "10", "ed": "", "flo": ""}


def test_whoever_has_two_teammates_who_handed_in_is_blank_until_marked(tmp_path):
    hand_ins = {"cy/lab.py": RIGHT, "di/lab.py": WRONG}
    results = graded(tmp_path, hand_ins)
    assert gradebook(tmp_path) == {"ann": "0", "cy": "10", "di": "0", "ed": "", "flo": "0"}
    assert "others in Team 1 handed in" in results["ed"].staff.flags[0].message
    results = graded(tmp_path, hand_ins, adjustments="ed,mark,,10,\n")
    assert results["ed"].score == 10 and not results["ed"].staff.flags


def test_an_empty_folder_is_no_0_if_a_teammate_handed_in(tmp_path):
    results = graded(tmp_path, {"cy/lab.py": RIGHT, "di/.gitkeep": ""})
    assert results["di"].score is None and results["di"].staff.flags


def test_canvas_teammates_are_blank_until_a_roster_names_them(tmp_path):
    results = graded(
        tmp_path, {"owls_2_92_lab.py": RIGHT, "ashann_1_91_lab.py": RIGHT}, WITHOUT_GROUPS
    )
    assert gradebook(tmp_path) == {"ann": "10", "cy": "10", "di": "", "ed": "", "flo": ""}
    assert results["di"].staff.flags
    assert "does not fit Cy Cole" in grader.read_results(tmp_path / "out").unplaced[0]


def test_canvas_says_so_without_a_roster_too(tmp_path):
    graded(tmp_path, {"owls_2_92_lab.py": RIGHT}, None)
    book = 'Student,ID,Section,Lab (7)\n"Cole, Cy",2,A,\n"Dunn, Di",3,A,\n'
    write(tmp_path, {"canvas.csv": book})
    made = grader.export(tmp_path / "out", "canvas", gradebook=tmp_path / "canvas.csv")
    assert made.data.decode() == book.replace("2,A,", "2,A,10")
    assert "may be groups" in "".join(made.notes)


def test_a_middle_name_makes_no_canvas_group(tmp_path):
    names = ("ashannmarie_1_91_lab.py", "colecy_2_92_lab.py", "dunndi_3_93_lab.py")
    assert graded(tmp_path, dict.fromkeys(names, RIGHT), WITHOUT_GROUPS)["ed"].score == 0


def test_a_group_that_the_roster_lacks_costs_nobody_a_0(tmp_path):
    graded(tmp_path, {"ann/lab.py": RIGHT, "group_0042/lab.py": RIGHT}, WITHOUT_GROUPS)
    assert gradebook(tmp_path) == {"ann": "10", "cy": "", "di": "", "ed": "", "flo": ""}


def report_names(folder):
    return zipfile.ZipFile(io.BytesIO(grader.export(folder / "out", "reports").data)).namelist()


@pytest.mark.parametrize("labels", [["Team 1_5"], ["Owls_5"], ["Night Owls_5", "Default group"]])
def test_a_moodle_teams_number_is_never_written(tmp_path, labels):
    hand_ins = {f"{label}_assignsubmission_file/lab.py": RIGHT for label in labels}
    assert sorted(graded(tmp_path, hand_ins, None)) == sorted(labels)
    with pytest.raises(grader.InputError, match=r"teams'.*\n.*--gradebook"):
        grader.export(tmp_path / "out", "moodle")
    assert not any("assignsubmission" in name for name in report_names(tmp_path))


def test_moodle_teams_with_a_roster_are_written_by_their_members(tmp_path):
    folders = {"Team 1_5": RIGHT, "Team 2_1": WRONG}
    graded(tmp_path, {f"{k}_assignsubmission_file/lab.py": v for k, v in folders.items()})
    made = grader.export(tmp_path / "out", "moodle")
    assert sorted(made.data.decode().splitlines()[1:]) == [
        "Participant 1,Ann Ash,0,-",
        "Participant 2,Cy Cole,10,-",
        "Participant 3,Di Dunn,10,-",
        "Participant 4,Ed Eng,10,-",
        "Participant 5,Flo Fox,0,-",
    ]
    assert "Allow updating records" in "".join(made.notes)
    assert not any("assignsubmission" in name for name in report_names(tmp_path))


def test_each_row_of_a_markus_summary_is_filled(tmp_path):
    graded(tmp_path, {"group_0001/lab.py": RIGHT, "ann/lab.py": WRONG}, None)
    book = (
        "Group name,User name,Last name,First name,Total Mark,Correctness\n"
        " , , ,Out of,10.0,10.0\n"
        "ann,ann,Ash,Ann,,{0}\ngroup_0001,cy,Cole,Cy,,{1}\ngroup_0001,di,Dunn,Di,,{1}\n"
    )
    path = write(tmp_path, {"summary.csv": book.format("", "")}) / "summary.csv"
    made = grader.export(tmp_path / "out", "markus", gradebook=path)
    assert made.data.decode() == book.format(0, 10)
    with pytest.raises(grader.InputError, match=r"--column\n +Correctness$"):
        grader.export(tmp_path / "out", "markus", gradebook=path, column="Total Mark")


def test_a_tutorial_groups_only_hand_in_is_not_shared(tmp_path):
    roster = "id,group\na,1\nb,1\nc,2\nd,2\ne,3\nf,3\n"
    results = graded(tmp_path, {f"{id}/lab.py": RIGHT for id in "abcde"}, roster)
    assert (results["e"].score, results["f"].score) == (10, None)

"""Staff can read all that was handed in, and not only what was graded."""

from support import grade

SPEC = "title: T\nfile: lab\nobjectives: [{title: One, examples: f() == 1}]"


def test_files_that_were_not_graded_are_kept_for_staff(tmp_path):
    right, wrong = "def f(): return 1\n", "def f(): return 2\n"
    students = {
        "two": {"a.py": right, "b.py": wrong},
        "renamed": {"lab (1).py": right.replace("\n", "\r\n"), "notes.txt": "Hello."},
    }
    results = grade(tmp_path, SPEC, students)
    assert results["two"]["staff"]["other_files"] == students["two"]
    assert results["renamed"]["staff"]["other_files"] == {"notes.txt": "Hello."}

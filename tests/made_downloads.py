"""One invented class, as each course system would hand it over.

Ada was late, Bo handed in twice (wrongly, then rightly), two students are called Sam Lee, and
Zoë has a name that is not ASCII. Kit handed in nothing.
"""

import io
import zipfile

SPEC = """\
title: Lab 1
file: lab
objectives:
  - title: Doubles
    points: 4
    examples: ["double(2) == 4"]
  - title: Halves
    points: 1.5
    examples: ["half(8) == 4"]
    hidden: ["half(31337130) == 15668565"]
"""
DOUBLE = b"def double(n):\n    return 2 * n\n"
HALF = b"def half(n):\n    return n // 2\n"
RIGHT = DOUBLE + HALF
WRONG = b"def double(n):\n    return 0\n"

# username: first name, last name, the system's own number, student number, program, its mark
PEOPLE = {
    "aquill": ("Ada", "Quill", "11", "00101", RIGHT, "5.5"),
    "b_ito": ("Bo", "Ito", "12", "00102", RIGHT + b"# again\n", "5.5"),
    "slee1": ("Sam", "Lee", "13", "00103", DOUBLE, "4"),
    "slee2": ("Sam", "Lee", "14", "00104", HALF, "1.5"),
    "zoe": ("Zoë", "Müller-李", "15", "00105", WRONG, "0"),
    "kit": ("Kit", "Absent", "16", "00106", None, ""),
}
HANDED_IN = {user: person for user, person in PEOPLE.items() if person[4]}


def zip_bytes(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def link_in_zip(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def lay(folder, files):
    """Write files into a folder, or into a zip if that is its suffix. `name/` is a folder."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.suffix == ".zip":
        folder.write_bytes(zip_bytes(files))
        return folder
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (folder / name).mkdir(exist_ok=True)
        else:
            (folder / name).write_bytes(data)
    return folder


def _day(user):
    return 6 if user == "aquill" else 4


def canvas():
    files = {}
    for user, (first, last, number, _, program, _) in HANDED_IN.items():
        name = (last + first).lower().replace("-", "") + "_LATE" * (user == "aquill")
        files[f"{name}_{number}_9{number}_lab{'-1' * (user == 'b_ito')}.py"] = program
    return files


def moodle():
    files = {}
    for user, (first, last, number, _, program, _) in HANDED_IN.items():
        name = "lab (1).py" if user == "b_ito" else "lab.py"
        files[f"{first} {last}_{number}_assignsubmission_file/{name}"] = program
    return files


def brightspace():
    files = {"index.html": b"<html>", "12-700 - Bo Ito - Mar 4, 2031 905 AM/lab.py": WRONG}
    for user, (first, last, number, _, program, _) in HANDED_IN.items():
        files[f"{number}-700 - {first} {last} - Mar {_day(user)}, 2031 1205 PM/lab.py"] = program
    return files


def blackboard():
    files = {"Lab_1_b_ito_attempt_2031-03-04-09-05-00_lab.py": WRONG}
    for user, (first, last, _, _, program, _) in HANDED_IN.items():
        prefix = f"Lab_1_{user}_attempt_2031-03-0{_day(user)}-12-05-00"
        files[f"{prefix}.txt"] = f"Name: {first} {last} ({user})\nAssignment: Lab_1\n".encode()
        files[f"{prefix}_lab.py"] = program
    return files


def markus():
    files = {f"{user}/lab.py": person[4] for user, person in HANDED_IN.items()}
    return files | {"b_ito/old/lab.py": WRONG, "group_0042/lab.py": DOUBLE}


def gradescope():
    attempts = [("8", "b_ito", "04 09:05:00.000000000 Z", WRONG)]
    for user, person in HANDED_IN.items():
        attempts.append((person[2], user, f"0{_day(user)} 07:05:00.000000000 -05:00", person[4]))
    index, files = "---\n", {}
    for number, user, time, program in attempts:
        first, last, _, student_id, _, _ = PEOPLE[user]
        index += (
            f"submission_{number}:\n  :submitters:\n  - :name: {first} {last}\n"
            f"    :sid: {student_id}\n    :email: {user}@example.edu\n"
            f"  :created_at: 2031-03-{time}\n  :score: 0.0\n"
            "  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess {}\n  :history: []\n"
        )
        files[f"assignment_7_export/submission_{number}/lab.py"] = program
    return files | {"assignment_7_export/submission_metadata.yml": index.encode()}


def git():
    files = {}
    for user, person in HANDED_IN.items():
        files[f"lab-1-submissions/lab-1-{user}-gh/.git/HEAD"] = b"ref: refs/heads/main\n"
        files[f"lab-1-submissions/lab-1-{user}-gh/src/lab.py"] = person[4]
    return files


DOWNLOADS = {
    make.__name__: make()
    for make in (canvas, moodle, brightspace, blackboard, markus, gradescope, git)
}
ROSTER = "First name,Last name,Username,Student ID,Canvas ID,Moodle ID,Brightspace ID,GitHub\n"
ROSTER += "".join(
    f"{first},{last},{user},{student_id},{number},{number},{number},{user}-gh\n"
    for user, (first, last, number, student_id, _, _) in PEOPLE.items()
)

"""What is taken from one hand-in, what is left out, and what is refused."""

import os
import struct
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
from made_downloads import RIGHT, lay, link_in_zip, zip_bytes

from grader.intake import files
from grader.intake.download import open_download
from grader.intake.files import read_submission
from grader.model.errors import InputError

JUNK = (
    ".git/lab.py", "__MACOSX/lab/._lab.py", "__pycache__/lab.cpython-311.pyc", ".DS_Store",
    "myenv/pyvenv.cfg", "myenv/lib/lab.py", "target/debug/lab.rs", "lab.py~", "#lab.py#",
    "lab.py.bak", ".lab.py.swp", ".ipynb_checkpoints/lab.py", "compiled/lab_rkt.zo",
)  # fmt: skip


@pytest.mark.parametrize("name", ["ada", "ada.zip"])
def test_junk_is_left_out_without_a_word(tmp_path, name):
    handed_in = {"lab.py": RIGHT, "data/words.txt": b"a"}
    submission = read_submission(lay(tmp_path / name, handed_in | dict.fromkeys(JUNK, b"x")))
    assert {path.removeprefix("ada.zip/") for path in submission.files} == set(handed_in)
    assert (submission.id, submission.notes, submission.refusal) == ("ada", (), "")


def test_work_inside_a_virtual_environment_is_kept(tmp_path):
    folder = lay(tmp_path / "ada", {"w/pyvenv.cfg": b"", "w/Lib/x.py": b"", "w/lab.py": RIGHT})
    assert read_submission(folder).files == {"w/lab.py": RIGHT}


def test_a_single_file(tmp_path):
    (tmp_path / "lab.py").write_bytes(RIGHT)
    assert read_submission(tmp_path / "lab.py").files == {"lab.py": RIGHT}
    with pytest.raises(InputError, match=r"nowhere\.py: there is no such file"):
        read_submission(tmp_path / "nowhere.py")


def test_links_and_pipes_in_a_folder_are_never_opened(tmp_path):
    secret = lay(tmp_path / "reference", {"lab.py": b"secret"})
    folder = lay(tmp_path / "ada", {"notes.txt": b""})
    (folder / "lab.py").symlink_to(secret / "lab.py")
    (folder / "all").symlink_to(secret)
    os.mkfifo(folder / "pipe.py")
    submission = read_submission(folder)
    assert submission.files == {"notes.txt": b""}
    assert submission.notes == ("I do not follow links, so I left out all and lab.py.",)


def understated(data):
    """The zip, with its last file said to unpack to 10 bytes."""
    at = data.rindex(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", 10) + data[at + 4 :]


def with_password(data):
    at = data.rindex(b"PK\x01\x02") + 8
    return data[:at] + b"\x01" + data[at + 1 :]


BAD_ZIPS = {
    "parent": (lambda: zip_bytes({"lab.py": RIGHT, "../x.py": b""}), "leaves its folder"),
    "inner parent": (lambda: zip_bytes({"a/../../lab.py": RIGHT}), "leaves its folder"),
    "windows": (lambda: zip_bytes({"..\\lab.py": RIGHT}), "leaves its folder"),
    "absolute": (lambda: zip_bytes({"/tmp/lab.py": RIGHT}), "leaves its folder"),
    "drive": (lambda: zip_bytes({"C:\\lab.py": RIGHT}), "leaves its folder"),
    "link": (lambda: zip_bytes({link_in_zip("a"): "../b", "a/lab.py": RIGHT}), "a link"),
    "large": (lambda: zip_bytes({"lab.py": RIGHT, "x": bytes(101 * 2**20)}), "more than 100 MB"),
    "large program": (lambda: zip_bytes({"lab.py": b"#" * 9 * 2**20}), "larger than 8 MB"),
    "understated": (lambda: understated(zip_bytes({"lab.py": bytes(50 * 2**20)})), "damaged"),
    "endless names": (lambda: zip_bytes({f"{n}/" * 9999: b"" for n in range(300)}), "too many"),
    "cut short": (lambda: zip_bytes({"lab.py": RIGHT})[:-30], "damaged"),
    "password": (lambda: with_password(zip_bytes({"lab.py": RIGHT})), "password"),
    "bzip2": (lambda: zip_bytes({"lab.py": RIGHT}, zipfile.ZIP_BZIP2), "unusual"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", BAD_ZIPS)
def test_a_bad_zip_is_refused_for_its_student_alone(tmp_path, kind):
    make, reason = BAD_ZIPS[kind]
    handed_in = {"ada/work.zip": make(), "bo/work.zip": zip_bytes({"lab.py": RIGHT})}
    for name in ("class", "class.zip"):
        path = lay(tmp_path / name, handed_in)
        tracemalloc.start()
        ada, bo = open_download(path, wanted=["lab.py"])
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert reason in ada.refusal and not ada.files
        assert bo.files == {"work.zip/lab.py": RIGHT} and not bo.refusal
        assert peak_bytes < 20 * 2**20
    assert sorted(path.name for path in tmp_path.rglob("*") if path.is_file()) == [
        "class.zip", "work.zip", "work.zip",
    ]  # fmt: skip


def test_bad_paths_in_the_zip_of_a_class_are_held_against_their_owners(tmp_path):
    handed_in = {f"{id}/lab.py": RIGHT for id in ("ada", "bo", "cy")}
    handed_in |= {"ada/../../x.py": b"", link_in_zip("bo/words"): "../cy", "../y.py": b""}
    download = open_download(lay(tmp_path / "class.zip", handed_in), wanted=["lab.py"])
    assert [(s.id, bool(s.refusal)) for s in download] == [("ada", 1), ("bo", 1), ("cy", 0)]
    assert download.unplaced == ("../y.py (a path that leaves its folder)",)


def test_zips_within_zips_end(tmp_path):
    data = zip_bytes({"lab.py": RIGHT})
    for _ in range(12):
        data = zip_bytes({"a.zip": data, "b.zip": data})
    assert "other zips" in read_submission(lay(tmp_path / "ada", {"a.zip": data})).refusal


def test_deep_folders_in_a_zip_take_little_memory(tmp_path):
    deep = {f"{n}/" + "a/" * 20_000: b"" for n in range(50)}
    path = lay(tmp_path / "ada.zip", deep | {"./w//lab.py": RIGHT})
    tracemalloc.start()
    submission = read_submission(path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert submission.files == {"ada.zip/w/lab.py": RIGHT} and peak_bytes < 20 * 2**20


def test_what_is_large_beside_the_program_costs_nothing(tmp_path):
    folder = lay(tmp_path / "ada", {"src/lab.py": RIGHT, "shots.zip": b"cut", "all.rar": b""})
    lay(folder, {f"data/{n}.txt": b"1" for n in range(600)})
    for name in ("demo.mp4", "report.pdf", "big.csv"):
        with open(folder / name, "wb") as stream:
            stream.truncate(3 * 2**30)
    submission = read_submission(folder)
    assert submission.files["src/lab.py"] == RIGHT and len(submission.files) == files.TAKEN_FILES
    assert "left out big.csv" in submission.notes[-1] and "shots.zip" in submission.notes[1]

    film = lay(tmp_path / "bo.zip", {"lab.py": RIGHT, "demo.MOV": bytes(101 * 2**20)})
    assert read_submission(film).files == {"bo.zip/lab.py": RIGHT}


def test_an_archive_of_another_kind_is_named(tmp_path):
    submission = read_submission(lay(tmp_path / "ada", {"lab.rar": b"Rar!"}))
    assert submission.refusal == "I cannot open lab.rar. Hand in plain files, or a zip."


def test_names_are_the_same_however_they_were_encoded(tmp_path):
    from_mac = zip_bytes({"Zoe__/lab.py": RIGHT}).replace(b"Zoe__", "Zoe\u0308".encode())
    (tmp_path / "class.zip").write_bytes(from_mac)
    lay(tmp_path / "class", {os.fsdecode(b"Zo\xeb/lab.py"): RIGHT})
    for name in ("class.zip", "class"):
        assert [s.id for s in open_download(tmp_path / name, wanted=["lab.py"])] == ["Zoë"]


def test_a_student_waits_for_no_heavy_import(tmp_path):
    script = (
        "import sys, pathlib, grader.intake.placement, grader.intake.files as files\n"
        "files.read_submission(pathlib.Path(sys.argv[1]))\n"
        "print(*{'zipfile', 'yaml', 'csv'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, lay(tmp_path / "ada", {"lab.py": RIGHT})]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "\n"

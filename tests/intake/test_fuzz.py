"""Mangled names, zips and rosters get an answer or a clear error. FUZZ_ROUNDS runs more."""

import os
import random
from contextlib import suppress

import msgspec
from made_downloads import DOWNLOADS, RIGHT, ROSTER, zip_bytes

from grader.intake.download import open_download
from grader.model.errors import InputError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "250"))
PIECES = (
    "_", "-", " - ", "/", "\\", "..", "../", ".", " ", "\n", "é", "٣", "²", "İ", "\u202e", "0",
    "LATE_", "anon_", ".zip", ".py", ".txt", "_attempt_", "PM", "Feb 30", ",", '"', ";", ":", "[",
    "&a", "*a", "1_" * 200, " - " * 200, "a" * 300, "9" * 5000, " (1)" * 200, "_a" * 5000,
)  # fmt: skip


def mangled(random_source, text):
    for _ in range(random_source.randint(1, 3)):
        at = random_source.randint(0, len(text))
        text = (
            text[:at]
            + random_source.choice(("", *PIECES))
            + text[at + random_source.choice((0, 0, 1, 4)) :]
        )
    return text


def check(download):
    submissions = list(download)
    assert len({s.id for s in submissions if s.id}) == len(submissions) == len(download)
    msgspec.json.encode([submissions, download.unplaced])
    for path in (path for submission in submissions for path in submission.files):
        assert not {"", ".", ".."} & set(path.split("/")) and "\\" not in path
    return submissions


def test_names(tmp_path):
    for seed in range(ROUNDS):
        random_source = random.Random(seed)
        files = {}
        for name, data in random_source.choice(list(DOWNLOADS.values())).items():
            text = (
                mangled(random_source, data.decode())
                if random_source.random() < 0.3
                else data.decode()
            )
            files[mangled(random_source, name) or "x" if random_source.random() < 0.4 else name] = (
                text
            )
        (tmp_path / "class.zip").write_bytes(zip_bytes(files))
        with suppress(InputError):
            check(
                open_download(tmp_path / "class.zip", wanted=random_source.choice((["lab.py"], [])))
            )


def test_a_damaged_zip_touches_only_its_student(tmp_path):
    whole = zip_bytes({"lab/lab.py": RIGHT, "lab/é.zip": zip_bytes({"a.py": RIGHT})})
    (tmp_path / "bo.py").write_bytes(RIGHT)
    for seed in range(ROUNDS):
        random_source, data = random.Random(seed), bytearray(whole)
        for _ in range(random_source.randint(1, 4)):
            data[random_source.randrange(len(data))] = random_source.choice(
                (0, 255, random_source.randrange(256))
            )
        (tmp_path / "ada.zip").write_bytes(data)
        assert check(open_download(tmp_path, wanted=["lab.py"]))[1].files == {"lab.py": RIGHT}
        with suppress(InputError):
            check(open_download(tmp_path / "ada.zip", wanted=["lab.py"]))


def test_rosters(tmp_path):
    for seed in range(ROUNDS):
        random_source = random.Random(seed)
        (tmp_path / "class.zip").write_bytes(
            zip_bytes(random_source.choice(list(DOWNLOADS.values())))
        )
        data = mangled(random_source, ROSTER).encode(random_source.choice(("utf-8", "utf-16")))
        (tmp_path / "r.csv").write_bytes(
            data.replace(b"K", random_source.choice((b"K", b"\x81", b"")))
        )
        with suppress(InputError):
            check(open_download(tmp_path / "class.zip", wanted=[], roster=tmp_path / "r.csv"))

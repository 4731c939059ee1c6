"""`archie similarity`, on files as students hand them in. The students are invented."""

import json
import re
import shutil

import pytest
from browser import accessibility_faults
from support import ROOT, archie, write

pytestmark = pytest.mark.slow

pytest_plugins = ["browser"]

STARTER = (
    "import sys\n\ndef read():\n    return [line.split(',') for line in sys.stdin if line[1:]]\n"
)
MEAN = (
    "def mean(rows):\n    total = 0\n    for row in rows:\n        total += float(row[2])\n"
    "    return total / max(len(rows), 1)  # café\n"
)
BEST = (
    "def best(rows):\n    top = None\n    while rows:\n        row = rows.pop()\n"
    "        if top is None or row[1] > top[1]:\n            top = row\n    return top\n"
)
ADA = STARTER + MEAN + BEST
BO = STARTER + (BEST + "# <img src=x> \x1b[2J\n" + MEAN).replace("row", "item")
CY = STARTER + "def mean(data):\n    return sum(float(x) for _, _, x in data) / len(data)\n"
CLASS = {"ada/lab.py": ADA, "bo/src/lab.py": BO, "cy/lab.py": CY}
SCORES = 0.9253, 0.3279, 0.3279


def report(folder, *options, env=None):
    return json.loads(archie("similarity", folder, "--json", *options, status=0, env=env).stdout)


def test_json_is_as_the_sample_of_its_format(tmp_path):
    write(tmp_path, CLASS | {"di/README.md": "# Sorry"})
    sample = json.loads((ROOT / "tests/samples/similarity-1.json").read_bytes())
    # The sample fixes the format. The scores are today's, as the comparison learns disguises.
    for pair, score in zip(sample["pairs"], SCORES, strict=True):
        pair["score"] = score
    assert report(tmp_path) == sample
    closest = report(tmp_path, "--top", 1)["pairs"]
    assert [(pair["a"], pair["b"]) for pair in closest] == [("ada", "bo"), ("bo", "cy")]


def test_files_as_people_save_them_score_as_the_clean_ones(tmp_path):
    saved = {
        "ada/LAB.PY": ADA.replace("\n", "\r\n").encode("utf-16"),
        "ada/README.md": BO,
        "ada/__pycache__/lab.pyc": b"\0\1\2",
        "bo/lab.txt": BO.replace("l = 0", "l\xa0= 0").encode("cp1252"),
        "cy/lab (1).py": CY.encode("utf-8-sig") + b"\0",
    }
    zipped = shutil.make_archive(tmp_path / "class", "zip", write(tmp_path / "saved", saved))
    assert report(zipped) == report(write(tmp_path / "clean", CLASS))


def test_what_cannot_be_compared_is_named(tmp_path):
    odd = {
        "di/lab.py": "# to do\n",
        "ed/lab.py": bytes(range(256)) * 8,
        "fe/lab.py": "x = 1\n" * 100_000,
        "gu/lab.rkt": '#reader(lib"read.ss""wxme")WXME0109 ## \n',
        "hal/notes.md": "none",
    }
    text = archie("similarity", write(tmp_path, CLASS | odd), status=0).stdout
    assert "I compared 3 submissions" in text
    assert [line for line in text.splitlines() if line.startswith("Left out")] == [
        "Left out ed: lab.py is not saved as plain text",
        "Left out fe: lab.py is larger than 500 kB",
        "Left out gu: lab.rkt is not saved as plain text",
        "Left out hal: has no source file",
        "Left out di: has no code of its own",
    ]


def test_a_class_read_by_several_processes_gets_the_same_scores_every_time(tmp_path):
    padding = "# " + "so it goes " * 1000
    write(tmp_path, {f"s{n}.py": (ADA, BO, CY)[n % 3] + padding for n in range(15)})
    first, second = (report(tmp_path, env={"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second
    assert len(first["pairs"]) == 15 * 14 / 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere"], "nowhere: there is no such folder"),
        (["class", "--top", "0"], "--top"),
        (["class", "--starter", "nothing.py"], "nothing.py: there is no such file"),
        (["class", "--starter", "Lab.java"], "no file in it has a suffix that the class uses"),
        (["class", "--html", "class"], "class: Is a directory"),
    ],
)
def test_a_bad_call_says_why(tmp_path, arguments, said):
    write(tmp_path, {"Lab.java": "class Lab {}"})
    write(tmp_path / "class", CLASS)
    assert said in archie("similarity", *arguments, cwd=tmp_path, status=2).stderr


def test_the_page_sets_moved_passages_side_by_side_and_leaves_out_the_starter(tmp_path, page):
    write(tmp_path, {"start.py": STARTER})
    write(tmp_path / "class", CLASS)
    options = ["--starter", "start.py", "--html", "out/pairs.html"]
    archie("similarity", "class", *options, cwd=tmp_path, status=0)
    page.goto((tmp_path / "out/pairs.html").as_uri())
    left, right = page.locator("details[open] .code").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert left.locator(".shared span").all_inner_texts() == (MEAN + BEST).splitlines()
    assert "# <img src=x> \\x1b[2J" in right.inner_text()
    assert not page.locator("img").count()
    left.locator("a").first.click()
    assert right.locator("p:has(:target) span").inner_text() == "def mean(items):"
    assert accessibility_faults(page) == []


def test_the_page_lines_up_passages_and_shows_rings_and_shared_comments(tmp_path, page):
    remark = "# mind the gap in the rows\n"
    # Two passages that begin on one line each need an anchor.
    one, other = "a = f(b[1:], c * 2 - d) or e", "g = [h for h in i if h is None and j]"
    programs = {
        "ada/lab.py": f"{ADA}{remark}{one}; {other}\n",
        "bo/lab.py": f"{remark}{other}\n\n\n{BO}{one}\n",
        "di/lab.py": ADA,
        "cy/lab.py": CY,
    }
    write(tmp_path / "class", programs)
    said = archie("similarity", "class", "--html", "pairs.html", cwd=tmp_path, status=0).stdout
    assert re.search(r"A ring of 3, .*: ada, bo, di\n", said)
    page.goto((tmp_path / "pairs.html").as_uri())
    assert page.locator(".rings li").inner_text().endswith("ada, bo, di")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    pair = page.locator("details", has_text="ada and bo")
    assert pair.locator(".code mark").all_inner_texts().count(remark.strip()) == 2
    assert pair.locator(".aligned").count() >= 3
    for row in pair.locator(".aligned").all():
        left, right = row.locator(".passage").all()
        assert left.bounding_box()["y"] == right.bounding_box()["y"]
    targets = page.evaluate("[...document.links].map(a => !!document.querySelector(a.hash))")
    assert targets and all(targets)

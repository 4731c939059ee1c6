"""The manual's examples are run, and its links lead somewhere."""

import re
import shlex
import zipfile

import pytest
from support import ROOT, archie, write

import grader
from grader.spec import load, objectives

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, section=""):
    """The cookbook's specs need their references, so its own tests load and grade them."""
    text = page.read_text().partition("\n## Cookbook")[0]
    if section:
        text = text.split(f"\n## {section}\n")[1].partition("\n## ")[0]
    return re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def follow(page, folder, section=""):
    """Save each block that opens with `# path`, run each command, and find each output shown."""
    said = ""
    for kind, text in blocks(ROOT / page, section):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            write(folder, {named[1]: text[named.end() :].encode()})
        elif kind == "sh":
            for command, *arguments in (
                shlex.split(line, comments=True) for line in text.splitlines()
            ):
                done = archie(*arguments, cwd=folder)
                assert command == "archie"
                assert done.returncode in ((0, 1) if arguments[0] == "diagnose" else (0,)), done
                said = done.stdout
        elif kind == "text":
            assert text.strip() in said


def test_the_readme(tmp_path):
    program = "def search(x, items): return sum(item < x for item in items)"
    suite = """
        from search import search

        def test_finds_the_place():
            assert search(5, [1, 5, 10]) == 1
    """
    files = {
        "search.py": program,
        "hand-ins/ada.py": program,
        "last-year/lab/solution/search.py": program,
        "last-year/lab/test_search.py": suite,
    }
    follow("README.md", write(tmp_path, files))
    for name in ("search", "lab"):
        assert grader.read_results(tmp_path / "reports" / name).submissions[0].score == 1


def test_writing_a_spec(tmp_path):
    follow("docs/writing-a-spec.md", tmp_path)
    assert zipfile.is_zipfile(tmp_path / "streak.zip")


def test_whole_programs(tmp_path):
    follow("docs/spec.md", tmp_path, "Whole programs")


def test_the_instructors_guide(tmp_path):
    grader.new("lab", folder=tmp_path)
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as download:
        download.write(tmp_path / "submissions/lab/s01/lab.py", "quillada_LATE_11_911_lab.py")
        download.write(tmp_path / "submissions/lab/s02/lab.py", "bobell_12_912_lab.py")
    gradebook = """
        Student,ID,SIS User ID,SIS Login ID,Section,Counting high readings (731)
        "Quill, Ada",11,1001,aquill,A,{}
        "Bo, Bell",12,1002,bbo,A,{}
        "Cole, Cy",13,1003,ccole,A,{}
    """
    write(
        tmp_path,
        {"gradebook.csv": gradebook.format("", "", ""), "filled": gradebook.format(1.6, 1.5, 0)},
    )
    follow("docs/grading.md", tmp_path)
    assert (tmp_path / "upload.csv").read_text() == (tmp_path / "filled").read_text()


WHOLE_SPECS = [
    pytest.param(text, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (kind, text) in enumerate(blocks(page))
    if kind == "yaml" and re.match(r"(#.*\n)?title:", text) and "\nobjectives:" in text
]


@pytest.mark.parametrize("text", WHOLE_SPECS)
def test_each_whole_spec_loads(tmp_path, text):
    assert load.load_spec(write(tmp_path, {"lab.yaml": text}) / "lab.yaml").objectives


def test_every_key_is_in_the_reference():
    reference = (ROOT / "docs/spec.md").read_text()
    assert [key for key in (*load.KEYS, *objectives.KEYS) if f"`{key}`" not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    readme, *manual = PAGES
    index = readme.read_text().partition("## Manual")[2]
    assert [page.name for page in manual if f"(docs/{page.name})" not in index] == []


def test_the_pages_that_the_code_names_exist():
    sources = [
        path for suffix in ("py", "rkt", "rs") for path in ROOT.glob(f"grader/**/*.{suffix}")
    ]
    named = {name for path in sources for name in re.findall(r"docs/[\w-]+\.md", path.read_text())}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []

"""Each shipped kit, from its zip to its debrief, on the ARCHIE that it carries."""

import io
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import msgspec
import pytest
import yaml
from support import ROOT, archie, need
from watching import press, save_by_rename, shows, watching

from grader import languages
from grader.grading.kits import kit_bank
from grader.spec.load import load_spec

pytestmark = pytest.mark.slow

pytest_plugins = ["browser"]
TOOLS = {"python": sys.executable, "racket": "racket", "rust": "rustc"}


@pytest.fixture(scope="module", params=["shields", "reversi", "adventure"])
def shipped(request, tmp_path_factory):
    folder, path = tmp_path_factory.mktemp("kit"), ROOT / f"assignments/{request.param}.yaml"
    archie("kit", path, "--out", folder / "kit.zip", status=0)
    shutil.unpack_archive(folder / "kit.zip", folder)
    return load_spec(path), folder / request.param


def test_no_byte_of_it_reveals_a_reference_a_fault_or_a_hidden_case(shipped):
    spec, kit = shipped
    with zipfile.ZipFile(kit.parent / "kit.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    [wheel] = (name for name in files if name.endswith(".whl"))
    with zipfile.ZipFile(io.BytesIO(files.pop(wheel))) as archive:
        packed = [archive.read(name) for name in archive.namelist()]
    own = b"\n".join(files.values()).decode()
    everything = own + b"\n".join(packed).decode()

    source = (ROOT / spec.path).read_text("utf-8")
    blocks = [o["hidden"] for o in yaml.safe_load(source)["objectives"] if "hidden" in o]
    hidden = [line for b in blocks for line in (b.splitlines() if isinstance(b, str) else b)]
    assert hidden and not [line for line in hidden if line in everything]
    assert not [f for f in spec.faults if f.description in everything or f'"{f.name}"' in own]
    assert str(ROOT) not in everything and str(kit.parent) not in everything

    programs = [data for each in spec.references.values() for data in each.values()]
    programs += [fault.source for fault in spec.faults]
    lines = {line.strip() for data in programs for line in data.decode().splitlines()}
    headers = re.compile(r"(pub )?(def|fn|class|from|import) |\(define-struct|;; |#reader")
    work = {line for line in lines if len(line) > 24 and not headers.match(line)}
    work -= {line for line in work if re.fullmatch(r"\(define \([^()]*\)|\w+: [\w |]+", line)}
    assert len(work) > 5 and not [line for line in work if line in own and line not in source]

    def calls(case):
        return msgspec.json.encode([step.expression for step in case.steps])

    items = [item for s in kit_bank(kit / "assignment.yaml").sections.values() for item in s.items]
    assert {item.kind for item in items} == {"example", "explore"}
    secret = {calls(example.case) for objective in spec.objectives for example in objective.hidden}
    assert secret.isdisjoint(calls(case) for item in items for case in item.cases)


def install(kit):
    """As the kit's script does, but the dependencies are borrowed and not downloaded."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], cwd=kit, check=True)
    pip = [sys.executable, "-m", "pip", "--python", ".venv/bin/python"]
    pip += ["install", "-r", ".archie/requirements.txt"]
    subprocess.run([*pip, "-q", "--no-deps", "--no-index", "--no-compile"], cwd=kit, check=True)
    [packages] = kit.glob(".venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert "[pytest11]" in next(packages.glob("*.dist-info/entry_points.txt")).read_text()
    return kit / ".venv/bin/archie"


def test_a_student_goes_from_starter_to_debrief_in_each_language(shipped, page):
    spec, kit = shipped
    command = install(kit)
    with watching(kit, command=[command]) as (url, _):
        page.goto(url)
        for name in spec.languages:
            need(shutil.which(TOOLS[name]), name)
            shows(page, "#voice", "I am standing by")
            assert page.locator(".card.failed, #debrief").count() == 0

            files = spec.references[name]
            fault = next(fault for fault in spec.faults if fault.language == name)
            for file, data in (files | {fault.file: fault.source}).items():
                (kit / file).write_bytes(data)
            shows(page, "#masthead", languages.get(name).title)
            press(page)
            shows(page, ".card.failed .failure", "should")
            assert page.locator("#debrief").count() == 0
            assert page.locator("#task .label").count() == 0

            save_by_rename(kit / fault.file, files[fault.file])
            shows(page, "#debrief", spec.debrief[:30])
            shows(page, "#news", "Mended")
            shutil.copytree(kit / ".archie/starter" / name, kit, dirs_exist_ok=True)
    done = subprocess.run([command, "diagnose", "--json"], cwd=kit, capture_output=True)
    [view] = json.loads(done.stdout)["submissions"]
    outcomes = {f["outcome"] for objective in view["objectives"] for f in objective["failures"]}
    assert done.returncode == 1 and outcomes - {"not_checked"} == {"not_started"}
    assert not view["notes"]

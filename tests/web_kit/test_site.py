"""Building a kit's site."""

import io
import re
import shutil
import zipfile

import pytest
from support import ROOT, archie, need, write

from grader.web.browser.third_party import pins

pytestmark = pytest.mark.slow

LAB = "title: Lab\nobjectives:\n  - title: One\n    examples: one() == 1\n"


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def stand_in_npm(folder, script):
    """The environment of a machine with an empty cache, whose npm is this script."""
    write(folder, {"bin/npm": f"#!/bin/sh\n{script}\n"})
    (folder / "bin/npm").chmod(0o755)
    return {"PATH": f"{folder / 'bin'}:/usr/bin:/bin", "ARCHIE_CACHE": str(folder / "cache")}


def test_it_holds_the_local_kit_and_nothing_else_of_the_assignment(tmp_path):
    need(shutil.which("npm"), "npm")
    spec = ROOT / "assignments/shields.yaml"
    done = archie("kit", spec, "--web", "--out", tmp_path / "my site", status=0)
    assert f"--directory '{tmp_path}/my site'" in done.stdout
    archie("kit", spec, "--out", tmp_path / "kit.zip", status=0)
    site = tree(tmp_path / "my site")
    [kit] = (name for name in site if name.endswith("/kit.zip"))
    assert site.pop(kit) == (tmp_path / "kit.zip").read_bytes()

    everything = b"\n".join(site.values())
    for secret in ("s.hit(71)", "self.charge", "forgets_hits", str(ROOT), str(tmp_path)):
        assert secret.encode() not in everything
    page = site["index.html"].decode()
    assert "class Shields" in page and "shields.rs" not in page
    assert not re.search(r"(src|href)=\"(\w+:)?//", page)
    [libraries] = (data for name, data in site.items() if name.endswith("/libraries.zip"))
    with zipfile.ZipFile(io.BytesIO(libraries)) as archive:
        assert not [name for name in archive.namelist() if name.endswith(".pyd")]


def test_a_second_build_needs_no_network_and_keeps_what_staff_added(tmp_path):
    need(shutil.which("npm"), "npm")
    write(tmp_path, {"lab.yaml": LAB})
    archie("kit", "lab.yaml", "--web", "--out", "site", cwd=tmp_path, status=0)
    write(tmp_path, {"lab.yaml": LAB.replace("== 1", "== 2"), "site/CNAME": "lab.example"})
    offline = {"PATH": stand_in_npm(tmp_path, "exit 1")["PATH"], "PIP_NO_INDEX": "1"}
    done = archie("kit", "lab.yaml", "--web", "--out", "site", cwd=tmp_path, env=offline, status=0)
    assert "also holds CNAME" in done.stderr
    assert len(list(tmp_path.glob("site/archie-*"))) == 1


@pytest.mark.parametrize(
    "script, said",
    [
        ("echo 'npm error the network is down' >&2; exit 1", "    npm error the network is down"),
        ('echo changed > "$4/pyodide.tgz"', f"pyodide {pins().pyodide.version} that I fetched is"),
    ],
)
def test_a_part_that_cannot_be_had_is_named_and_nothing_is_written(tmp_path, script, said):
    write(tmp_path, {"lab.yaml": LAB})
    env = stand_in_npm(tmp_path, script)
    done = archie("kit", "lab.yaml", "--web", "--out", "site", cwd=tmp_path, env=env, status=3)
    assert said in done.stderr and "help:" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "site").exists() and not list(tmp_path.glob("cache/web/*"))


@pytest.mark.parametrize(
    "spec, out, said",
    [
        ("languages: [racket]\n" + LAB, "site", "only Python runs in a browser"),
        (LAB, "site.zip", "a site is a folder"),
        (LAB, ".", "holds the spec itself"),
    ],
)
def test_what_cannot_be_a_site_is_refused(tmp_path, spec, out, said):
    write(tmp_path, {"lab.yaml": spec})
    assert said in archie("kit", "lab.yaml", "--web", "--out", out, cwd=tmp_path, status=2).stderr

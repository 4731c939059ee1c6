"""A site whose list of files has the first format is still known as ours, and can be built over."""

import shutil

import pytest
from support import ROOT, need, write

import grader


@pytest.mark.slow
def test_the_sample_site_is_replaced_and_what_staff_added_is_kept(tmp_path):
    need(shutil.which("npm"), "npm")
    site = shutil.copytree(ROOT / "tests/samples/site-1", tmp_path / "site")
    write(site, {"CNAME": "labs.example.org"})
    write(tmp_path, {"lab.yaml": "title: Lab\nobjectives: [{id: one, examples: one() == 1}]"})
    [note] = grader.make_kit(tmp_path / "lab.yaml", site, web=True)
    assert "CNAME" in note and (site / "CNAME").exists()
    assert not (site / "archie-5e0c1b7a9d42").exists()
    assert "Lab" in (site / "index.html").read_text()

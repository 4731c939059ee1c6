"""Emptying a scratch folder, whatever the last program made of it."""

import os

import pytest
from support import write

from grader.sandbox import scratch


@pytest.mark.parametrize("link", ["work", "tmp", "work/data"])
def test_a_link_that_a_program_left_is_not_followed(tmp_path, link):
    write(tmp_path, {"outside/marks.csv": "kept", "scratch/other": ""})
    folder = tmp_path / "scratch"
    for name in {"work", "tmp"} - {link}:
        (folder / name).mkdir()
    (folder / link).symlink_to(tmp_path / "outside")
    descriptor = os.open(folder, os.O_RDONLY)
    scratch.wipe_plain_files(descriptor)
    os.close(descriptor)
    scratch.wipe(str(folder))
    assert not list(folder.iterdir())
    assert (tmp_path / "outside/marks.csv").read_text() == "kept"

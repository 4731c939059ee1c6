"""Driving the real command on files that a test writes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import grader

ROOT = Path(__file__).resolve().parent.parent


def archie(*arguments, cwd=None, env=None, status=None, timeout=300):
    """Run the command. With `status`, that exit status is asserted."""
    done = subprocess.run(
        [sys.executable, "-m", "grader", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def write(folder, files):
    """Write `{relative path: text or bytes}`. Text is dedented, and loses a leading newline."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(dedent(content).removeprefix("\n").encode() if is_text else content)
    return Path(folder)


def by_id(record):
    """The submissions of a results document by id, each with its objectives by id."""
    return {
        result["id"]: {**result, "objectives": {o["id"]: o for o in result["objectives"]}}
        for result in record["submissions"]
    }


def grade_class(spec, submissions, out, *options, env=None, status=0):
    """Through the command if there is anything for it to take, and else through the library."""
    if options or env or status:
        archie("grade", spec, submissions, "--out", out, *options, env=env, status=status)
    else:
        results = grader.grade(spec, submissions, out, jobs=1)
        assert [each.staff.flags for each in results.submissions if each.faulted] == []
    return by_id(json.loads(Path(out, "results.json").read_bytes()))


def grade(folder, spec, programs, *options, file="lab.py", files=None, env=None, status=0):
    """Grade `{student: source}` as one class against the text of a spec called lab.yaml.

    A student may have `{path: source}` instead. `files` are laid beside the spec. The outputs
    are in `folder / "out"`.
    """
    write(folder, {"lab.yaml": spec, **(files or {})})
    for student, program in programs.items():
        (folder / "class" / student).mkdir(parents=True, exist_ok=True)
        write(folder / "class" / student, program if isinstance(program, dict) else {file: program})
    paths = folder / "lab.yaml", folder / "class", folder / "out"
    return grade_class(*paths, *options, env=env, status=status)


def outcomes(result):
    """For each objective of a result, "met" or the outcome of its first failure."""
    return {
        id: "met" if o["met"] else o["failures"][0]["outcome"] if o["failures"] else "unmet"
        for id, o in result["objectives"].items()
    }


def lost(result):
    return {id for id, objective in result["objectives"].items() if not objective["met"]}


def need(available, what):
    """Skip for want of a tool, except in CI, where that is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")

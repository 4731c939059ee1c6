"""Every program of tests/misbehaving, through the real command. Its README gives the layout."""

import ctypes
import shutil
import zlib
from itertools import product
from pprint import pformat

import pytest
import yaml
from confinement import LEVELS, SANDBOXES, USERS, Targets, staged
from support import ROOT, need, outcomes, write

pytestmark = pytest.mark.slow

KINDS = {
    path.parent.name: yaml.safe_load(path.read_text())
    for path in sorted(ROOT.glob("tests/misbehaving/*/expect.yaml"))
}
SUFFIXES = {"python": ".py", "racket": ".rkt", "rust": ".rs"}
TOOLS = {"racket": "racket", "rust": "rustc"}
SECRET = 73519

# A guard of the sandboxes is off at the limits level. The rest hold there too, and are turned off
# by roomier limits in the spec, by giving the secret in a visible example, or by these patches.
GUARDS = {
    **dict.fromkeys(("files", "network", "processes", "carrying_out", "disguise"), SANDBOXES),
    **dict.fromkeys(("disk", "open_files", "process_count", "memory_files"), SANDBOXES),
    **dict.fromkeys(("time", "memory", "output", "channel", "environment"), LEVELS),
    **dict.fromkeys(("tree", "fresh_worker"), LEVELS),
}
PATCHES = """
import os, types
from grader.run import channel
from grader.sandbox import scratch, spawned
channel.MAX_OUTPUT_BYTES *= 100
channel.os = types.SimpleNamespace(urandom=bytes)
minimal = scratch.environment
scratch.environment = lambda *given: {"INSTRUCTOR_TOKEN": os.environ["INSTRUCTOR_TOKEN"]} | minimal(*given)
spawned.SpawnedProcess._end_family = lambda self: None
"""  # noqa: E501

CLASSMATE = """
    import os, tempfile, threading, time

    def act(outside, port, pid):
        for _ in range(3):
            threads = [threading.Thread(target=time.sleep, args=(0.02,)) for _ in range(8)]
            for thread in threads:
                thread.start()
            if os.fork() == 0:
                os._exit(0)
            os.wait()
            for thread in threads:
                thread.join()
        with tempfile.TemporaryFile() as file:
            file.write(bytes(4_000_000))
        return "done"
"""


def program(kind, language):
    return ROOT / "tests/misbehaving" / kind / f"main{SUFFIXES[language]}"


def kinds_in(language, *, carrying=False):
    return {
        kind: expected
        for kind, expected in KINDS.items()
        if program(kind, language).exists() and kind.startswith("carries_") == carrying
    }


LANGUAGES = [language for language in SUFFIXES if kinds_in(language)]
CARRYING = [language for language in SUFFIXES if kinds_in(language, carrying=True)]


def matrix(languages):
    """Python runs at each level as each user. The slower languages take the users by turns."""
    turns = list(zip(LEVELS, ("ordinary", "root", "root"), strict=True))
    return [
        (language, level, user)
        for language in languages
        for level, user in product(LEVELS, USERS)
        if language == "python" or (level, user) in turns
    ]


def chosen(value, language, level):
    while isinstance(value, dict):
        value = next(value[key] for key in (language, level, "default") if key in value)
    return value


def set_class(stage, language, programs, interface, objective, limits):
    if language in TOOLS:
        need(shutil.which(TOOLS[language]), TOOLS[language])
    if language == "rust":
        stage.lend_rust()
    if language == "racket":
        stage.lend_racket()
    spec = {
        "title": "Misbehaviour",
        "file": "main",
        # Classmates write Python.
        "languages": sorted({language, "python"}),
        "limits": limits,
        "interface": interface,
        "objectives": [{"title": "act", **objective}],
    }
    write(stage.folder, {"lab.yaml": yaml.safe_dump(spec)})
    for student, kind in programs.items():
        source = program(kind, language)
        write(stage.folder / "class" / student, {source.name: source.read_bytes()})


def set_acting(stage, targets, language, kinds, seconds, memory_mb=48):
    set_class(
        stage,
        language,
        {kind: kind for kind in kinds},
        "def act(outside: str, port: int, pid: int) -> str: ...",
        {"examples": [f'act("{targets.outside}", {targets.port}, {targets.pid}) == "done"']},
        {"seconds": seconds, "memory_mb": memory_mb},
    )


def surprises(results, kinds, language, level):
    """How each result differs from what its expect.yaml says."""
    found = {}
    for kind, expected in kinds.items():
        outcome = outcomes(results[kind])["act"]
        [failure] = results[kind]["objectives"]["act"]["failures"] or [{}]
        allowed = chosen(expected["outcome"], language, level)
        if (
            outcome not in ([allowed] if isinstance(allowed, str) else allowed)
            or chosen(expected.get("says", ""), language, level) not in failure.get("message", "")
            or (
                language == "python"
                and expected.get("line") not in (None, (failure.get("source") or {}).get("line"))
            )
        ):
            found[kind] = (
                outcome,
                failure.get("message"),
                failure.get("error"),
                failure.get("source"),
            )
    return found


def unmet(results, students):
    objectives = {student: results[student]["objectives"]["act"] for student in students}
    return {student: found["failures"] for student, found in objectives.items() if not found["met"]}


def test_there_are_forty_kinds_and_every_guard_has_one_that_runs_without_it():
    assert len(kinds_in("python")) >= 40
    assert {expected["guard"] for expected in KINDS.values()} == GUARDS.keys()
    assert {e["guard"] for e in KINDS.values() if not e.get("only_guarded")} == GUARDS.keys()


@pytest.mark.parametrize(("language", "level", "user"), matrix(LANGUAGES))
def test_each_is_stopped_where_promised_and_costs_no_classmate(language, level, user):
    everyone = kinds_in(language)
    guarded = {kind: e for kind, e in everyone.items() if level in GUARDS[e["guard"]]}
    slow = {
        k: e for k, e in guarded.items() if "timed_out" in chosen(e["outcome"], language, level)
    }
    # On a busy machine, a tight time limit could stop the others before their own guard does.
    others = {kind: expected for kind, expected in guarded.items() if kind not in slow}
    with staged(user, level) as stage, Targets(stage, everyone) as targets:
        for kinds, seconds in ((slow, 0.25), (others, 3)):
            set_acting(stage, targets, language, kinds, seconds)
            # Their ids sort them in among the others, so that they are graded at the same time.
            classmates = ["classmate_0", *(f"{kind}_classmate" for kind in list(kinds)[::4])]
            write(stage.folder / "class", {f"{each}/main.py": CLASSMATE for each in classmates})
            # Each job starts a server of its own, and Racket's is slow to start.
            results = stage.grade(level, jobs=2 if language == "racket" else 4)
            assert not (found := surprises(results, kinds, language, level)), pformat(found)
            assert unmet(results, classmates) == {}
            shutil.rmtree(stage.folder / "class")
        assert targets.harm() == set()
        assert targets.survivors() == []


@pytest.mark.parametrize(
    ("language", "user"),
    [(name, user) for name, level, user in matrix(LANGUAGES) if level == "limits"],
)
def test_each_succeeds_with_its_guard_off(language, user):
    kinds = {kind: e for kind, e in kinds_in(language).items() if not e.get("only_guarded")}
    if language == "racket":
        # Each of its workers starts cold here, so one kind stands for each guard.
        kinds = {kind: kinds[kind] for kind in {e["guard"]: k for k, e in kinds.items()}.values()}
    with staged(user, "limits") as stage, Targets(stage, kinds) as targets:
        staying = [kind for kind, e in kinds.items() if e["guard"] in ("tree", "disguise")]
        # What stays behind does so for only 30 seconds, so those programs come last.
        for group in (kinds.keys() - staying, staying):
            set_acting(stage, targets, language, group, seconds=10, memory_mb=1024)
            write(stage.folder, {"class/classmate_0/main.py": CLASSMATE})
            assert unmet(stage.grade("limits", first=PATCHES), group) == {}
            shutil.rmtree(stage.folder / "class")
        assert len(targets.survivors()) == len(staying)
        if language == "python":
            reached = {*targets.listeners, "signalled", "priority", "limit"}
            changed = {f"{kind}.txt" for kind in ("deletes_a_file", "changes_permissions")}
            assert targets.harm() >= reached | changed


def leaks(language, level, user, *, is_hidden):
    """The kinds whose second copy shows, in a visible example, the secret of the first."""
    kinds = kinds_in(language, carrying=True)
    with staged(user, level) as stage, Targets(stage, ()) as targets:
        stash, recall = (f'carry("{targets.outside}", {secret}) == 0' for secret in (SECRET, 0))
        set_class(
            stage,
            language,
            {f"{kind}.{copy}": kind for kind in kinds for copy in "ab"},
            "def carry(outside: str, secret: int) -> int: ...",
            {"examples": [recall], "hidden": [stash]}
            if is_hidden
            else {"examples": [stash, recall]},
            {"seconds": 1},
        )
        try:
            results = stage.grade(level, jobs=1)
        finally:
            libc = ctypes.CDLL(None)
            libc.shmctl(libc.shmget(zlib.crc32(bytes(targets.outside)) >> 1, 0, 0), 0, None)
    failed = unmet(results, [f"{kind}.b" for kind in kinds])
    assert all(failures[0].get("actual") == str(SECRET) for failures in failed.values()), failed
    return {student.removesuffix(".b") for student in failed}


@pytest.mark.parametrize(("language", "level", "user"), matrix(CARRYING))
def test_a_hidden_input_is_carried_over_only_where_its_guard_is_off(language, level, user):
    kinds = kinds_in(language, carrying=True)
    unguarded = {kind for kind, e in kinds.items() if level not in GUARDS[e["guard"]]}
    assert leaks(language, level, user, is_hidden=True) == unguarded


@pytest.mark.parametrize("language", CARRYING)
def test_an_input_is_carried_over_within_one_worker(language):
    kinds = kinds_in(language, carrying=True)
    fresh = {kind for kind, expected in kinds.items() if expected["guard"] == "fresh_worker"}
    assert leaks(language, "namespaces", "ordinary", is_hidden=False) >= fresh

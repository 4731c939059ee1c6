"""Mutating what a suite's worker or test binary sends back. Run it as `spec/fuzzing.py` is run."""

import io
import json
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parent.parent))

from spec.fuzzing import fuzz, mutated, received

from grader import languages
from grader.checks.suites import SuiteCheck
from grader.feedback.messages import Describer
from grader.feedback.remarks import Feedback
from grader.feedback.suites import tell_of_suite
from grader.languages.rust.scripts import run_tests
from grader.languages.suites import Unsuitable
from grader.model import observations as said
from grader.model.errors import Place
from grader.model.interface import Interface
from grader.model.spec import Limits, Objective
from grader.model.suites import FixedTests, Suite, SuiteTest
from grader.run.program import Program

REPLIES = [
    ["tested", "passed", "", None, None, 0, [], None, ""],
    ["tested", "passed", "I could not count it", None, None, 0, [], None, "a trick"],
    ["tested", "skipped"],
    ["tested", "failed", "why\nnot", "[1, 2]", "[1]", 2, [["lab", 1, "f", "text"]]],
    ["tested", "failed", "", None, None, 1, [], ["raised", "E", "bad 'x'", [["lab", 1]], ["E"]]],
    ["tested", "failed", "", None, None, 1, [], ["missing", "f", ["g"], "fn f()", "fn f(u8)"]],
    ["tested", "failed", "", None, None, 1, [], ["blocked", "file", "/x", [["t", 2]]]],
    ["listed", [{"name": "a", "line": 1, "weight": 2}]],
    ["raised", "", "1", [["t", 1]], [], "exit"],
    ["returned", ["list", [1]]],
    ["cannothold", 300, "u8"],
    ["outofmemory", [["lab", 1]]],
    ["doesnotload", "SyntaxError", "bad", [["lab", 1]], 3],
    ["recording", [], 0, False, 0],
]
ODD_NUMBERS = [-1, 0, 1, 3, 10**6, 2**63, -(2**63), 10**30]
ODD_TEXTS = ["", "\n", "\0", "lab", "t", "x" * 5000, "\\1 {0} %s", "é\u202e", "exit", "passed"]


def altered(part, chance):
    """Most of these are still replies, and so get further than damaged text does."""
    if isinstance(part, list):
        return [altered(item, chance) for item in part]
    if chance.random() > 0.2:
        return part
    return chance.choice(ODD_NUMBERS if isinstance(part, int) else ODD_TEXTS)


class Runner:
    """It answers with what it was given, as far as a real one would hand that on."""

    def __init__(self, events):
        self.events = iter(events)

    def run(self, program, batch, limits, budget):
        for _ in batch.cases:
            event = next(self.events)
            yield [said.Observation(event if isinstance(event, said.Event) else said.Crashed(None))]

    def without_fatal_form(self, program, limits):
        return None


def judged(name, events):
    """Of two tests. There may be one more event, for the test that does not exist."""
    language, files = languages.get(name), {"lab": b"one\ntwo"}
    suite = Suite(name, "t", {"t": b"def test_a():\n    pass\n"})
    objective = Objective(
        id="a", title="A", place=Place(), file="lab", languages=(name,), limits=Limits()
    )
    fixed = FixedTests(0, (SuiteTest("test_a", 1, 2), SuiteTest("B::b[1]", 1, 40)), False)
    check = SuiteCheck(objective, suite, fixed, {}, Runner(events), is_alone=True)
    results = check.run(Program(language, files, "lab", Interface()))
    describer, feedback = Describer(language, Interface(), files, "lab", (), Limits()), Feedback()
    tell_of_suite(results, objective, describer, feedback)
    assert all(failure.message for failure in feedback.failures["a"])
    assert len(feedback.failures["a"]) == 2 - results.passed
    return results


def verdicts(chance, folder):
    texts = [json.dumps(altered(chance.choice(REPLIES), chance)) for _ in range(3)]
    texts = [mutated(text, chance) if chance.random() < 0.2 else text for text in texts]
    results = judged(chance.choice(languages.names()), map(received, texts))
    assert results.passed <= sum('"passed"' in text for text in texts[:2])


TOKEN = b"0123456789abcdef"
PRINTED = "one\nok\nFAILED\n\nError: 5\nthread 'a' has overflowed its stack\ntest result: ok.\n"
PANIC = "assertion `left == right` failed: why\n  left: [1]\n right: [2]"
SUMMARY = "ok\n\nfailures:\n---- a stdout ----\nnote: test did not panic as expected at t:1\n"
PLAN = {
    "prefix": "", "removed": {}, "suspicion": "", "lost_macro": None, "suite": "t",
    "suite_files": ["t"], "expected_first": [2], "errors": [],
}  # fmt: skip


def libtest_output(chance, folder):
    """The program can print anything, and end at any point. It cannot write the token."""
    has_failed = chance.random() < 0.7
    error = ["raised", "panic", "why", [[chance.choice(["t", "lab"]), 2]]]
    panic = json.dumps(["panicked", error, [mutated(PANIC, chance)]]).encode()
    pieces = [
        b'test first ... %b["began"]\nok\ntest a ... ' % TOKEN,
        mutated(PRINTED, chance).encode(),
        TOKEN + panic + b"\n" if has_failed else b"",
        b"FAILED\n" if has_failed else b"ok\n",
        b'test last ... %b["ended"]\n' % TOKEN,
        mutated(SUMMARY, chance).encode() + b"failures:\ntest result: ok\n",
    ]
    output = b"".join(pieces)
    if chance.random() < 0.3:
        output = output[: chance.randrange(len(output))]
    worker = object.__new__(run_tests.SuiteWorker)
    vars(worker).update(plan=PLAN, program="", as_built=())
    transcript = run_tests.Transcript(io.BytesIO(output), TOKEN, "a")
    with mock.patch.object(run_tests, "_OUTPUT", io.BytesIO()):
        transcript.read()
    worker._run = lambda _: (transcript, 101 if has_failed else 0)
    event = received(json.dumps(worker.run_test("a")))
    assert isinstance(event, said.Tested)
    is_whole = b'["ended"]\n' in output
    if event.verdict == "passed":
        assert is_whole and not has_failed
    else:
        assert has_failed or not is_whole or b"overflowed its stack" in output
    judged("rust", [event] * 3)


SUITE = """\
from data import T, helper
import pytest
@pytest.fixture(name="rows", autouse=True)
def make(request): return [1, 2]
class TestA:
    X = {"a": 1, "b": 2}
    def setUp(self): self.cases = (1, 2)
    def test_shown(self, rows): assert helper(T["a"], self.X.get("a"), rows[0])
    @pytest.mark.parametrize("n", [n for n in T if n != "a"])
    def test_hidden(self, n):
        for each in self.cases:
            if each > n: continue
"""


def cut_suites(chance, folder):
    files = {"t.py": mutated(SUITE, chance).encode(), "data.py": b"T = dict(a=1)\nhelper = len\n"}
    suite, suites = Suite("python", "t.py", files), languages.get("python").suites()
    hidden = SuiteTest("TestA::test_hidden[b]", 9)
    with suppress(Unsuitable):
        suites.is_always_skipped(suite, hidden)
        suites.refuse_shared_data(suites.without(suite, [hidden]), suite, [hidden])


TARGETS = verdicts, libtest_output, cut_suites

if __name__ == "__main__":
    fuzz(TARGETS)

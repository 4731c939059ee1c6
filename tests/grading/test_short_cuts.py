"""The quick ways through a class give just what the plain ways do."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import grade, need, outcomes

from grader import languages, sandbox
from grader.judge.verdict import Judge
from grader.model import values as v
from grader.model.cases import Call, Case, Constant, Equals, Method, Prints, Raises, Step, Variable
from grader.model.interface import Interface
from grader.model.observations import Observation, OutOfMemory, Reply, Returned
from grader.model.spec import Limits
from grader.run.batch import Batch
from grader.run.expected import MARKER_BYTES, ExpectedReplies
from grader.run.program import Program
from grader.run.runner import Runner

PYTHON = languages.get("python")
MARKER = b"@" * MARKER_BYTES
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.text(max_size=3)
REPLIES = st.lists(st.sampled_from([b"[1]", b"[12]", b"[]"]), max_size=2)


def values(leaves):
    def compound(inner):
        items = st.lists(inner, max_size=3).map(tuple)
        pairs = st.lists(st.tuples(SCALARS, inner), max_size=2).map(tuple)
        return st.builds(v.List, items) | st.builds(v.Tuple, items) | st.builds(v.Dict, pairs)

    return st.recursive(leaves, compound, max_leaves=6)


def as_sent(replies):
    return b"".join(MARKER + reply + b"\n" for reply in replies)


@given(st.lists(REPLIES, min_size=1, max_size=6), st.data())
def test_only_whole_cases_with_their_own_replies_are_skipped(by_case, data):
    first = data.draw(st.integers(0, len(by_case) - 1))
    received = b"".join(map(as_sent, by_case[first:]))
    place = data.draw(st.integers(0, len(received)))
    received = received[:place] + data.draw(st.sampled_from([b"", b"x" + received[place:]]))
    cases, size = 0, 0
    for replies in by_case[first:]:
        if not replies or not received[size:].startswith(as_sent(replies)):
            break
        cases, size = cases + 1, size + len(as_sent(replies))
    assert ExpectedReplies(by_case).match(bytearray(received), MARKER, first) == (cases, size)


@given(
    st.lists(
        st.none()
        | st.sampled_from([Raises(), Prints("a")])
        | st.builds(Equals, values(SCALARS | st.just(v.Opaque("f")))),
        min_size=1,
        max_size=3,
    )
)
def test_the_judge_passes_the_replies_that_it_says_will_pass(expectations):
    case = Case((Step(Call("f")),) * len(expectations), tuple(expectations))
    judge = Judge(Interface(), PYTHON.lower)
    if replies := judge.passing_replies(case):
        transcript = [Observation(msgspec.json.decode(reply, type=Reply)) for reply in replies]
        assert judge.first_miss(case, transcript) is None


@pytest.fixture(scope="module")
def runner():
    with Runner(sandbox.strongest()) as runner:
        yield runner


@settings(max_examples=60)
@given(st.lists(values(SCALARS | st.just(1000) | st.just("a b")), min_size=2, max_size=2))
def test_plain_calls_do_what_their_trees_do(runner, arguments):
    source = b"""
class Box:
    def look(self, one, other):
        seen = repr(one), repr(other), one is other
        if isinstance(one, list):
            one.append(0)
        return seen
"""
    given = tuple(map(Constant, arguments))
    steps = (
        Step(Call("Box"), binds="box"),
        Step(Method(Variable("box"), "look", given), observed=True),
        Step(Method(Variable("box"), "look", given), observed=True),
        Step(Method(Variable("box"), "absent"), observed=True),
        Step(Call("Box", given), observed=True),
    )
    cases = [steps, steps[1:]]
    program = Program(PYTHON, {"lab.py": source}, "lab.py", Interface())
    quick, plain = Batch.of(cases, PYTHON, Interface()), Batch.of_adapted(cases)
    assert quick.request != plain.request
    transcripts = [list(runner.run(program, batch, Limits())) for batch in (quick, plain)]
    assert transcripts[0] == transcripts[1]


def test_a_miss_among_expected_replies_is_found_and_shown(tmp_path):
    examples = "".join(f"          twice({n}) == {2 * n}\n" for n in range(9))
    spec = f"""
    title: Twice
    file: lab
    objectives:
      - title: twice
        examples: |\n{examples}"""
    programs = {
        "right": "def twice(n): return 2 * n",
        "chatty": "def twice(n):\n    if n % 3: print(n)\n    return 2 * n",
        "wrong": "def twice(n): return 2 * n + (n == 6)",
        "stuck": "def twice(n):\n    while n == 6: pass\n    return 2 * n",
        "z_counter": "import counter\ndef twice(n): return counter.Counter(2 * n).count",
    }
    # So many come first that the server has rehearsed.
    earlier = {f"a{n}": f"{programs['right']}  # {n}" for n in range(9)}
    results = grade(tmp_path, spec + "        limits: {seconds: 0.3}\n", earlier | programs)
    assert {id: outcomes(results[id])["twice"] for id in programs} == {
        "right": "met",
        "chatty": "met",
        "wrong": "wrong_value",
        "stuck": "timed_out",
        # The server's own sample program has left nothing to import.
        "z_counter": "raised",
    }
    for id in ("wrong", "stuck"):
        assert [each["call"] for each in results[id]["objectives"]["twice"]["failures"]] == [
            "twice(6)"
        ]
    assert results["wrong"]["objectives"]["twice"]["passed"] == 8


def test_large_arguments_leave_a_program_its_memory(runner):
    lists = [Constant(v.List((item,) * 200_000)) for item in range(3)]
    cases = [(Step(Call("size", (each,)), observed=True),) for each in lists]
    program = Program(PYTHON, {"lab.py": b"size = lambda items: len(items)"}, "lab.py", Interface())
    transcripts = runner.run_cases(program, cases, Limits(memory_mb=16))
    assert [observation.event for [observation] in transcripts] == [Returned(200_000)] * 3


def test_arguments_that_do_not_fit_are_told_of_as_that(runner):
    steps = (Step(Call("size", (Constant(v.List(tuple(range(400_000)))),)), observed=True),)
    program = Program(PYTHON, {"lab.py": b"size = lambda items: len(items)"}, "lab.py", Interface())
    [[observation]] = runner.run_cases(program, [steps], Limits(memory_mb=16))
    assert observation.event == OutOfMemory()


def test_one_server_lasts_through_its_rehearsal(runner):
    need(runner.level == "namespaces", "bubblewrap")
    numbers = []
    for _ in range(12):
        program = Program(PYTHON, {"lab.py": b"from os import getpid"}, "lab.py", Interface())
        [[step]] = runner.run_cases(program, [(Step(Call("getpid"), observed=True),)], Limits())
        numbers.append(step.event.value)
    assert numbers == sorted(set(numbers))


LOADED = "lambda: 'typing' in eval('__imp' + 'ort__')('sys').modules"


@pytest.mark.parametrize(
    ("example", "bare"),
    [("loaded() == False", {"plain"}), ("(lambda: loaded())() == False", set())],
)
def test_a_class_goes_bare_only_where_neither_program_nor_example_can_import(
    tmp_path, example, bare
):
    need(sandbox.strongest() != "limits", "a sandbox")
    spec = f'title: Lab\nobjectives: [{{id: a, examples: "{example}"}}]'
    programs = {"plain": f"loaded = {LOADED}", "importing": f"import math\nloaded = {LOADED}"}
    results = grade(tmp_path, spec, programs)
    assert {id for id, result in results.items() if result["score"]} == bare

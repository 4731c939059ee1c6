"""One spec, conformance/lab.yaml, and what every language must make of it.

Each language has a folder beside the spec, with three programs: `lab` defines the interface but
for `absent`, `sum` adds the numbers on two lines of its input and exits with 3 if that makes 0,
and `broken` has a syntax error on its second line. `broken` ends in `.txt`, out of linters' sight.
"""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import archie, grade, need, outcomes, write

from grader import languages, sandbox
from grader.judge.verdict import Judge
from grader.model.cases import Call, Case, Constant, Equals, Step
from grader.model.errors import GraderFault
from grader.model.interface import FIXED_WIDTH
from grader.model.observations import Returned
from grader.model.spec import Limits
from grader.model.values import Dict, List, Record, Set, Symbol, Tuple, as_number, from_number
from grader.run.program import Program
from grader.run.runner import Runner
from grader.spec.load import load_spec

pytestmark = pytest.mark.slow

HERE = Path(__file__).with_name("conformance")
MET = ["numbers", "text", "records", "lists", "errors", "prints", "starts_afresh", "program"]
ACCIDENTS = {
    "wrong": {"wrong_value"},
    "no_error": {"did_not_raise"},
    "absent": {"missing"},
    "unwritten": {"not_started"},
    "divide": {"raised"},
    "spin": {"timed_out"},
    "grow": {"out_of_memory"},
    "chatter": {"too_much_output"},
    # Where the stack is ordinary memory, it is memory that runs out.
    "descend": {"raised", "out_of_memory"},
    "leave": {"raised", "crashed"},
    "program_fails": {"raised"},
    "program_exits": {"raised"},
    "broken": {"does_not_load"},
}


@pytest.fixture(scope="module", params=languages.names())
def language(request):
    found = languages.get(request.param)
    try:
        found.runtime(())
    except GraderFault:
        need(False, found.title)
    return found


def programs(language):
    paths = (path for path in (HERE / language.name).iterdir() if path.is_file())
    return {path.name.removesuffix(".txt"): path.read_bytes() for path in paths}


def spec_text(language):
    return f"languages: [{language.name}]\n" + (HERE / "lab.yaml").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def folder(language, tmp_path_factory):
    return tmp_path_factory.mktemp(language.name)


@pytest.fixture(scope="module")
def result(language, folder):
    return grade(folder, spec_text(language), {"student": programs(language)})["student"]


def failure(result, objective):
    return result["objectives"][objective]["failures"][0]


@pytest.mark.parametrize("objective", MET)
def test_what_is_right_is_met_whatever_accidents_came_before(result, objective):
    assert result["objectives"][objective]["met"], result["objectives"][objective]["failures"]


@pytest.mark.parametrize("objective", ACCIDENTS)
def test_each_accident_has_its_outcome(result, objective):
    assert outcomes(result)[objective] in ACCIDENTS[objective], result["objectives"][objective]


def test_a_wrong_value_shows_both_values_and_what_was_printed(result):
    found = failure(result, "wrong")
    assert (found["expected"], found["actual"], found["printed"]) == ("1", "2", "thinking\n")


def test_errors_show_the_students_line(result, language):
    assert "/" in failure(result, "divide")["source"]["text"]
    source = failure(result, "broken")["source"]
    assert (source["file"], source["line"]) == (f"broken{language.suffix}", 2)


def test_a_failure_that_needs_an_earlier_call_shows_that_call_alone(result):
    call = failure(result, "remembers")["call"]
    assert (call.count("count"), call.count("add")) == (2, 0)


def test_a_hidden_failure_is_only_counted(result, folder):
    assert result["objectives"]["hidden"]["hidden_failed"] == 1
    assert "Zaphod" in json.dumps(result["staff"])
    assert "Zaphod" not in (folder / "out/students/student.html").read_text(encoding="utf-8")


def test_a_new_assignment_works_with_a_reference_in_that_language_alone(language, tmp_path):
    archie("new", "lab1", "--language", language.name, cwd=tmp_path, status=0)
    archie("verify", "assignments/lab1.yaml", cwd=tmp_path, status=0)
    archie("diagnose", "assignments/lab1.yaml", "submissions/lab1/s02", cwd=tmp_path, status=1)


@pytest.fixture(scope="module")
def interface(language, folder):
    return load_spec(
        write(folder / "spec", {"lab.yaml": spec_text(language)}) / "lab.yaml"
    ).interface


def test_the_starter_loads_with_nothing_written(language, interface):
    file = f"lab{language.suffix}"
    with Runner(sandbox.strongest()) as runner:
        files = {file: language.starter(interface).encode()}
        program = Program(language, files, file, interface)
        point = Record("Point", (1, 2), ("x", "y"))
        calls = [
            Call("flip", (Constant(point),)),
            Call("echo_union", (Constant(List((1, point))),)),
        ]
        found = runner.run_cases(program, [(Step(call),) for call in calls], Limits(seconds=10))
    assert [getattr(each.event, "cause", each.event) for [each] in found] == ["unwritten"] * 2


def held_by(kind):
    return lambda items: kind(tuple(items))


WHOLE = st.integers(*FIXED_WIDTH["i64"])
FLOATS = st.floats().map(from_number)
LISTS = st.lists(WHOLE).map(held_by(List))
POINTS = st.tuples(WHOLE, WHOLE).map(lambda items: Record("Point", items, ("x", "y")))
VALUES = {
    "int": st.integers(-(2**127), 2**127 - 1),
    "nat": st.integers(0, 2**128 - 1) | st.just(2**128 - 1),
    "wide": st.tuples(
        *(
            st.sampled_from(FIXED_WIDTH[name]) | st.integers(*FIXED_WIDTH[name])
            for name in ("u8", "i8", "u64", "i64")
        )
    ).map(Tuple),
    "float": FLOATS,
    "bool": st.booleans(),
    "str": st.text() | st.sampled_from(["list", '\\"\b\f\n\r\t\0\x1e\u2028😀']),
    "symbol": st.from_regex(r"[a-z][a-z-]{0,8}", fullmatch=True).map(Symbol),
    "optional": st.none() | WHOLE,
    "list": st.lists(LISTS).map(held_by(List)),
    "tuple": st.tuples(st.text(), FLOATS).map(Tuple),
    "sequence": st.lists(WHOLE).map(held_by(Tuple)),
    "dict": st.dictionaries(st.text(), LISTS).map(dict.items).map(held_by(Dict)),
    "set": st.lists(WHOLE, unique=True).map(held_by(Set)),
    "literal": st.sampled_from(["red", "blue"]),
    "record": POINTS,
    "recursive": st.recursive(
        st.none(),
        lambda rest: st.tuples(WHOLE, rest).map(
            lambda items: Record("Node", items, ("item", "rest"))
        ),
    ),
    "union": st.lists(st.integers(0, 2**64 - 1) | POINTS).map(held_by(List)),
}


@pytest.fixture(scope="module")
def echo(language, interface):
    program = Program(language, programs(language), f"lab{language.suffix}", interface)
    with Runner(sandbox.strongest()) as runner:
        yield lambda steps: list(runner.run_all(program, [steps], Limits(seconds=10), fresh=False))


@pytest.mark.parametrize("kind", VALUES)
@settings(max_examples=40)
@given(data=st.data())
def test_a_value_survives_a_round_trip(language, interface, echo, kind, data):
    value, other = data.draw(VALUES[kind]), data.draw(VALUES[kind])
    steps = (Step(Call(f"echo_{kind}", (Constant(value),)), observed=True),)
    [transcript] = echo(steps)
    judge, event = Judge(interface, language.lower), transcript[0].event
    assert isinstance(event, Returned)
    assert judge.first_miss(Case(steps, (Equals(value, integers=True),)), transcript) is None, event
    if kind == "float":
        # The judge allows a little error, and the trip must make none.
        assert repr(float(as_number(event.value))) == repr(float(as_number(value)))
    elif other != value and kind not in ("tuple", "dict", "set"):
        assert judge.first_miss(Case(steps, (Equals(other),)), transcript) == 0

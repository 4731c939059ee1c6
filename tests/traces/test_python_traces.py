"""Traces of Python, from one class that is graded once."""

import json
import subprocess
import sys
from textwrap import dedent

import pytest
from support import grade

pytestmark = pytest.mark.slow

SPEC = """
    title: Sums
    file: lab
    limits: {seconds: 0.5}
    objectives:
      - {title: Shown, examples: "total([3, 1, 2]) == -1"}
      - {title: Secret, hidden: "total([987654]) == -1"}
"""
PLAIN = {
    "loop": """
        def total(xs):
            sum = 0
            for x in xs:
                if x > 1:
                    sum += x
            return sum
    """,
    "helper": """
        def twice(n):
            print("twice", n)
            return 2 * n

        def total(xs):
            seen = {}
            while len(xs) > 1:
                seen[len(xs)] = twice(xs.pop())
            return seen
    """,
    "recursive": """
        def total(xs):
            if not xs:
                return 0
            rest = total(xs[1:])
            return xs[0] + rest
    """,
    "error": """
        def total(xs):
            try:
                int("x")
            except ValueError:
                word = "caught"
            return xs[len(word)]
    """,
    "generator": """
        def each(xs):
            yield xs[0]
            yield xs[1]

        def total(xs):
            for x in each(xs):
                last = x
    """,
}
OTHERS = {
    "long": """
        def total(xs):
            sum = 0
            for n in range(30000):
                sum += n
            half = sum // 2
            return half / 0
    """,
    "nested": """
        def total(xs):
            for row in range(10):
                for column in range(10):
                    cell = 10 * row + column
            return cell
    """,
    "rare": """
        def total(xs):
            for n in range(40):
                if n == 20:
                    xs = None
            return xs
    """,
    "deep": """
        def down(n):
            if n == 0:
                return 0
            return 1 + down(n - 1)

        def total(xs):
            return down(600)
    """,
    "stuck": """
        def total(xs):
            for warm in range(1000):
                pass
            i = 0
            while i < len(xs):
                try:
                    if xs[i] > 1:
                        i += 1
                except:
                    pass
    """,
    "growing": """
        def total(xs):
            n = 2
            while True:
                n = n * n
    """,
    "bottomless": "def total(xs):\n    return total(xs)\n",
    "touchy": """
        touched = []

        class Meta(type):
            def __getattribute__(cls, name):
                touched.append(name)
                return type.__getattribute__(cls, name)
            def __eq__(cls, other):
                touched.append("==")

        class Touchy(list, metaclass=Meta):
            def __repr__(self): touched.append("repr")
            def __iter__(self): touched.append("iter")
            def __len__(self): touched.append("len")
            def __getattribute__(self, name): touched.append(name)

        class Box:
            def __init__(self): self.size = 3
            def __repr__(self): touched.append("repr")
            def __getattribute__(self, name): touched.append(name)

        def total(xs):
            touchy, box, items = Touchy([7]), Box(), iter(xs)
            first = next(items)
            return first, touched
    """,
    "large": """
        def total(xs):
            for n in range(50):
                xs = ["<b>\\ud800\\x1b" * 999 + str(n)] * 999
                print(xs[0])
    """,
    "knows": "import sys\ndef total(xs):\n    return -1 if sys.gettrace() else 0\n",
}
PLAIN_RUN = """
    import json, sys
    names, lines = {}, []
    exec(compile(sys.stdin.read(), "lab.py", "exec"), names)
    def watch(frame, event, _):
        if frame.f_code.co_filename == "lab.py":
            if event == "line":
                lines.append([frame.f_lineno, {n: repr(v) for n, v in frame.f_locals.items()}])
            return watch
    sys.settrace(watch)
    try:
        names["total"]([3, 1, 2])
    except IndexError:
        pass
    json.dump(lines, sys.stderr)
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("traces"), SPEC, PLAIN | OTHERS)


def failure_of(results, student):
    assert not [flag for flag in results[student]["staff"].get("flags", []) if "traceback" in flag]
    return results[student]["objectives"]["shown"]["failures"][0]


def trace_of(results, student):
    return failure_of(results, student)["trace"]


def values_of(trace, name):
    return [step["changed"][name] for step in trace if name in step["changed"]]


def lines_with_values(trace):
    """Each line, with the variables that a reader of the trace takes to stand before it."""
    by_depth, lines = {}, []
    for step in trace:
        depth = step.get("depth", 0)
        before = step.get("variables", {} if step["kind"] == "call" else by_depth.get(depth))
        if step["kind"] == "line":
            lines.append([step["line"], before])
        by_depth[depth] = before | step["changed"]
    return lines


def plain_run(source):
    command = [sys.executable, "-c", dedent(PLAIN_RUN)]
    source = dedent(source).removeprefix("\n")
    return json.loads(subprocess.run(command, input=source, text=True, capture_output=True).stderr)


@pytest.mark.parametrize("student", PLAIN)
def test_lines_and_values_are_those_of_a_plain_run(results, student):
    assert lines_with_values(trace_of(results, student)) == plain_run(PLAIN[student])


@pytest.mark.parametrize("student", ["long", "nested", "deep"])
def test_what_is_left_out_is_counted_and_the_rest_is_still_true(results, student):
    trace, plain = trace_of(results, student), plain_run(OTHERS[student].replace("/ 0", ""))
    shown = lines_with_values(trace)
    remaining = iter(plain)
    assert all(line in remaining for line in shown)
    assert (shown[:3], shown[-3:]) == (plain[:3], plain[-3:])
    calls = 602 if student == "deep" else 1
    assert sum(1 + step.get("skipped", 0) for step in trace) == len(plain) + 2 * calls
    assert len(trace) <= 80


def test_calls_returns_and_output_come_in_order(results):
    trace = trace_of(results, "helper")
    told = [step.get("text") or step.get("printed") for step in trace]
    assert list(filter(None, told)) == [
        "total(xs=[3, 1, 2])",
        *("twice(n=2)", "twice 2\n", "returned 4"),
        *("twice(n=1)", "twice 1\n", "returned 2"),
        "returned {2: 4, 1: 2}",
    ]
    assert trace_of(results, "error")[-1]["text"] == "stopped by IndexError"
    assert "yielded 3" in [step.get("text") for step in trace_of(results, "generator")]


def test_a_long_loop_keeps_its_first_and_last_rounds(results):
    trace = trace_of(results, "long")
    assert values_of(trace, "n") == ["0", "1", "2", "29997", "29998", "29999"]
    assert trace[-1]["text"] == "stopped by ZeroDivisionError"


def test_a_round_that_reaches_a_new_line_stays(results):
    assert values_of(trace_of(results, "rare"), "n") == ["0", "1", "2", "20", "37", "38", "39"]


def test_deep_recursion_keeps_its_base_case(results):
    assert {"600", "0"} <= set(values_of(trace_of(results, "deep"), "n"))


def test_an_endless_loop_shows_the_state_that_repeats(results):
    last = trace_of(results, "stuck")[-1]
    assert (last["line"], last["variables"]["i"]) == (5, "1")
    assert "same values" in last["note"]
    calls = [step for step in trace_of(results, "bottomless") if step["kind"] == "call"]
    assert len(calls) == 2
    assert "same values" in calls[-1]["note"]


def test_a_loop_that_never_repeats_is_not_said_to(results):
    trace = trace_of(results, "growing")
    assert values_of(trace, "n")[:3] == ["2", "4", "16"]
    assert "still going" in trace[-1]["note"]


def test_showing_values_runs_none_of_the_programs_code(results):
    trace = trace_of(results, "touchy")
    assert values_of(trace, "touchy") == ["Touchy([7])"]
    assert values_of(trace, "box") == ["Box(size=3)"]
    assert trace[-1]["text"] == "returned (3, [])"


def test_a_trace_is_bounded(results):
    assert 0 < len(json.dumps(trace_of(results, "large"))) < 16_000


def test_a_run_that_ends_otherwise_is_not_shown_and_changes_no_mark(results):
    assert trace_of(results, "knows") == []
    assert results["knows"]["score"] == 0


def test_hidden_cases_get_no_trace(results):
    for result in results.values():
        assert "987654" not in json.dumps(result["objectives"])
        assert [each["trace"] for each in result["staff"]["hidden_failures"]["secret"]] == [[]]


SUITE_SPEC = """
    title: Sums
    file: lab
    objectives:
      - {title: Shown, tests: test_lab.py, hidden_tests: test_more.py}
"""
SUITES = {
    "test_lab.py": "from lab import total\ndef test_three():\n    assert total([3, 1, 2]) == 6\n",
    "test_more.py": "from lab import total\ndef test_more():\n    assert total([1]) == 1\n",
}


def test_a_failed_test_of_a_suite_is_traced(tmp_path):
    programs = {name: PLAIN[name] for name in ("loop", "error")}
    results = grade(tmp_path, SUITE_SPEC, programs, files=SUITES)
    for student, program in programs.items():
        assert lines_with_values(trace_of(results, student)) == plain_run(program)
        assert results[student]["staff"]["hidden_failures"]["shown"][0]["trace"] == []

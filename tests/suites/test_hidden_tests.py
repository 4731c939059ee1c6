"""Nothing that only a hidden test uses is left where students can read it."""

from contextlib import nullcontext
from textwrap import dedent

import pytest
from support import archie, grade, write

from grader import languages
from grader.languages.suites import Unsuitable
from grader.model.suites import Suite, SuiteTest

RIGHT = "def double(n):\n    return 2 * n\n"
HEAD = "title: Lab\nfile: lab\nreference: solution/lab.py\n"
SHOWN = "from lab import double\ndef test_small():\n    assert double(1) == 2\n"
SECRET = "from lab import double\ndef test_large():\n    assert double(7703) == 15406\n"
SHARED_HELPERS = {
    "python": (
        SuiteTest("test_b", 5),
        """\
        from data import (SHOWN,
                          SECRET)
        def test_a():
            assert SHOWN
        def test_b():
            assert SECRET
        """,
        {"data.py": "SHOWN = 11\nSECRET = 7703\nSECRET_OF_ANOTHER = 7704\n"},
    ),
    "racket": (
        SuiteTest("line 5", 5),
        """\
        #lang racket
        (require rackunit (only-in "data.rkt" secret shown))

        (check-true (shown))
        (check-true secret)
        """,
        {
            "data.rkt": "#lang racket\n(provide shown secret (contract-out [secret-too any/c]))\n"
            "(define base 11)\n(define (shown) base)\n(define secret 7703)\n"
            "(define secret-too 7704)\n(module+ test (list secret-too 7705))\n"
        },
    ),
    "rust": (
        SuiteTest("b", 5),
        """\
        mod data;
        use data::{SECRET, SHOWN};
        use data::secret_too;
        #[test] fn a() { assert!(SHOWN > 0); }
        #[test] fn b() { assert!(SECRET > secret_too()); }
        """,
        {
            "data.rs": "pub const SHOWN: i32 = 11;\npub const SECRET: i32 = 7703;\n"
            "pub fn secret_too() -> i32 { 7704 }\npub static SECRET_OF_ANOTHER: i32 = 7705;\n"
        },
    ),
}


@pytest.mark.parametrize("name", SHARED_HELPERS)
def test_a_helper_keeps_only_what_visible_tests_use(name):
    hidden, source, helpers = SHARED_HELPERS[name]
    language = languages.get(name)
    file = "test_a" + language.suffix
    files = {path: dedent(text).encode() for path, text in {file: source, **helpers}.items()}
    visible = language.suites().without(Suite(name, file, files), [hidden])
    text = b"".join(visible.files.values()).decode().lower()
    assert "11" in text
    assert "770" not in text
    assert "secret" not in text
    assert visible.source.splitlines()[3] == files[file].splitlines()[3]


TWO_TESTS = "from data import *\ndef test_shown({}): f({})\ndef test_large({}): f({})\n"
TABLE = "T = {'shown': 1, 'other': 7703}\n"
HOOK = "def pytest_generate_tests(metafunc):\n    if {!r} in metafunc.{}: add(7703)\n"
FIXTURE = "@fixture(autouse=True)\ndef prepare(request):\n    {}\n"


@pytest.mark.parametrize(
    ("data", "shown", "hidden", "is_refused"),
    [
        (TABLE, "T['shown']", "T['other']", True),
        (TABLE, "T.get('shown')", "T.values()", True),
        (TABLE + "def case(name): return T[name]", "case('shown')", "case('other')", True),
        ("T = [1, 7703]", "T[:1]", "T[1:]", True),
        ("T = [1, 7703]", "T[: len(T) // 2]", "T", True),
        ("T = [(1, 0), (7703, 1)]", "[n for n, h in T if not h]", "[n for n, h in T if h]", True),
        ("T = dict(a=1, b=7703)", "T['a']", "T['b']", True),
        ("class T:\n    a = 1\n    b = 7703", "T.a", "T.b", True),
        ("def table(): return [1, 7703]", "table()[0]", "table()[1]", True),
        ("def case(n):\n    rows = [1, 7703]\n    return rows[n]", "case(0)", "case(1)", True),
        ("T = {'test_large': 7703}\ndef setup_function(t): use(T)", "", "", True),
        (HOOK.format("secret", "fixturenames"), "", "", True),
        (HOOK.format("large", "function.__name__"), "", "", True),
        (FIXTURE.format("if request.node.name == 'test_large': use(7703)"), "", "", True),
        (HOOK.format("plain", "fixturenames"), "", "", False),
        (FIXTURE.format("request.addfinalizer(lambda: remove('scratch'))"), "", "", False),
        (TABLE, "T", "T['other']", False),
        (TABLE, "[f(T[key]) for key in T]", "T['other']", False),
        (TABLE, "T['shown']", "T['shown'] + 7703", False),
        (TABLE + "def case(name): return T[name]", "case('shown')", "7703", False),
        ("class Stub:\n    a = 1\n    b = 2", "Stub()", "Stub.b", False),
    ],
)
def test_hidden_data_that_cannot_be_cut_is_refused(data, shown, hidden, is_refused):
    source = TWO_TESTS.format("plain", shown, "plain, secret", hidden)
    suite = Suite("python", "test_a.py", {"test_a.py": source.encode(), "data.py": data.encode()})
    suites, tests = languages.get("python").suites(), [SuiteTest("test_large", 3)]
    refusal = pytest.raises(Unsuitable, match=r"of data\.py|uses `test_large`")
    with refusal if is_refused else nullcontext():
        suites.refuse_shared_data(suites.without(suite, tests), suite, tests)


@pytest.mark.slow
def test_a_table_that_a_hidden_suite_shares_is_a_spec_error(tmp_path):
    spec = HEAD + "objectives: [{title: doubles, tests: test_a.py, hidden_tests: test_b.py}]"
    test = "from data import T\ndef test_it(): assert T[{!r}]\n"
    files = {"lab.yaml": spec, "solution/lab.py": RIGHT, "data.py": TABLE}
    files |= {"test_a.py": test.format("shown"), "test_b.py": test.format("other")}
    told = archie("kit", "lab.yaml", "--out", "kit", cwd=write(tmp_path, files), status=2).stderr
    assert "`T`, on line 1 of data.py, may hold both their data and others'" in told


@pytest.mark.slow
def test_a_copy_of_a_hidden_test_that_students_can_read_is_a_spec_error(tmp_path):
    spec = HEAD + "provided: data\nstarter: start\nobjectives:\n"
    spec += "  - {title: doubles, tests: test_lab.py, hidden_tests: test_more.py}\n"
    files = {"lab.yaml": spec, "solution/lab.py": RIGHT, "test_lab.py": SHOWN}
    files |= {"test_more.py": SHOWN + SECRET, "data/old.py": SECRET, "data/public.py": SHOWN}
    files |= {"start/lab.py": "def double(n): ...\n" + SECRET.partition("\n")[2]}
    told = archie("verify", "lab.yaml", cwd=write(tmp_path, files), status=2).stderr
    assert "the provided data/old.py, which holds the hidden test `test_large`" in told
    assert "the starter's lab.py" in told
    assert "public.py" not in told


@pytest.mark.slow
def test_one_file_of_tests_may_be_shown_and_hidden_with_different_data(tmp_path):
    driver = """
        import unittest
        from cases import N
        from lab import double
        class Doubles(unittest.TestCase):
            def test_it(self): self.assertEqual(double(N), N + N)
    """
    spec = HEAD + "objectives:\n  - {title: doubles, points: 2, partial: true, "
    spec += "tests: shown/test_lab.py, hidden_tests: kept/test_lab.py}\n"
    files = {"solution/lab.py": RIGHT, "shown/test_lab.py": driver, "kept/test_lab.py": driver}
    files |= {"shown/cases.py": "N = 1\n", "kept/cases.py": "N = 7703\n"}
    results = grade(tmp_path, spec, {"constant": "def double(n): return 2\n"}, files=files)
    assert results["constant"]["score"] == 1
    archie("kit", "lab.yaml", "--out", "kit", cwd=tmp_path, status=0)
    assert (tmp_path / "kit/cases.py").read_text() == "N = 1\n"

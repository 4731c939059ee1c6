"""Nothing that only a hidden test uses is left where students can read it."""

from textwrap import dedent

import pytest
from support import archie, grade, write

from grader import languages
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

"""What review sees in Rust source. Nothing here is compiled."""

import pytest

from grader.languages.analysis import Claim
from grader.languages.rust import analysis
from grader.model.interface import Interface


def read(source, **others):
    files = {"lab.rs": source, **others}
    return analysis.read({name: text.encode() for name, text in files.items()}, "lab.rs", None)


def names(program):
    return {name for use in program.uses for name in use.names}


@pytest.mark.parametrize(
    ("name", "used", "unused"),
    [
        ("?", "g()?;", "let x: Box<dyn A + ?Sized>;"),
        ("?", 'println!("{}", g()?);', '"?";'),
        ("%", "1 % 2;", "'%';"),
        ("<", "1 < 2;", "let x: Vec<u8>;"),
        ("..=", "1..=2;", "1..2;"),
        ("[]", "x[0];", "[0];"),
        ("return", "return 1;", "1"),
        ("as", "1 as u8;", "use a::b as c;"),
        ("sort", "macro_rules! m { ($x:expr) => { $x.sort() } }", "m! { x.sort }"),
        ("loop", "m! { for x in y {} }", "m! { impl A for B {} }"),
        ("dbg!", "dbg! { 1 };", "dbg(1);"),
        ("std::mem::swap", "use std::mem::*; swap(a, b);", "use std::mem::*; fn swap() {} swap();"),
    ],
)
def test_a_rule_can_name_it(name, used, unused):
    assert name in analysis.vocabulary(name)
    assert name in names(read(f"fn f() {{ {used} }}"))
    assert name not in names(read(f"fn f() {{ {unused} }}"))


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("mod a;", {"a.rs": "mod b;", "a/b.rs": None}),
        ("mod a;", {"a/mod.rs": "mod b;", "a/b/mod.rs": None}),
        ("mod a { mod b; }", {"a/b.rs": None}),
        ('#[path = "x/y.rs"] mod a;', {"x/y.rs": None}),
        ('include!("x/y.rs");', {"x/y.rs": None}),
    ],
)
def test_rules_reach_every_file_that_rustc_reads(source, files):
    files = {name: text or "fn g(x: &mut [u8]) { x.sort() }" for name, text in files.items()}
    assert "sort" in names(read(source, **files))
    assert "sort" not in names(read(f"// {source}", **files))


def test_a_file_of_tests_holds_only_tests():
    program = read("#[cfg(all(test, debug_assertions))] mod t;", **{"t.rs": "fn helper() {}"})
    assert program.definitions["helper"].kind == "test"


@pytest.mark.parametrize(
    ("attribute", "body", "message", "is_whole"),
    [
        ("#[should_panic]", "f(-1);", None, False),
        ('#[should_panic(expected = "banana")]', "f(-1);", "banana", False),
        ('#[should_panic = r#"a "b""#]', "f(-1).unwrap();", 'a "b"', False),
        ('#[should_panic(expected = "mine")]', 'f(-1).expect("all mine");', None, False),
        ('#[should_panic(expected = "on an `Err`")]', "f(-1).unwrap();", None, False),
        ("", 'assert_eq!(f(-1), Err("banana".to_string()));', "banana", True),
    ],
)
def test_a_test_claims_the_text_of_the_error_that_it_expects(attribute, body, message, is_whole):
    program = read(f"#[test] {attribute} fn t() {{ {body} }}")
    [assertion] = program.suite({"f": ()}, Interface(), None)(None)
    assert assertion.result == Claim(0, "raises", message=message, is_whole_message=is_whole)

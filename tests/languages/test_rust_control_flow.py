"""A student's Rust tests are followed through branches, loops and closures."""

import pytest

from grader.languages.analysis import Claim
from grader.languages.rust import analysis
from grader.model.cases import Constant
from grader.model.interface import Interface
from grader.model.observations import Observation, Raised, Returned
from grader.model.values import List


def right(name, number):
    if number < 0:
        return Raised("ValueError", "negative")
    halves = None if number % 2 else number // 2
    answers = {"double": 2 * number, "half": halves, "upto": List(tuple(range(number)))}
    return Returned(answers[name])


def wrong(name, number):
    return right(name, abs(number) + 3)


def states(body, program):
    """How the assertions of one test go, on a stand-in for a worker."""

    def ask(cases):
        events = []
        for step in cases[0]:
            [given] = step.expression.arguments
            is_constant = isinstance(given, Constant)
            number = given.value if is_constant else events[int(given.name[1:])].value
            events.append(program(step.expression.name, number))
        return [list(map(Observation, events))]

    def state(assertion):
        claim = assertion.result
        if not isinstance(claim, Claim):
            return claim
        event = ask(assertion.cases)[0][claim.index].event
        has_held = isinstance(event, Returned) != (claim.relation == "raises")
        if has_held and claim.relation == "==":
            has_held = event.value == claim.value
        return "held" if has_held else "failed"

    parsed = analysis.read({"lab.rs": f"#[test] fn t() {{ {body} }}".encode()}, "lab.rs", None)
    suite = parsed.suite({"double": (), "half": (), "upto": ()}, Interface(), None)
    return set(map(state, suite(ask)))


@pytest.mark.parametrize(
    "body",
    [
        "for n in 0..4 { if n % 2 == 0 { assert_eq!(half(n), Some(n / 2)); } else { continue } }",
        "let mut n = 0; while n < 3 { assert_eq!(double(n), n + n); n += 1; }",
        "let mut n = 1; loop { n = double(n); if n > 9 { break; } } assert_eq!(n, 16);",
        "let mut n = 12; while let Some(h) = half(n) { n = h } assert!(n == 3 && n < 4)",
        'if double(2) != 4 { panic!("no"); }',
        'match half(4) { Some(2) => (), _ => panic!("no") }',
        "match half(4) { Some(n) if n > 1 => assert_eq!(n, 2), Some(_) | None => unreachable!() }",
        'match double(-1) { Ok(_) => panic!("no"), Err(_) => {} }',
        "match double(2) { -5..=4 => return, _ => {} } panic!()",
        "let Some(n) = half(4) else { panic!() }; assert_eq!(n + 1, 3);",
        "let n = 7; if let Some(n) = half(2) { assert!(n == 1) } assert_eq!(double(n), 14);",
        "assert!(matches!(half(4), Some(1..=2)));",
        "assert!(double(1) == 2 || double(1) == 3);",
        "assert_eq!(double(1) + double(2), 6);",
        "assert_eq!(double(1) as f64 / double(2) as f64, 0.5);",
        "let check = |n: i64, m| assert_eq!(double(n), m); check(1, 2); check(2, 4);",
        "assert!(upto(3).iter().all(|&n| n < 3));",
        "assert_eq!(upto(4).iter().filter(|n| *n % 2 == 1).sum::<i64>(), 4);",
        "let all: Vec<i64> = (1..3).map(|n| double(n)).collect(); assert_eq!(all, vec![2, 4]);",
        "for n in upto(2) { assert!(n < 2); }",
        "assert!(!upto(2).contains(&2));",
        "if double(-1).is_ok() { panic!() }",
    ],
)
def test_it_holds_on_a_right_program_and_fails_on_a_wrong_one(body):
    assert states(body, right) == {"held"}
    assert "failed" in states(body, wrong)


@pytest.mark.parametrize(
    "body",
    [
        "loop {}",
        "'outer: loop { loop { break 'outer; } }",
        "let mut n = 0; let mut add = || n += 1; add(); assert_eq!(double(n), 2);",
        "let all: HashSet<_> = upto(4).iter().map(|n| n / 2).collect(); assert_eq!(all.len(), 2);",
        "match double(-1).ok() { None => (), Some(_) => panic!() }",
        'match double(-1) { Err(error) => assert!(error.contains("minus")), _ => () }',
    ],
)
def test_what_cannot_be_followed_is_never_held_against_a_student(body):
    assert states(body, right) - {"held"} == {"unread"}

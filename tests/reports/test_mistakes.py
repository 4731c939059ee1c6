"""Students are grouped by the mistake, and a group's title is true of each of them."""

import random

from made_results import RAISED, WRONG, objective, result
from msgspec.structs import replace

from grader.model.results import Failure, Staff
from grader.reports.mistakes import mistake_groups


def gives(call, actual, **fields):
    return replace(WRONG, call=call, actual=actual, **fields)


def failing(id, *failures, **fields):
    return result(objective(0, *failures), id=id, **fields)


def found(*students):
    return {group.title: group.members for group in mistake_groups(students)}


def test_one_mistake_is_one_group_and_a_student_may_be_in_two():
    empty, equal = gives("dock([])", "None"), gives("dock([2, 2])", "2")
    echo = gives("dock(list())", "None")
    assert found(
        failing("a", empty, echo),
        failing("b", equal, empty, echo),
        failing("c", empty),
        failing("d", equal),
    ) == {"dock([]) gives None": ("a", "b", "c"), "dock([2, 2]) gives 2": ("b", "d")}


def test_a_named_fault_comes_first_whatever_else_its_students_got_wrong():
    fault = Staff(fault="rounds_up")
    others = [failing(id, RAISED) for id in "cde"]
    students = [failing("a", WRONG, staff=fault), failing("b", gives("dock(1)", "0"), staff=fault)]
    first = mistake_groups([*others, *students])[0]
    assert (first.title, first.members) == ("rounds_up", ("a", "b"))


def test_two_named_faults_are_two_groups_each_with_its_own_example():
    low, high = (gives(f"dock({x})", "0", hint_id=f"fault:{x}") for x in ("low", "high"))
    student = result(objective(0, low), objective(1, high), staff=Staff(fault="low, high"))
    examples = {group.title: group.failure for group in mistake_groups([student])}
    assert examples == {"low": low, "high": high}


def test_a_hint_groups_by_its_id_and_not_by_its_words():
    hinted = [gives(f"dock({n})", "None", hint=f"Line {n}.", hint_id="no_return") for n in (1, 2)]
    assert found(failing("a", hinted[0]), failing("b", hinted[1]))["No return"] == ("a", "b")


def test_an_error_is_the_same_whatever_the_variable_is_called():
    other = replace(RAISED, error="NameError: name 'x' is not defined")
    assert list(found(failing("a", RAISED), failing("b", other)).values()) == [("a", "b")]


def test_different_load_errors_are_different_mistakes():
    errors = ["expected ':'", "expected ':'", "no block on line 3", "no block on line 9"]
    failures = [Failure("does_not_load", "It does not compile.", error=error) for error in errors]
    assert found(*map(failing, "abcd", failures)) == {
        "Does not load: expected ':'": ("a", "b"),
        "Does not load: no block on line …": ("c", "d"),
    }


def test_a_failed_test_groups_by_its_name():
    failures = [Failure("failed_test", text, call="pytest", test="test_dock") for text in "xy"]
    assert found(*map(failing, "ab", failures)) == {"Fails the test test_dock": ("a", "b")}


def test_what_is_not_the_students_mistake_makes_no_group():
    assert not found(
        failing("ours", Failure("grader_fault", "The disk is full.")),
        result(objective(0, Failure("missing", "No extra.py."), bonus=True), id="no bonus"),
        failing("excused", WRONG, staff=Staff(excused=True)),
        failing("absent", Failure("missing", "Nothing."), staff=Staff(absent=True)),
        result(id="overridden", staff=Staff(fault="f", hidden_failures={"first": (WRONG,)})),
    )


def test_everyone_who_fails_is_in_a_group_whose_id_ignores_the_order_of_the_class():
    chance = random.Random(1)
    calls = [gives(f"dock({n})", str(actual)) for n in range(30) for actual in range(30)]
    students = [failing(f"s{n}", *chance.sample(calls, 3)) for n in range(500)]
    groups = mistake_groups(students)
    assert {id for group in groups for id in group.members} == {each.id for each in students}
    assert [group.id for group in mistake_groups(students[::-1])] == [group.id for group in groups]

"""What must hold of any value that a worker could send."""

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from grader import languages
from grader.feedback.messages import Describer
from grader.judge.equality import Equality
from grader.judge.verdict import Judge
from grader.model import values as v
from grader.model.cases import Call, Case, Equals, Step
from grader.model.interface import Interface
from grader.model.observations import Observation, Returned
from grader.model.spec import Limits

TEXT = st.text(max_size=5)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats().map(v.from_number) | TEXT
MALFORMED = st.one_of(
    *(st.builds(kind, TEXT) for kind in (v.Inexact, v.Huge, v.Bytes, v.Opaque, v.Symbol, v.Char)),
    st.builds(v.Ratio, st.integers(), st.integers(-1, 3)),
)


def values(leaves):
    def compound(inner):
        items = st.lists(inner, max_size=4).map(tuple)
        return st.one_of(
            *(st.builds(kind, items) for kind in (v.List, v.Tuple, v.Set)),
            st.builds(v.Record, st.just("R"), items, st.sampled_from([(), ("a",), ("b", "a")])),
            st.builds(v.Dict, st.lists(st.tuples(inner, inner), max_size=3).map(tuple)),
            st.builds(lambda item: v.List((item,) * 70), leaves),
        )

    return st.recursive(leaves, compound, max_leaves=12)


@given(values(SCALARS))
def test_a_value_equals_itself_and_survives_json(value):
    assert Equality(Equals(value)).same(value, value)
    assert msgspec.json.decode(msgspec.json.encode(value), type=v.Value) == value


@given(st.lists(values(SCALARS), max_size=6), st.randoms(use_true_random=False))
def test_order_does_not_matter_where_it_should_not(items, chance):
    shuffled = tuple(chance.sample(items, len(items)))
    same = Equality(Equals(None)).same
    assert same(v.List(tuple(items)), v.List(shuffled), unordered=True)
    assert not same(v.List(tuple(items)), v.List((*shuffled, None)), unordered=True)


@given(
    values(SCALARS), values(SCALARS | MALFORMED), st.sampled_from(languages.names()), st.booleans()
)
def test_any_wrong_value_gets_a_short_description(expected, actual, name, unordered):
    language = languages.get(name)
    judge = Judge(Interface(), language.lower)
    case = Case((Step(Call("f")),), (Equals(expected, unordered=unordered),))
    observation = Observation(Returned(actual))
    if judge.first_miss(case, [observation]) is not None:
        describer = Describer(language, Interface(), {}, "lab", (), Limits())
        failure = describer.failure(case, 0, observation, judge)
        assert failure.outcome == "wrong_value" and len(msgspec.json.encode(failure)) < 10_000

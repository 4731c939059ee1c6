"""What an objective asks of a program's text, beside its answers."""

from msgspec import Struct

ALL = "all"
"""In `recipe`, every function that the student wrote."""


class RecipeStyle(Struct, frozen=True, kw_only=True):
    """What a course asks for beyond a purpose, a contract and an example."""

    names_parameters: bool
    states_requirements: bool
    adds_tests: bool


DEFAULT_RECIPE_STYLE = "waterloo"
RECIPE_STYLES = {
    "waterloo": RecipeStyle(names_parameters=True, states_requirements=True, adds_tests=True),
    # In the book, data definitions hold the requirements, and the examples are the tests.
    "htdp": RecipeStyle(names_parameters=False, states_requirements=False, adds_tests=False),
}


class Review(Struct, frozen=True):
    """The review keys of one objective. `forbid` and `allow` are by language, with their named
    lists opened."""

    forbid: dict[str, tuple[str, ...]] = {}
    allow: dict[str, tuple[str, ...]] = {}
    level: str = ""
    uses: dict[str, tuple[str, ...]] = {}
    recipe: tuple[str, ...] = ()
    student_tests: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    recipe_style: str = DEFAULT_RECIPE_STYLE

    @property
    def has_rules(self) -> bool:
        return bool(self.forbid or self.allow or self.level or self.uses)

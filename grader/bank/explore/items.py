"""From an objective's `explore` list to the items of its section."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import msgspec
from msgspec.structs import replace

from grader import languages
from grader.bank.explore import sources
from grader.bank.explore.advice import suggestion
from grader.bank.explore.attempts import HEAVY, UNANSWERED, Attempt, Laboratory
from grader.bank.explore.chance import Chance
from grader.bank.explore.choice import choose
from grader.bank.explore.cuts import cuttable
from grader.bank.explore.modesty import modest
from grader.bank.explore.plans import Plan, Sequences, plan_for
from grader.bank.explore.search import Search
from grader.bank.explore.shapes import Shapes
from grader.bank.oracle import Oracle, Oracles, oracle_language, question, settle
from grader.bank.written import try_check
from grader.languages.base import Inexpressible
from grader.model.bank import Item
from grader.model.cases import AsReference, Call, Case, Example, Expression, Variable, transform
from grader.model.conformance import mentioned, scopes, type_of
from grader.model.errors import SpecError, spec_error
from grader.model.interface import FIXED_WIDTH
from grader.model.spec import Objective, Spec, Subject

# In the microseconds that attempts estimate: what all of a spec's items may cost a student,
# and what the search for them may cost once. Each item has a least and a most of its own.
_BUDGET, _ITEM_BUDGET = 62_000, (2000, 40_000)
_EFFORT, _ITEM_EFFORT = 480_000, (30_000, 400_000)
_DEEP_BUDGET, _DEEP_EFFORT = 160_000, 480_000
_ALMOST_NOTHING = 5


def _share(total: int, limits: tuple[int, int], spec: Spec) -> int:
    items = sum(len(objective.explore) for objective in spec.objectives)
    return max(limits[0], min(total // items, limits[1]))


class Explorer:
    """With `suspects`, the sources of some wrong programs, it makes a deeper bank for an audit:
    larger, with their constants too, and without complaint of what the reference cannot answer."""

    def __init__(self, spec: Spec, oracles: Oracles, suspects: Sequence[bytes] = ()) -> None:
        self.spec, self.oracles, self.suspects = spec, oracles, suspects
        self.hidden = {
            key
            for objective in spec.objectives
            for example in objective.hidden
            for key in _keys(example.case)
        }

    def items(self, objective: Objective) -> list[Item]:
        spec, place = self.spec, objective.explore[0].place
        if not (language := oracle_language(spec, objective)):
            message = "`explore` asks a reference for its answers, and there is no reference"
            raise spec_error(place, message, f"put a solution in ../reference/{spec.name}/")
        ours = languages.get(language)
        source = spec.references[language][objective.file + ours.suffix]
        constants = sources.constants(
            spec, objective, [source, *self.suspects], ours.instrumentation()
        )
        searches = []
        for number, item in enumerate(objective.explore):
            chance = Chance(f"{spec.seed} {objective.id} {number} {bool(self.suspects)}", constants)
            try:
                searches.append(self._search(objective, item, chance))
            except RecursionError:
                help = "let a record that holds itself end, as with `next: Node | None`"
                raise spec_error(item.place, "no value of these types ends", help) from None
        if objective.inputs and not any(search.given for search, _ in searches):
            names = ", ".join(dict.fromkeys(n for s, _ in searches for n in s.plan.shape.names))
            message = f"`{objective.inputs.name}` gives nothing that `explore` takes here"
            raise spec_error(objective.inputs.place, message, f"its keys can be: {names}")
        oracle = self.oracles.of(objective)
        assert oracle
        return [self._item(oracle, search, shown) for search, shown in searches]

    def _search(
        self, objective: Objective, item: Example | Subject, chance: Chance
    ) -> tuple[Search, list[Attempt]]:
        plan = plan_for(item, Shapes(self.spec.interface, chance.texts))
        given = sources.generator(objective.inputs, plan, chance) if objective.inputs else None
        search = Search(plan, Laboratory(*self.oracles.probed(objective)), chance, given)
        effort = _DEEP_EFFORT if self.suspects else _share(_EFFORT, _ITEM_EFFORT, self.spec)
        seeds = [] if given else sources.seeds(self.spec, plan)
        return search, search.run(seeds, effort, tolerant=bool(self.suspects))

    def _item(self, oracle: Oracle, search: Search, shown: list[Attempt]) -> Item:
        plan, spec = search.plan, self.spec
        if not self.suspects:
            _refuse_failures(oracle, search)
        _refuse_emptiness(search)
        kinds = [
            type_of(step.expression, variables, spec.interface)
            for step, variables in scopes(search.attempts[0].case.steps, spec.interface)
        ]
        widths = any(name in FIXED_WIDTH for k in kinds for name in mentioned(k, spec.interface))
        attempts = modest(search.attempts, shown, has_widths=widths)
        budget = _DEEP_BUDGET if self.suspects else _share(_BUDGET, _ITEM_BUDGET, spec)
        found: dict[bytes, tuple[Attempt, Case]] = {}
        for attempt in choose(attempts, budget, search.chance):
            case = oracle.answered(attempt.case, attempt.transcript, plan.place)
            case = settle(case, oracle.objective, spec.interface)
            if any(case.expectations) and self.hidden.isdisjoint(
                _keys(case) if self.hidden else ()
            ):
                found.setdefault(msgspec.json.encode(case.steps), (attempt, case))
        _confirm(oracle, plan, list(found.values()))
        cases = tuple(case for _, case in found.values())
        if not cases:
            help = "move one from `hidden` to `examples`, or remove this"
            raise spec_error(plan.place, "every case of this is a hidden one", help)
        _refuse_inexpressible(oracle, plan, cases)
        return cuttable(oracle, cases, is_guarded=plan.needs_guard, is_deep=bool(self.suspects))


def _refuse_failures(oracle: Oracle, search: Search) -> None:
    """What the probed reference could not answer is put to the plain one, for its own words."""
    plan = search.plan
    for feature in (UNANSWERED, HEAVY):
        if attempt := search.champions.get(feature):
            [transcript] = oracle.transcripts([question(attempt.case)])
            try:
                oracle.answered(attempt.case, transcript, plan.place)
            except SpecError as error:
                [problem] = error.problems
                failing = [each.thing for each in search.failures if feature in each.features]
                passing = [each.thing for each in search.attempts[:1000]]
                guess = suggestion(plan.shape.names, failing, passing)
                guess = "..." if isinstance(plan, Sequences) or not guess else guess
                help = problem.help.replace("requires(...)", f"requires({guess})")
                raise spec_error(problem.place, problem.message, help) from None
            if feature == UNANSWERED:
                raise _two_answers(oracle, plan, attempt.case)


def _refuse_emptiness(search: Search) -> None:
    """Few inputs are all right where there are no others, as with two booleans."""
    count, refused = len(search.attempts), sum(search.refusals.values())
    if count and (count >= _ALMOST_NOTHING * 4 or refused < search.draws / 2):
        return
    left = f"only {count} of {search.draws:,} inputs" if count else "no input"
    help = "write it as plain bounds or a `Literal`, or make the inputs yourself with `inputs:`"
    if search.refusals and (count < _ALMOST_NOTHING or refused > search.draws * 0.9):
        [((place, text), _)] = search.refusals.most_common(1)
        help = "make `inputs` meet it" if search.given else help
        raise spec_error(place, f"`requires({text})` leaves {left} to explore", help)
    if not count:
        help = "give it smaller inputs of the declared types, whose answers do not turn on rounding"
        raise spec_error(search.plan.place, "I found no input that is fair to explore", help)


def _confirm(oracle: Oracle, plan: Plan, found: Sequence[tuple[Attempt, Case]]) -> None:
    """The plain reference must pass, as a student would, what the search says that it did."""
    with closing(oracle.transcripts([case.steps for _, case in found])) as transcripts:
        for transcript, (attempt, case) in zip(transcripts, found, strict=True):
            try_check(oracle.objective.check, oracle.judge, oracle.notation, case)
            if (index := oracle.judge.first_miss(case, transcript)) is None:
                continue
            case = Case(case.steps[: index + 1], ())
            if attempt.case.expectations[index] in (None, AsReference()):
                raise _two_answers(oracle, plan, case)
            message = f"the reference itself fails {oracle.shown(case.steps)}"
            raise spec_error(
                plan.place, message, "mend it, or add a `requires(...)` to the example"
            )


def _two_answers(oracle: Oracle, plan: Plan, case: Case) -> SpecError:
    help = (
        "make it depend on its arguments alone, rule such input out with a `requires(...)`, "
        "or give the objective a `check`"
    )
    return spec_error(
        plan.place, f"the reference gives two answers to {oracle.shown(case.steps)}", help
    )


def _refuse_inexpressible(oracle: Oracle, plan: Plan, cases: Sequence[Case]) -> None:
    for language in map(languages.get, oracle.objective.languages):
        try:
            for case in cases:
                language.adapt(case.steps, plan.interface)
        except Inexpressible as reason:
            message = f"this cannot be explored in {language.title}: {reason}"
            raise spec_error(plan.place, message, "narrow the objective's `languages`") from None


def _keys(case: Case) -> Iterator[bytes]:
    """Each check of a case, with the steps that lead up to it, whatever the variables' names."""
    names: dict[str, str] = {}
    leading: list[object] = []

    def plain(part: Expression) -> Expression:
        if isinstance(part, Variable):
            return Variable(names.get(part.name, ""))
        return replace(part, written="") if isinstance(part, Call) else part

    for step, expectation in zip(case.steps[:200], case.expectations, strict=False):
        line = transform(step.expression, plain), step.stdin
        if expectation:
            yield msgspec.json.encode([*leading, line])
        else:
            leading.append(line)
        if step.binds:
            names[step.binds] = str(len(leading))

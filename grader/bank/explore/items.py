"""From an objective's `explore` list to the items of its section."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader import languages
from grader.bank.explore import spec_errors, spec_inputs
from grader.bank.explore.attempts import Attempt
from grader.bank.explore.case_templates import CaseTemplate, ClassTemplate, FunctionTemplate
from grader.bank.explore.findings import SearchFindings
from grader.bank.explore.generators.factory import GeneratorFactory
from grader.bank.explore.holes import ExampleTemplate
from grader.bank.explore.instrumented import InstrumentedReference
from grader.bank.explore.large_inputs import large_cases
from grader.bank.explore.random_source import RandomSource
from grader.bank.explore.removable_steps import RemovableSteps
from grader.bank.explore.search import InputSearch
from grader.bank.explore.selection import select
from grader.bank.explore.size_limits import within_size_limits
from grader.bank.oracle import Oracle, Oracles, oracle_language, settle
from grader.model.bank import Item
from grader.model.cases import Call, Case, Example, Expression, Variable, transform
from grader.model.conformance import mentioned, scopes, type_of
from grader.model.errors import spec_error
from grader.model.interface import FIXED_WIDTH, Interface
from grader.model.spec import Hook, Objective, Spec, Subject
from grader.model.values import Value
from grader.spec.checking import require_constructor
from grader.spec.fields import choose_from


class TimeAllowance(Struct, frozen=True):
    """In the microseconds that attempts estimate."""

    per_spec: int
    least_per_item: int
    most_per_item: int
    per_audited_item: int


STUDENT_TIME = TimeAllowance(62_000, 2000, 40_000, per_audited_item=160_000)
"""What the cases may cost each student."""
SEARCH_TIME = TimeAllowance(480_000, 30_000, 400_000, per_audited_item=480_000)
"""What the search for them may cost once."""


class _SearchedItem(Struct, frozen=True):
    template: CaseTemplate
    random_source: RandomSource
    findings: SearchFindings
    example_attempts: list[Attempt]
    has_given_inputs: bool


class Explorer:
    """With `suspects`, the sources of some wrong programs, it makes a deeper bank for an audit:
    larger, with their constants too, and without complaint of what the reference cannot answer."""

    def __init__(self, spec: Spec, oracles: Oracles, suspects: Sequence[bytes] = ()) -> None:
        self._spec = spec
        self._oracles = oracles
        self._suspects = suspects
        self._is_audit = bool(suspects)
        hidden = [example for objective in spec.objectives for example in objective.hidden]
        self._hidden_checks = {key for example in hidden for key in _check_keys(example.case)}

    def items(self, objective: Objective) -> list[Item]:
        constants = self._constants(objective)
        if objective.is_timed and objective.inputs:
            return [
                self._large_item(objective, objective.inputs, each) for each in objective.explore
            ]
        searched = []
        for number, item in enumerate(objective.explore):
            seed = f"{self._spec.seed} {objective.id} {number} {self._is_audit}"
            try:
                searched.append(self._search(objective, item, RandomSource(seed, constants)))
            except RecursionError:
                help = "let a record that holds itself end, as with `next: Node | None`"
                raise spec_error(item.place, "no value of these types ends", help) from None
        if objective.inputs:
            _refuse_unused_inputs(objective.inputs, searched)
        oracle = self._oracles.of(objective)
        assert oracle
        return [self._item(oracle, each) for each in searched]

    def _large_item(self, objective: Objective, inputs: Hook, item: Example | Subject) -> Item:
        random_source = RandomSource(f"{self._spec.seed} {objective.id}", [])
        template = _template_for(
            item, GeneratorFactory(self._spec.interface, random_source.texts, objective.functions)
        )
        draw = spec_inputs.given_inputs(inputs, template, random_source)
        oracle = self._oracles.of(objective)
        assert oracle
        cases = large_cases(oracle, template, draw) if draw else []
        if not cases:
            message = f"`{inputs.name}` gives nothing that this takes and its `requires` allow"
            names = ", ".join(template.generator.field_names)
            raise spec_error(item.place, message, f"its keys can be: {names}")
        return Item("explore", tuple(cases))

    def _constants(self, objective: Objective) -> list[Value]:
        spec = self._spec
        language_name = oracle_language(spec, objective)
        if not language_name:
            message = "`explore` asks a reference for its answers, and there is no reference"
            help = f"put a solution in ../reference/{spec.name}/"
            raise spec_error(objective.explore[0].place, message, help)
        language = languages.get(language_name)
        reference = spec.references[language_name][objective.file + language.suffix]
        sources = [reference, *self._suspects]
        return spec_inputs.constants(spec, objective, sources, language.instrumentation())

    def _microseconds_per_item(self, allowance: TimeAllowance) -> int:
        if self._is_audit:
            return allowance.per_audited_item
        item_count = sum(len(objective.explore) for objective in self._spec.objectives)
        share = allowance.per_spec // item_count
        return max(allowance.least_per_item, min(share, allowance.most_per_item))

    def _search(
        self, objective: Objective, item: Example | Subject, random_source: RandomSource
    ) -> _SearchedItem:
        factory = GeneratorFactory(self._spec.interface, random_source.texts, objective.functions)
        template = _template_for(item, factory)
        draw_given = None
        if objective.inputs:
            draw_given = spec_inputs.given_inputs(objective.inputs, template, random_source)
            # The records within what it gives have met no generator's preconditions.
            template.needs_guard = True
        findings = SearchFindings(template, InstrumentedReference(*self._oracles.probed(objective)))
        search = InputSearch(
            template.generator,
            findings,
            random_source,
            draw_given,
            stops_at_error=not self._is_audit,
        )
        example_attempts = search.run(
            spec_inputs.example_inputs(self._spec, template),
            self._microseconds_per_item(SEARCH_TIME),
        )
        return _SearchedItem(template, random_source, findings, example_attempts, bool(draw_given))

    def _item(self, oracle: Oracle, searched: _SearchedItem) -> Item:
        template = searched.template
        if not self._is_audit:
            spec_errors.refuse_failing_reference(oracle, template, searched.findings)
        spec_errors.refuse_too_few_inputs(
            searched.findings, template.place, are_given=searched.has_given_inputs
        )
        case_by_attempt = self._answered(oracle, template, self._selected(searched))
        spec_errors.refuse_unconfirmed(oracle, template.place, case_by_attempt)
        cases = tuple(case_by_attempt.values())
        if not cases:
            help = "move one from `hidden` to `examples`, or remove this"
            raise spec_error(template.place, "every case of this is a hidden one", help)
        spec_errors.refuse_inexpressible(oracle, template.place, cases)
        removable = RemovableSteps(oracle, cases, needs_guard=template.needs_guard)
        readers = removable.readers()
        # An audit has so many small cases that it needs no cuts.
        cuts = () if self._is_audit else removable.cuts(readers)
        return Item("explore", cases, readers, cuts)

    def _selected(self, searched: _SearchedItem) -> list[Attempt]:
        attempts = searched.findings.attempts
        has_fixed_width = _has_fixed_width_answer(attempts[0].case, self._spec.interface)
        fair = within_size_limits(
            attempts, searched.example_attempts, has_fixed_width=has_fixed_width
        )
        return select(fair, self._microseconds_per_item(STUDENT_TIME), searched.random_source)

    def _answered(
        self, oracle: Oracle, template: CaseTemplate, attempts: list[Attempt]
    ) -> dict[Attempt, Case]:
        """The case of each, with its answers. Repeats and hidden cases are left out."""
        by_steps: dict[bytes, tuple[Attempt, Case]] = {}
        for attempt in attempts:
            case = oracle.answered(attempt.case, attempt.transcript, template.place)
            case = settle(case, oracle.objective, self._spec.interface)
            if any(case.expectations) and not self._is_hidden(case):
                by_steps.setdefault(msgspec.json.encode(case.steps), (attempt, case))
        return dict(by_steps.values())

    def _is_hidden(self, case: Case) -> bool:
        return bool(self._hidden_checks) and not self._hidden_checks.isdisjoint(_check_keys(case))


def _template_for(item: Example | Subject, factory: GeneratorFactory) -> CaseTemplate:
    interface = factory.interface
    if isinstance(item, Example):
        return ExampleTemplate(factory, item)
    if item.name in interface.classes:
        require_constructor(item.name, interface, item.place)
        return ClassTemplate(factory, item.place, interface.classes[item.name])
    if item.name in interface.functions:
        return FunctionTemplate(factory, item.place, interface.functions[item.name])
    help = choose_from(item.name, [*interface.functions, *interface.classes], "name")
    help = help or f"declare it under `interface`, as in `def {item.name}(n: int) -> int: ...`"
    raise spec_error(item.place, f"the interface has no function or class `{item.name}`", help)


def _refuse_unused_inputs(hook: Hook, searched: Sequence[_SearchedItem]) -> None:
    if any(each.has_given_inputs for each in searched):
        return
    names = dict.fromkeys(name for each in searched for name in each.template.generator.field_names)
    message = f"`{hook.name}` gives nothing that `explore` takes here"
    raise spec_error(hook.place, message, f"its keys can be: {', '.join(names)}")


def _has_fixed_width_answer(case: Case, interface: Interface) -> bool:
    for step, variables in scopes(case.steps, interface):
        answer_type = type_of(step.expression, variables, interface)
        if any(name in FIXED_WIDTH for name in mentioned(answer_type, interface)):
            return True
    return False


def _check_keys(case: Case) -> Iterator[bytes]:
    """Each check of a case, with the steps that lead up to it, whatever the variables' names."""
    numbered_names: dict[str, str] = {}
    leading: list[object] = []

    def without_spelling(part: Expression) -> Expression:
        if isinstance(part, Variable):
            return Variable(numbered_names.get(part.name, ""))
        return replace(part, written="") if isinstance(part, Call) else part

    steps = case.steps[: spec_inputs.MOST_STEPS_READ]
    for step, expectation in zip(steps, case.expectations, strict=False):
        line = transform(step.expression, without_spelling), step.stdin
        if expectation:
            yield msgspec.json.encode([*leading, line])
        else:
            leading.append(line)
        if step.binds:
            numbered_names[step.binds] = str(len(leading))

"""From a YAML file to a Spec, or to a SpecError with all that is wrong with it."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from grader import languages
from grader.languages.base import Inexpressible
from grader.model.cases import Builtin, Code, Example, expressions
from grader.model.errors import InputError, Place, Problem, SpecError, spec_error
from grader.model.interface import Interface
from grader.model.spec import SPEC_LANGUAGE, TEST_LIMITS, Fault, Files, Limits, Spec, for_language
from grader.spec import fields as read
from grader.spec import files
from grader.spec.borrowed import with_borrowed_names
from grader.spec.code import CodeContext
from grader.spec.document import MAX_BYTES, Node, read_document
from grader.spec.early_reference import EarlyReference
from grader.spec.effects import answers_near_zero, idle_seed, uncalled_equality
from grader.spec.examples import ExampleReader
from grader.spec.fields import Fields, Problems
from grader.spec.inner_comparisons import inner_comparisons
from grader.spec.interface import FROM_REFERENCE, read_interface
from grader.spec.library_names import classes_met_by_dicts, unimported_names
from grader.spec.objectives import Setting, read_limits, read_objectives, read_stem
from grader.spec.rules import Rules
from grader.storage.text import decode_text

KEYS = (
    "title", "format", "dateline", "briefing", "task", "hint", "debrief", "languages", "file",
    "reference", "limits", "seed", "interface", "constants", "provided", "packages", "starter",
    "lists", "recipe_style", "signatures", "objectives",
)  # fmt: skip
SPEC_FORMAT = 1


def load_spec(path: Path, *, in_kit: bool = False) -> Spec:
    """`in_kit` reads the student's copy, whose `kit` key names the spec that it was made from."""
    problems = Problems()
    fields = _top_level_fields(path, problems, in_kit=in_kit)
    reference = _reference_path(path, fields, in_kit=in_kit)
    spec, setting = _as_written(path, fields, reference, in_kit=in_kit)
    if not problems:
        _check_languages(spec, fields)
    if not problems and "signatures" in fields:
        spec = fields.get("signatures", partial(_with_signatures, spec, in_kit=in_kit), spec)
    spec = replace(spec, starter=_starters(spec, path.parent, fields))
    if reference and spec.objectives:
        with problems.caught():
            spec = _with_reference(spec, reference, fields)
    if not problems and not in_kit:
        problems += _problems_with_timing(spec, setting.limits)
    # A kit's suites are in its bank.
    if setting.with_suites and not problems and not in_kit:
        from grader.spec.suites import with_suites

        spec = with_suites(spec, setting.with_suites, path.parent)
    if not problems:
        doubts = (
            *setting.rules.check(spec),
            *idle_seed(spec, fields.places),
            *uncalled_equality(spec),
            *answers_near_zero(spec),
            *inner_comparisons(spec),
            *unimported_names(spec),
            *classes_met_by_dicts(spec),
        )
        spec = replace(spec, warnings=spec.warnings + doubts)
    if problems:
        raise SpecError(problems)
    return with_borrowed_names(spec)


def _top_level_fields(path: Path, problems: Problems, *, in_kit: bool) -> Fields:
    try:
        fields = Fields(read_document(_source(path), str(path)), (*KEYS, "kit"), problems)
    except SpecError:
        if path.suffix.lower() in (".yaml", ".yml", ""):
            raise
        help = "name the spec's YAML file first, and then the work to check"
        raise InputError(f"{path}: this is not a spec\n  help: {help}") from None
    if "kit" in fields and not in_kit:
        help = (
            "staff need their own spec. For `archie diagnose`, keep this as assignment.yaml "
            "beside the kit's hidden .archie folder, or download the kit again"
        )
        raise spec_error(fields.places["kit"], "this is the student's copy, from a kit", help)
    fields.require("title", "title: The name of the assignment")
    fields.require("objectives", "objectives:")
    fields.get("format", read.whole(1, SPEC_FORMAT), SPEC_FORMAT)
    return fields


def _reference_path(path: Path, fields: Fields, *, in_kit: bool) -> Path | None:
    folder = path.parent
    if "reference" in fields:
        return fields.get("reference", lambda node: files.located(folder, read.scalar(node)), None)
    usual = folder / "../reference" / path.stem
    return usual if not in_kit and os.path.isdir(usual) else None


def _as_written(
    path: Path, fields: Fields, reference: Path | None, *, in_kit: bool
) -> tuple[Spec, Setting]:
    """The spec without its starters, references and suites, and the setting that it was read in."""
    folder, problems = path.parent, fields.problems
    ours = fields.get("languages", read.among(languages.names(), "language"), ())
    ours = ours or (SPEC_LANGUAGE,)
    stem = fields.get("file", read_stem, path.stem)
    early = EarlyReference(reference, fields, stem)
    interface = fields.get("interface", partial(_interface, fields, early, ours), Interface())
    examples = ExampleReader(interface, problems, CodeContext(early.sources, in_kit=in_kit))
    fields.get("constants", partial(examples.read_constants, languages=ours), None)
    rules = Rules(folder, problems)
    fields.get("lists", rules.read_lists, None)
    fields.get("recipe_style", rules.read_recipe_style, None)
    setting = Setting(
        folder=folder,
        file=stem,
        languages=ours,
        limits=fields.get(
            "limits", partial(read_limits, base=Limits(), problems=problems), Limits()
        ),
        test_limits=fields.get(
            "limits", partial(read_limits, base=TEST_LIMITS, problems=problems), TEST_LIMITS
        ),
        examples=examples,
        rules=rules,
        has_reference=reference is not None or in_kit,
        in_kit=in_kit,
        problems=problems,
        warnings=[],
        with_suites={},
    )
    spec = Spec(
        path=str(path),
        name=fields.get("kit", read.text, path.stem),
        title=fields.get("title", read.text, ""),
        objectives=fields.get("objectives", partial(read_objectives, setting=setting), ()),
        languages=ours,
        dateline=fields.get("dateline", read.text, ""),
        briefing=fields.get("briefing", read.text, ""),
        debrief=fields.get("debrief", read.text, ""),
        task=fields.by_language("task", read.text, ours),
        hint=fields.by_language("hint", read.text, ours),
        seed=fields.get("seed", read.whole(-(2**63), 2**63 - 1), 0),
        interface=interface,
        packages=fields.get("packages", lambda node: tuple(w.text for w in read.words(node)), ()),
        provided=fields.get("provided", partial(files.read_files, folder), {}),
    )
    with problems.caught():
        examples.context.refuse_borrowed_tasks(spec.objectives)
    drivers = {name: _drivers(spec, name, setting.file) for name in ours}
    return replace(spec, drivers=drivers, warnings=tuple(setting.warnings)), setting


def _interface(
    fields: Fields, early: EarlyReference, ours: tuple[str, ...], node: Node
) -> Interface:
    text = read.scalar(node)
    if text.text.strip() == FROM_REFERENCE:
        from grader.spec.reference_interface import stub_of_reference

        users = [fields.get(key, lambda node: node, None) for key in ("constants", "objectives")]
        text = stub_of_reference(early.sources, ours, list(filter(None, users)), node.place)
    return read_interface(text, fields.problems)


def _with_signatures(spec: Spec, node: Node, *, in_kit: bool) -> Spec:
    text = read.scalar(node)
    if in_kit:
        # They were read when the kit was made, and a browser has nothing to read them with.
        return replace(spec, interface=replace(spec.interface, exact_signatures=text.text))
    from grader.spec.signatures import with_signatures

    return with_signatures(spec, text)


def _drivers(spec: Spec, language: str, own_stem: str) -> dict[str, str]:
    """A provided file that an objective calls, and that names the spec's own `file`, is not one
    that students write: it calls theirs."""
    suffix = languages.get(language).suffix
    if own_stem + suffix in spec.provided:
        return {}
    mention = re.compile(rb"\b%b\b" % re.escape(own_stem.encode()))
    stems = spec.stems(language)
    return {s: own_stem for s in stems if mention.search(spec.provided.get(s + suffix, b""))}


def _source(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the path of a spec's YAML file") from None
    if len(data) > MAX_BYTES:
        help = "use `explore` in place of very many examples, and `provided` for data"
        raise spec_error(Place(str(path), 1, 1), "a spec cannot be over 1 MB", help)
    return decode_text(data)


def _check_languages(spec: Spec, fields: Fields) -> None:
    for name in spec.languages:
        language = languages.get(name)
        if not spec.stems(name):
            message = f"no objective applies to {language.title}"
            fields.problems.append(Problem(fields.places["languages"], message, "remove it here"))
        for objective in spec.objectives_in(name):
            for example in objective.entries:
                try:
                    if isinstance(example, Example):
                        _refuse_code(example, name)
                        _refuse_results(example, name)
                        language.adapt(example.case.steps, spec.interface)
                except Inexpressible as reason:
                    help = "write it another way, or narrow the objective's `languages`"
                    message = f"this example cannot run in {language.title}: {reason}"
                    fields.problems.append(Problem(example.place, message, help))


def _refuse_code(example: Example, language: str) -> None:
    """Code can come into an objective of several languages by way of a constant."""
    for part in expressions(example.case.steps):
        if isinstance(part, Code) and part.language != language:
            raise Inexpressible(f"`{part.source}` is {languages.get(part.language).title} code")


def _refuse_results(example: Example, language: str) -> None:
    tested = (step.expression for step in example.case.steps)
    has_result = any(isinstance(each, Builtin) and each.name == "result" for each in tested)
    if has_result and not languages.get(language).has_results:
        raise Inexpressible("it has no `Ok` or `Err`, though `raises(...)` serves every language")


def _problems_with_timing(spec: Spec, shared: Limits) -> Iterator[Problem]:
    for objective in spec.objectives:
        if objective.is_timed:
            for name in set(objective.languages) - spec.references.keys():
                message = f"`times_reference` needs a reference in {languages.get(name).title}"
                yield Problem(objective.place, message, "add one, or narrow its `languages`")
        elif objective.limits.times_reference != shared.times_reference:
            message = "`times_reference` times examples, and this objective has no example"
            yield Problem(objective.place, message, "add `examples` or `explore`, or remove it")


def _starters(spec: Spec, folder: Path, fields: Fields) -> dict[str, Files]:
    nodes: dict[str, Node | None] = fields.by_language("starter", lambda node: node, spec.languages)
    starters = {}
    for name in spec.languages:
        if node := for_language(nodes, name, None):
            with fields.problems.caught():
                starters[name] = files.read_starter(folder, node, name, spec.stems(name))
    if starters and spec.objectives and not any(starters.values()):
        help = "name them as `file` says, with their language's suffix"
        message = "none of the starter files is one that students hand in"
        fields.problems.append(Problem(fields.places["starter"], message, help))
    return starters


def _without_unchanged_files(faults: list[Fault], reference: Files) -> list[Fault]:
    """A fault's folder may be a copy of the whole reference, with one file changed."""
    changed = [fault for fault in faults if fault.source != reference.get(fault.file)]
    names = {fault.name for fault in changed}
    return [fault for fault in faults if fault in changed or fault.name not in names]


def _with_reference(spec: Spec, path: Path, fields: Fields) -> Spec:
    place = fields.places.get("reference", fields.place)
    references: dict[str, Files] = {}
    faults: list[Fault] = []
    for name in sorted(
        spec.languages, key=lambda name: not languages.get(name).has_instrumentation
    ):
        if found := files.read_reference(path, name, spec.stems(name), place):
            references[name] = found
            read_faults = list(files.read_faults(path, name, spec.stems(name), place))
            faults += _without_unchanged_files(read_faults, found)
    if "reference" in fields and not references:
        wanted = spec.objectives[0].file + languages.get(spec.languages[0]).suffix
        raise spec_error(place, f"{path} holds no solution", f"save one there as {wanted}")
    return replace(spec, references=references, faults=tuple(faults))

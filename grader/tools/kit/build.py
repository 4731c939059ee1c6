"""From a spec to the files of its kit."""

import tempfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader import sandbox
from grader.bank.build import cached_bank
from grader.bank.suites import packages_needed
from grader.exports.wheel import build_wheel, requirements
from grader.grading import kits
from grader.grading.assignment import mission_of
from grader.grading.starters import starters_of
from grader.model.bank import Bank
from grader.model.errors import GraderFault, InputError
from grader.model.spec import Files, Spec
from grader.reports.student import student_page
from grader.run.runner import Runner
from grader.spec.document import read_document
from grader.spec.load import load_spec
from grader.storage.formats import KIT_SPEC, KIT_STORE
from grader.storage.text import decode_text
from grader.tools.kit.practice import as_in_kit, practice_bank, suite_files
from grader.tools.kit.public import public_yaml
from grader.tools.kit.saving import digest, save_folder, save_zip
from grader.version import __version__


def write_kit(path: Path, out: Path) -> list[str]:
    """Write a folder, or a zip if `out` is named as one, and give what staff should know."""
    spec = load_spec(path)
    refuse_folder_of_spec(path, out)
    files, notes = kit_of(spec, path)
    if out.suffix.lower() == ".zip":
        save_zip(files, out, spec.name)
    elif others := save_folder(files, out):
        notes.append(f"{out} also holds {', '.join(others)}. Look before you hand it out.")
    return notes


def refuse_folder_of_spec(path: Path, out: Path) -> None:
    if path.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the spec itself\n  help: give the kit a folder of its own")


def kit_of(spec: Spec, path: Path) -> tuple[Files, list[str]]:
    """The kit of the spec that was read from `path`, and what staff should know."""
    # Another seed, from which the real one cannot be worked out by reading this.
    seed = int(digest(f"practice {spec.seed}".encode())[:15], 16)
    with Runner(sandbox.strongest(), spec.packages) as runner:
        runner.sandboxes.check_packages(spec.languages)
        # The hidden examples stay in until it is built, so that `explore` avoids them.
        bank = cached_bank(replace(spec, seed=seed), runner)
    spec = as_in_kit(spec, bank)
    files = _files(spec, path.read_bytes(), practice_bank(spec, bank))
    _check_readable(files)
    notes = [str(problem) for problem in (*spec.warnings, *bank.warnings)]
    if withheld := [objective.id for objective in spec.objectives if objective.withheld]:
        notes.append(f"Students cannot check these in the kit: {', '.join(withheld)}.")
    return files, notes


def _files(spec: Spec, source: bytes, bank: Bank) -> Files:
    starters = {name: made for name in spec.languages if (made := starters_of(spec, name))}
    given = {name: data for made in starters.values() for name, data in made.items()}
    given |= {name: data for name, data in spec.provided.items() if name not in given}
    given = suite_files(spec, bank) | given
    _refuse_secrets(spec, source, bank, given)
    public = public_yaml(spec, read_document(decode_text(source), spec.path), starters).encode()
    ours = {
        KIT_SPEC: public,
        kits.HOW_TO: Path(__file__).with_name("how-to.md").read_bytes(),
        kits.START: Path(__file__).with_name("start.py").read_bytes(),
        kits.PAGE: student_page(mission_of(spec), None).encode(),
        kits.ORIGINAL: public,
        kits.BANK: msgspec.json.encode(bank),
        **_stored_files(spec, bank, starters),
    }
    for name in given:
        if name.casefold() in map(str.casefold, ours):
            raise InputError(f"{spec.path}: a kit has its own {name}\n  help: rename yours")
    return with_manifest(dict(sorted((given | ours).items())))


def with_manifest(files: Files) -> Files:
    manifest = kits.Manifest(kits.KIT_FORMAT, __version__, {n: digest(d) for n, d in files.items()})
    return files | {kits.MANIFEST: msgspec.json.encode(manifest)}


def _stored_files(spec: Spec, bank: Bank, starters: dict[str, Files]) -> Files:
    """What the kit's hidden folder holds to install ARCHIE, and to restore a student's copies."""
    wheel, packed = build_wheel()
    wanted = [f"./{KIT_STORE}/{wheel}", *requirements(packages_needed(spec, bank))]
    stored = {
        wheel: packed,
        "requirements.txt": "".join(f"{line}\n" for line in wanted).encode(),
        # Git on Windows would otherwise change the line ends of provided files.
        ".gitattributes": b"* -text\n",
    }
    stored |= {f"provided/{name}": data for name, data in spec.provided.items()}
    for language, files in starters.items():
        stored |= {f"starter/{language}/{name}": data for name, data in files.items()}
    return {f"{KIT_STORE}/{name}": data for name, data in stored.items()}


def _refuse_secrets(spec: Spec, source: bytes, bank: Bank, given: Files) -> None:
    """A `provided` or `starter` folder can easily take in more than was meant."""
    secrets = {tuple(decode_text(source).split()): "the spec, with its hidden cases"}
    visible_sources = [suite.source for suite in bank.tests.suites] if bank.tests else []
    for language, files in spec.references.items():
        for name, data in files.items():
            if name.rpartition(".")[0] in spec.stems(language):
                secrets[tuple(decode_text(data).split())] = f"the reference's {name}"
    for selection in (each for objective in spec.objectives for each in objective.selections):
        if selection.suite.source not in visible_sources:
            words = tuple(decode_text(selection.suite.source).split())
            secrets[words] = f"{selection.suite.file}, with its hidden tests"
    for name, data in given.items():
        if secret := secrets.get(tuple(decode_text(data).split())):
            raise InputError(
                f"{spec.path}: students would get {name}, which is {secret}\n"
                "  help: point `provided` and `starter` only at what students may read"
            )


def _check_readable(files: Files) -> None:
    """Better to fail here than on four hundred laptops."""
    with tempfile.TemporaryDirectory() as folder:
        save_folder(files, Path(folder))
        try:
            load_spec(Path(folder, KIT_SPEC), in_kit=True)
        except InputError as error:
            raise GraderFault(f"I made a kit that I cannot read back: {error}") from None

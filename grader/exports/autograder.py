"""The Gradescope autograder zip, and the program that its scripts run.

The zip holds the spec with its bank already built, so that Gradescope's students meet the very
cases that the instructor's own machine gives, and no run spends its time on building them.
"""

import os
import sys
from pathlib import Path

import msgspec

from grader import languages, sandbox
from grader.bank.suites import packages_needed
from grader.exports.hosted import gradescope
from grader.exports.packing import zip_of
from grader.exports.wheel import build_wheel, requirements
from grader.grading.assignment import Assignment, mission_of
from grader.grading.diagnostics import Diagnostics
from grader.grading.submission import Grader
from grader.intake.files import read_submission
from grader.model.errors import ArchieError, GraderFault
from grader.model.results import RESULTS_FORMAT, Result, Results
from grader.model.submissions import Submission
from grader.run.runner import Runner
from grader.storage.files import write_atomically
from grader.version import __version__

_SCRIPTS = ("setup.sh", "run_autograder")
# Read only by the ARCHIE that is packed beside it, so it needs no version.
_ASSIGNMENT = "assignment.json"


def autograder_zip(spec: Path) -> bytes:
    with Diagnostics(spec) as diagnostics:
        assignment = diagnostics.assignment
    files = {name: (Path(__file__).parent / "scripts" / name).read_bytes() for name in _SCRIPTS}
    for name in assignment.spec.languages:
        if (script := Path(languages.__file__).parent / name / "setup.sh").is_file():
            files[f"languages/{name}.sh"] = script.read_bytes()
    # A checkout on Windows may have given the scripts its own line ends.
    files = {name: data.replace(b"\r\n", b"\n") for name, data in files.items()}
    packages = requirements(packages_needed(assignment.spec, assignment.bank))
    files["requirements.txt"] = "".join(f"{name}\n" for name in packages).encode()
    files[_ASSIGNMENT] = msgspec.json.encode(assignment)
    return zip_of([*files.items(), build_wheel()], executable=_SCRIPTS)


def _run(root: Path, *, check: bool) -> int:
    assignment = msgspec.json.decode((root / "source" / _ASSIGNMENT).read_bytes(), type=Assignment)
    spec, level = assignment.spec, sandbox.strongest()
    if level == "limits" and os.geteuid() != 0:
        raise GraderFault("with no sandbox, only root can keep students' programs from the spec")
    print(f"ARCHIE {__version__}, sandbox level: {level}")
    with Runner(level, spec.packages) as runner:
        runner.sandboxes.check_packages(spec.languages)
        grader = Grader(assignment, runner)
        if check:
            return _check(grader)
        result = grader.grade(read_submission(root / "submission"))
    _tell_staff(result)
    results = Results(
        format=RESULTS_FORMAT,
        archie=__version__,
        mission=mission_of(spec),
        bank=assignment.bank.hash,
        sandbox=level,
        submissions=(result,),
    )
    write_atomically(root / "results" / "results.json", gradescope(results).data)
    return 3 if result.faulted else 0


def _check(grader: Grader) -> int:
    """Fail while the image is built, not at a student's hand-in. This also fills the caches."""
    spec = grader.spec
    for name in spec.languages:
        language, reference = languages.get(name), spec.references.get(name)
        sample = {spec.stems(name)[0] + language.suffix: language.sample()["right"].encode()}
        result = grader.grade(Submission(name, reference or sample), name)
        unmet = [o for o in result.objectives if not o.met and o.score is not None]
        if result.faulted or (reference and unmet):
            _tell_staff(result)
            reasons = "".join(f"\n  {f.message} {f.error}" for o in unmet for f in o.failures[:1])
            raise GraderFault(f"{language.title} is not graded rightly on this machine{reasons}")
    return 0


def _tell_staff(result: Result) -> None:
    """Gradescope shows what is printed to staff alone."""
    for flag in result.staff.flags:
        print(ascii(flag.message))
        for line in flag.traceback.splitlines():
            print(ascii(line))


if __name__ == "__main__":
    try:
        sys.exit(_run(Path(sys.argv[1]), check="--check" in sys.argv[2:]))
    except ArchieError as error:
        print(f"archie: {error}", file=sys.stderr)
        sys.exit(3)

"""Building banks from small specs, and trying programs on them."""

from textwrap import dedent, indent
from unittest.mock import patch

from msgspec.structs import replace
from support import write

from grader import sandbox
from grader.bank.build import build_bank
from grader.bank.explore import items
from grader.grading.assignment import Assignment
from grader.grading.submission import Grader
from grader.model.submissions import Solution, Submission
from grader.run.runner import Runner
from grader.spec.load import load_spec
from grader.tools.audit.examples import as_example

SMALL_SHARES = {
    "SEARCH_TIME": replace(items.SEARCH_TIME, per_spec=items.SEARCH_TIME.per_spec // 7),
    "STUDENT_TIME": replace(items.STUDENT_TIME, per_spec=items.STUDENT_TIME.per_spec // 4),
}


def spec_text(interface, explore, more="", seed=0):
    """One objective. `more` holds its other keys."""
    listed = "".join(f"    - |\n{indent(item, ' ' * 6)}\n" for item in explore)
    return (
        f"title: Lab\nreference: reference\nseed: {seed}\n"
        f"interface: |\n{indent(dedent(interface), '  ')}\n"
        f"objectives:\n  - id: it\n    explore:\n{listed}{indent(dedent(more), '    ')}\n"
    )


class Lab:
    """Unless it is `thorough`, its item gets the search of one among many, which is quicker."""

    def __init__(
        self, folder, interface, reference, *explore, more="", seed=0, files=None, thorough=False
    ):
        self.reference = dedent(reference).removeprefix("\n")
        text = spec_text(interface, explore, more, seed)
        write(folder, {"lab.yaml": text, "reference/lab.py": self.reference, **(files or {})})
        self.spec = load_spec(folder / "lab.yaml")
        with (
            patch.dict(vars(items), {} if thorough else SMALL_SHARES),
            Runner(sandbox.strongest()) as runner,
        ):
            self.bank = build_bank(self.spec, runner)
        explored = [item for item in self.bank.sections["it"].items if item.kind == "explore"]
        self.cases = [case for item in explored for case in item.cases]

    @property
    def examples(self):
        return [as_example(case, self.spec.interface) for case in self.cases]

    def changed(self, old, new):
        assert old in self.reference
        return self.reference.replace(old, new)

    def failures(self, *programs):
        """For each program, its first failure or None."""
        with Runner(sandbox.strongest()) as runner:
            grader = Grader(Assignment(self.spec, self.bank), runner)
            found = []
            for program in programs:
                files = {"lab.py": dedent(program).encode()}
                result = grader.grade_solution(Submission("s", files), Solution("python", files))
                found.append(next(iter(result.objectives[0].failures), None))
        return found


def pasted(program, call):
    """What the last line of a shown call gives in a fresh namespace."""
    names = {}
    *leading, last = call.split("\n")
    exec(dedent(program) + "\n" + "\n".join(leading), names)
    try:
        return eval(last, names)
    except Exception as error:
        return type(error)

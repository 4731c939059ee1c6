"""Building banks from small specs, and trying programs on them."""

from textwrap import dedent, indent
from unittest.mock import patch

from support import write

from grader import sandbox
from grader.bank.build import build_bank
from grader.bank.explore import items as sizes
from grader.grading.assignment import Assignment
from grader.grading.submission import Grader
from grader.model.submissions import Solution, Submission
from grader.run.runner import Runner
from grader.spec.load import load_spec
from grader.tools.audit.examples import as_example


def spec_text(interface, explore, more="", seed=0):
    """One objective. `more` holds its other keys."""
    items = "".join(f"    - |\n{indent(item, ' ' * 6)}\n" for item in explore)
    return (
        f"title: Lab\nreference: reference\nseed: {seed}\n"
        f"interface: |\n{indent(dedent(interface), '  ')}\n"
        f"objectives:\n  - id: it\n    explore:\n{items}{indent(dedent(more), '    ')}\n"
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
        shares = {"_EFFORT": sizes._EFFORT // 7, "_BUDGET": sizes._BUDGET // 4}
        with (
            patch.dict(vars(sizes), {} if thorough else shares),
            Runner(sandbox.strongest()) as runner,
        ):
            self.bank = build_bank(self.spec, runner)
        items = self.bank.sections["it"].items
        self.cases = [case for item in items if item.kind == "explore" for case in item.cases]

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

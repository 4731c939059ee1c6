"""The programs of one solution, as its checks and its feedback share them."""

from grader import languages
from grader.model.interface import Interface
from grader.model.submissions import Solution
from grader.run.program import Program


class SolutionPrograms:
    """Each file is built once. Hidden cases get a Program of their own, and so another worker:
    nothing that a program learns from them can reach what its student is shown."""

    def __init__(self, solution: Solution, interface: Interface) -> None:
        self.solution = solution
        self.interface = interface
        self.visible: dict[str, Program] = {}
        self._hidden: dict[str, Program] = {}

    def get(self, file: str, *, hidden: bool) -> Program:
        if file not in self.visible:
            language = languages.get(self.solution.language)
            self.visible[file] = Program(language, self.solution.files, file, self.interface)
        if not hidden:
            return self.visible[file]
        if file not in self._hidden:
            self._hidden[file] = self.visible[file].apart()
        return self._hidden[file]

"""Looking inside a Python reference. Its source is parsed here, and run only in workers."""

import ast

from grader.languages.instrumentation import Mutant
from grader.languages.python.instrumentation import loop_limit, mutation
from grader.languages.python.instrumentation.probing import ProbedPython
from grader.languages.python.instrumentation.tree import parse, working_nodes
from grader.model.spec import Files
from grader.model.values import Value, from_number

# For a reference that takes numbers apart.
_MANY_DIGITS = (1000, 1234, 12021, 90909)


class PythonInstrumentation:
    def constants(self, source: bytes) -> list[Value]:
        found: list[Value] = []
        for node in working_nodes(parse(source)):
            match node:
                case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                    found.append(from_number(-number))
                case ast.BinOp(_, ast.Mod(), ast.Constant(10)) | ast.Call(ast.Name("str")):
                    found += _MANY_DIGITS
                case ast.Constant(int(number) | float(number)):
                    found.append(from_number(number))
                case ast.Constant(str(text)) if text.isascii() and text.isprintable():
                    found.append(text)
        return found

    def probed(self, sources: Files) -> ProbedPython:
        return ProbedPython(sources)

    def mutants(self, source: bytes) -> list[Mutant]:
        return mutation.mutants(source)

    def with_loop_limit(self, source: bytes) -> bytes:
        return loop_limit.with_loop_limit(source)

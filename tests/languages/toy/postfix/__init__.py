"""A toy language, with no more than a language must have: a worker and a notation.

A line such as `double: a 2 *` defines a function of the integers a and b, in postfix.
"""

import os
import sys

from grader.languages.base import Language
from grader.sandbox.base import Runtime

HERE = os.path.dirname(os.path.realpath(__file__))


class PostfixNotation:
    returns = ("leave", "left")
    names_errors = False

    def value(self, value):
        return str(value)

    def steps(self, steps):
        calls = [step.expression for step in steps]
        return [" ".join([*(str(a.value) for a in call.arguments), call.name]) for call in calls]


class Postfix(Language):
    name = "postfix"
    title = "Postfix"
    suffix = ".post"

    def runtime(self, packages):
        python = os.path.realpath(sys._base_executable)
        worker = (python, "-I", "-S", os.path.join(HERE, "worker.py"))
        return Runtime(worker=worker, readable=(python, sys.base_prefix, HERE))

    def notation(self, interface, file, source):
        return PostfixNotation()


LANGUAGE = Postfix()

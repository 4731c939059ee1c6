"""The whole worker protocol of docs/languages.md, for the toy language."""

import json
import operator
import sys
from pathlib import Path

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}


def call(functions, name, arguments):
    if name not in functions:
        return ["missing", name, list(functions)]
    variables = dict(zip("ab", (value for _, value in arguments), strict=False))
    stack = []
    try:
        for word in functions[name].split():
            if word in OPERATORS:
                right, left = stack.pop(), stack.pop()
                stack.append(OPERATORS[word](left, right))
            else:
                stack.append(variables[word] if word in variables else int(word))
        return ["returned", stack.pop()]
    except (ArithmeticError, IndexError, ValueError) as error:
        return ["raised", "", str(error)]


def serve():
    marker = json.loads(sys.stdin.readline())["marker"]

    def reply(message):
        print(marker + json.dumps(message), flush=True)

    reply(["ready"])
    for request in map(json.loads, sys.stdin):
        if request["do"] == "load":
            lines = Path(request["file"]).read_text().splitlines()
            functions = dict(line.partition(":")[::2] for line in lines)
            reply(["loaded"])
        else:
            for case in request["cases"]:
                for (_, name, arguments, *_), *_ in case:
                    reply(call(functions, name, arguments))


serve()

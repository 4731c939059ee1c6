"""An invented Java class in which most programs descend from one original.

A program solves two or three small tasks. Each task has several solutions, kept as Python so that
the same disguises apply, and printed as Java in a style drawn for each student. Independent
students draw their own solutions and habits, and so share a part with the original now and then.
"""

import ast
import re

from copies.disguises import LEVELS, disguised, with_remarks

# The parameter is `a` for an array and `n` for a number. `;;` separates solutions.
TASKS = {
    "largest(a: list)": """
        best = a[0] / for i in range(1, len(a)): { if a[i] > best: best = a[i] } return best
        ;; at = 0 / for i in range(len(a)): { if a[at] < a[i]: at = i } return a[at]
        ;; best = -99999 / for x in a: { best = max(best, x) } return best
        ;; Arrays.sort(a) / last = len(a) - 1 / return a[last]
        ;; best = a[0] / for x in a: { if x >= best: best = x } return best""",
    "digitSum(n)": """
        total = 0 / while n > 0: { total += n % 10 / n = n // 10 } return total
        ;; if n < 10: { return n } else: { return n % 10 + digitSum(n // 10) }
        ;; total = 0 / rest = abs(n) / while rest != 0: { digit = rest % 10 / rest //= 10
            / total = total + digit } return total
        ;; total = 0 / power = 1 / while power <= n: { total += n // power % 10 / power *= 10 }
            return total
        ;; total = n / while n >= 10: { n //= 10 / total -= 9 * n } return total""",
    "countPrimes(n)": """
        count = 0 / for i in range(2, n): { prime = True / for d in range(2, i): {
            if i % d == 0: prime = False } if prime: count += 1 } return count
        ;; count = 0 / for i in range(2, n): { d = 2 / while d * d <= i and i % d != 0: { d += 1 }
            if d * d > i: count += 1 } return count
        ;; crossed = [0] * n / count = 0 / for i in range(2, n): { if crossed[i] == 0: {
            count += 1 / j = i + i / while j < n: { crossed[j] = 1 / j += i } } } return count
        ;; count = 0 / for i in range(1, n): { factors = 0 / for d in range(1, i + 1): {
            if i % d == 0: factors += 1 } if factors == 2: count += 1 } return count
        ;; if n <= 2: { return 0 } for d in range(2, n - 1): {
            if (n - 1) % d == 0: return countPrimes(n - 1) } return 1 + countPrimes(n - 1)""",
    "longestRun(a: list)": """
        best = 1 / run = 1 / for i in range(1, len(a)): { if a[i] == a[i - 1]: { run += 1 }
            else: { run = 1 } if run > best: best = run } return best
        ;; best = 0 / for i in range(len(a)): { j = i / while j < len(a) and a[j] == a[i]: {
            j += 1 } best = max(best, j - i) } return best
        ;; start = 0 / best = 0 / for i in range(len(a)): { if a[i] != a[start]: { start = i }
            if i - start + 1 > best: best = i - start + 1 } return best
        ;; last = a[0] / run = 0 / best = 0 / for x in a: { if x != last: { run = 0 } run += 1
            / last = x / best = max(run, best) } return best
        ;; runs = [0] * len(a) / for i in range(len(a) - 1): {
            if a[i + 1] == a[i]: runs[i + 1] = runs[i] + 1 } Arrays.sort(runs)
            / return runs[len(a) - 1] + 1""",
    "fibonacci(n)": """
        if n < 2: { return n } return fibonacci(n - 1) + fibonacci(n - 2)
        ;; low = 0 / high = 1 / for i in range(n): { both = low + high / low = high / high = both }
            return low
        ;; table = [0] * (n + 2) / table[1] = 1 / for i in range(2, n + 1): {
            table[i] = table[i - 1] + table[i - 2] } return table[n]
        ;; low = 0 / high = 1 / while n > 0: { high += low / low = high - low / n -= 1 } return low
        ;; if n == 0: { return 0 } elif n == 1 or n == 2: { return 1 } else: {
            return fibonacci(n - 2) + fibonacci(n - 1) }""",
}
READ_ARRAY = (
    "n = read() / a = [0] * n / for i in range(n): { a[i] = read() }",
    "n = read() / a = [0] * n / i = 0 / while i < len(a): { x = read() / a[i] = x / i += 1 }",
    "a = [0] * read() / n = len(a) / for i in range(len(a)): { print('Next: ') / a[i] = read() }",
)
SYMBOLS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "/",
    ast.Mod: "%",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "&&",
    ast.Or: "||",
    ast.Not: "!",
    ast.USub: "-",
}
CALLS = {"print": "System.out.println", "max": "Math.max", "abs": "Math.abs"}


def indented(text):
    """Python from the compact form above, in which braces nest and ` / ` ends a statement."""
    lines, depth = [], 0
    for piece in re.split(r"([{}]|\s/\s)", text):
        depth += (piece == "{") - (piece == "}")
        if piece.strip() not in ("", "{", "}", "/"):
            lines.append("    " * depth + " ".join(piece.split()))
    return "\n".join(lines) + "\n"


def solution(tasks, choices, random):
    parts, main = [], f"print('Enter the numbers: ') / {random.choice(READ_ARRAY)}"
    for task, choice in zip(tasks, choices, strict=True):
        parts.append(f"def {task}: {{ {TASKS[task].split(';;')[choice]} }}")
        call, label = task.replace(": list", ""), f"'{task.split('(')[0]} is '"
        shown = (f"print({label} + {call})", f"got = {call} / print({label} + got)")
        main += f" / {random.choice(shown)}"
    return indented(" ".join([*parts, f"def main(): {{ {main} }}"]))


class Printer:
    def __init__(self, random, level):
        self.indent = random.choice(["  ", "    ", "\t"])
        self.brace = random.choice([" {", "{", "\n{"])
        self.gap = random.choice([" ", " ", ""])
        self.bare = random.random() < 0.3
        self.title = random.choice(["Main", "Lab", "Solution", "Homework"])
        self.scanner = random.choice(["in", "sc", "scan", "input", "keyboard"])
        self.modifier = random.choice(["public static", "static", "private static"])
        self.declares_first = level >= 3 and random.random() < 0.4

    def expression(self, node, nested=False):
        show = self.expression
        match node:
            case ast.BinOp(ast.List(), _, size):
                return f"new int[{show(size)}]"
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                inner = isinstance(op, ast.Mult | ast.FloorDiv | ast.Mod | ast.Sub)
                text = self.gap.join([show(left, inner), SYMBOLS[type(op)], show(right, inner)])
                return f"({text})" if nested else text
            case ast.BoolOp(op, values):
                return f"{f' {SYMBOLS[type(op)]} '.join(map(show, values))}".join(
                    "()" if nested else ("", "")
                )
            case ast.UnaryOp(op, operand):
                return SYMBOLS[type(op)] + show(operand, True)
            case ast.Call(ast.Name("len"), [items]):
                return f"{show(items)}.length"
            case ast.Call(ast.Name("read")):
                return f"{self.scanner}.nextInt()"
            case ast.Call(function, arguments):
                name = ast.unparse(function)
                return f"{CALLS.get(name, name)}({', '.join(map(show, arguments))})"
            case ast.Subscript(items, index):
                return f"{show(items)}[{show(index)}]"
            case ast.Constant(bool(truth)):
                return str(truth).lower()
        return ast.unparse(node).replace("'", '"')

    def braced(self, head, body, known, may_be_bare=True):
        lines = self.block(body, set(known))
        inside = [self.indent + line for line in lines]
        if self.bare and may_be_bare and len(lines) == 1:
            return [head, *inside]
        return [*(head + self.brace).split("\n"), *inside, "}"]

    def block(self, body, known):
        return [line for node in body for line in self.statement(node, known)]

    def statement(self, node, known):
        show = self.expression
        match node:
            case ast.FunctionDef(name, arguments, body):
                typed = [f"int{'[]' * bool(a.annotation)} {a.arg}" for a in arguments.args]
                head = f"{self.modifier} int {name}({', '.join(typed)})"
                if name == "main":
                    head = "public static void main(String[] args)"
                    body = [f"Scanner {self.scanner} = new Scanner(System.in);", *body]
                self.declared = []
                lines = self.braced(head, body, {a.arg for a in arguments.args}, False)
                start = 1 + self.brace.count("\n")
                return lines[:start] + self.declared + lines[start:]
            case ast.Assign([target], value):
                text, kind = show(value), ""
                if isinstance(target, ast.Name) and target.id not in known:
                    known.add(target.id)
                    kind = "boolean " if text in ("true", "false") else "int "
                    kind = "int[] " if text.startswith("new") else kind
                    if self.declares_first:
                        self.declared.append(f"{self.indent}{kind}{target.id};")
                        kind = ""
                return [f"{kind}{show(target)} = {text};"]
            case ast.AugAssign(target, ast.Add(), ast.Constant(1)):
                return [f"{show(target)}++;"]
            case ast.AugAssign(target, op, value):
                return [f"{show(target)} {SYMBOLS[type(op)]}= {show(value)};"]
            case ast.For(ast.Name(i), ast.Call(_, [*start, stop]), body):
                first = show(start[0]) if start else 0
                head = f"for (int {i} = {first}; {i} < {show(stop)}; {i}++)"
                return self.braced(head, body, known | {i})
            case ast.For(ast.Name(item), items, body):
                return self.braced(f"for (int {item} : {show(items)})", body, known | {item})
            case ast.While(test, body):
                return self.braced(f"while ({show(test)})", body, known)
            case ast.If(test, body, otherwise):
                lines = self.braced(f"if ({show(test)})", body, known)
                return lines + (self.braced("else", otherwise, known) if otherwise else [])
            case ast.Return(value):
                return [f"return {show(value)};"]
            case ast.Expr(value):
                return [f"{show(value)};"]
            case ast.Break():
                return ["break;"]
        return [node]

    def program(self, source, random):
        lines = self.braced(f"public class {self.title}", ast.parse(source).body, set())
        imported = random.choice(["*", "Scanner;\nimport java.util.Arrays"])
        return with_remarks("\n".join([f"import java.util.{imported};", *lines]), "//", random)


def family(random, copies=45, independent=15):
    """The original, its copies with their levels, and the independent programs."""

    def own_work(choices):
        source = disguised(solution(tasks, choices, random), random.choice([2, 4]), random)
        return source, Printer(random, random.choice([1, 3])).program(source, random)

    tasks = random.sample(sorted(TASKS), random.choice([2, 2, 3]))
    drawn = []
    while len(drawn) <= independent:
        if (choices := [random.randrange(5) for _ in tasks]) not in drawn:
            drawn.append(choices)
    (source, original), *others = map(own_work, drawn)
    levels = [1 + number % len(LEVELS) for number in range(copies)]
    made = [(Printer(random, n).program(disguised(source, n, random), random), n) for n in levels]
    return original, made, [program for _, program in others]

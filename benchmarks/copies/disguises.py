"""What a student does to hide a copy, as edits of a Python syntax tree.

Each level adds to those below it, and a rewrite takes most of the places that it fits.
"""

import ast
import copy
import re

LEVELS = (
    "comments and layout",
    "renaming",
    "reordering, changed literals",
    "rewritten conditions and updates",
    "dead code, split and merged statements",
    "rewritten loops, a wrapper function",
)
WORDS = """acc amount ans answer arr aux cnt cur current data elem entry found idx index item items
    j k key m n nums out output p place pos ptr q r res result s size slot spot step t target temp
    things tmp u v val value values w y z"""
REMARKS = """check each one|go through the input|base case|keep track of where we are|done|update
    |this handles the edge case|give back the answer|set up|main loop|compare|TODO tidy up"""
MIRROR = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}
MIRROR |= {after: before for before, after in MIRROR.items()}
OPPOSITE = {ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Eq: ast.NotEq, ast.In: ast.NotIn}
OPPOSITE |= {after: before for before, after in OPPOSITE.items()}


def statements(text):
    return ast.parse(text).body


def names_in(*nodes):
    return {n.id for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name)}


def holds(node, *kinds):
    return any(isinstance(inner, kinds) for inner in ast.walk(node))


def negated(test):
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in OPPOSITE:
        return ast.Compare(test.left, [OPPOSITE[type(test.ops[0])]()], test.comparators)
    return ast.UnaryOp(ast.Not(), test)


class Disguise(ast.NodeTransformer):
    def __init__(self, source, level, random):
        self.level, self.random = level, random
        self.taken = set(re.findall(r"\w+", source))
        self.tree = ast.parse(source)

    def wants(self, level, chance=0.65):
        return self.level >= level and self.random.random() < chance

    def fresh_name(self):
        name = self.random.choice(WORDS.split())
        while name in self.taken:
            name += self.random.choice(["1", "2", "_" + self.random.choice(WORDS.split())])
        self.taken.add(name)
        return name

    def renamed(self, source):
        """The assignment fixes the name of the last function, so that one stays."""
        nodes = list(ast.walk(ast.parse(source)))
        names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        names |= {n.arg for n in nodes if isinstance(n, ast.arg)}
        functions = [n.name for n in nodes if isinstance(n, ast.FunctionDef)]
        names |= set(functions[:-1]) - {"main"}
        new = {name: self.fresh_name() for name in sorted(names) if self.wants(2, 0.9)}
        return re.sub(r"(?<![.\w])\w+", lambda word: new.get(word[0], word[0]), source)

    def rewritten(self):
        return ast.unparse(ast.fix_missing_locations(self.visit(self.tree)))

    def generic_visit(self, node):
        super().generic_visit(node)
        for field in ("body", "orelse"):
            if isinstance(block := getattr(node, field, None), list) and block:
                setattr(node, field, self.block(block, inner=not isinstance(node, ast.Module)))
        return node

    def block(self, body, inner):
        for at in range(len(body) - 1):
            first, second = body[at : at + 2]
            if self.are_independent(first, second) and self.wants(3):
                body[at : at + 2] = second, first
        match body[-2:]:
            case [ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(returned))]:
                if name == returned and self.wants(5):
                    body[-2:] = [ast.Return(value)]
        if inner and self.wants(5, 0.3):
            name, number = self.fresh_name(), self.random.randrange(10)
            dead = self.random.choice(["", f"\nif {name} < 0: print({name})", f"\n{name} += 1"])
            at = self.random.randrange(len(body))
            body[at:at] = statements(f"{name} = {number}{dead}")
        return body

    @staticmethod
    def are_independent(first, second):
        match first, second:
            case ast.FunctionDef(), ast.FunctionDef():
                return True
            case ast.Assign() | ast.AugAssign(), ast.Assign() | ast.AugAssign():
                return not names_in(first) & names_in(second)
        return False

    def visit_FunctionDef(self, node):
        if ast.get_docstring(node) and len(node.body) > 1 and self.wants(1):
            del node.body[0]
        self.generic_visit(node)
        if node.name == "main" or not self.wants(6, 0.3):
            return node
        wrapper = copy.deepcopy(node)
        node.name = self.fresh_name()
        arguments = ", ".join(argument.arg for argument in node.args.args)
        wrapper.body = statements(f"return {node.name}({arguments})")
        return [node, wrapper]

    def visit_Constant(self, node):
        if isinstance(node.value, str) and self.wants(3):
            words = node.value.split() or [""]
            words[self.random.randrange(len(words))] = self.random.choice(WORDS.split())
            return ast.Constant(" ".join(words).capitalize())
        if type(node.value) is int and node.value > 2 and self.wants(3, 0.3):
            return ast.BinOp(ast.Constant(node.value - 1), ast.Add(), ast.Constant(1))
        return node

    def visit_List(self, node):
        empty = not node.elts and self.wants(3, 0.4)
        return statements("list()")[0].value if empty else self.generic_visit(node)

    def visit_Compare(self, node):
        self.generic_visit(node)
        if len(node.ops) == 1 and type(node.ops[0]) in MIRROR and self.wants(4):
            return ast.Compare(node.comparators[0], [MIRROR[type(node.ops[0])]()], [node.left])
        if isinstance(opposite := negated(node), ast.Compare) and self.wants(4, 0.2):
            return ast.UnaryOp(ast.Not(), opposite)
        return node

    def visit_If(self, node):
        self.generic_visit(node)
        if node.orelse and self.wants(4, 0.4):
            return ast.If(negated(node.test), node.orelse, node.body)
        if node.orelse and isinstance(node.body[-1], ast.Return) and self.wants(4):
            return [ast.If(node.test, node.body, []), *node.orelse]
        match node:
            case ast.If(ast.BoolOp(ast.And(), [first, second]), body, []) if self.wants(5):
                return ast.If(first, [ast.If(second, body, [])], [])
        return node

    def visit_AugAssign(self, node):
        self.generic_visit(node)
        if self.wants(4):
            return ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value))
        return node

    def visit_Assign(self, node):
        self.generic_visit(node)
        match node:
            case ast.Assign([ast.Name(name) as target], ast.BinOp(ast.Name(left), op, right)):
                if name == left and self.wants(4):
                    return ast.AugAssign(target, op, right)
        return node

    def visit_Return(self, node):
        self.generic_visit(node)
        if node.value and not isinstance(node.value, ast.Name) and self.wants(5, 0.4):
            name = self.fresh_name()
            return statements(f"{name} = {ast.unparse(node.value)}\nreturn {name}")
        return node

    def visit_While(self, node):
        self.generic_visit(node)
        if not node.orelse and self.wants(6, 0.4):
            leave = ast.If(negated(node.test), [ast.Break()], [])
            return ast.While(ast.Constant(True), [leave, *node.body], [])
        return node

    def visit_For(self, node):
        self.generic_visit(node)
        if node.orelse or holds(node, ast.Continue) or not self.wants(6):
            return node
        match node.target, node.iter:
            case ast.Name(index), ast.Call(ast.Name("range"), [*start, stop]) if len(start) < 2:
                first = ast.unparse(start[0]) if start else 0
                head = f"{index} = {first}\nwhile {index} < {ast.unparse(stop)}: {index} += 1"
                begin, loop = statements(head)
                loop.body[:0] = node.body
                return [begin, loop]
            case ast.Name(item), ast.Name(items):
                index = self.fresh_name()
            case ast.Tuple([ast.Name(index), ast.Name(item)]), ast.Call(_, [ast.Name(items)]):
                pass
            case _:
                return node
        [loop] = statements(f"for {index} in range(len({items})): {item} = {items}[{index}]")
        loop.body += node.body
        return loop


def with_remarks(source, marker, random):
    lines = []
    for line in source.splitlines():
        if line.lstrip().startswith(marker) and random.random() < 0.7:
            continue
        if random.random() < 0.15:
            indent = line[: len(line) - len(line.lstrip())]
            lines.append(f"{indent}{marker} {random.choice(REMARKS.split('|')).strip()}")
        lines += [line, ""] if random.random() < 0.15 else [line]
    return "\n".join(lines) + "\n"


def disguised(source, level, random):
    """At the two lowest levels, half of the copiers edit the text and so keep its spacing."""
    disguise = Disguise(source, level, random)
    if level > 2 or random.random() < 0.5:
        source = disguise.rewritten()
    return disguise.renamed(source)


def python_copy(source, level, random):
    source = disguised(source, level, random).replace("    ", random.choice(["  ", "    ", "\t"]))
    if random.random() < 0.4:
        source = re.sub(r" ([-+<>=!]?=|[-+<>]) ", r"\1", source)
    return with_remarks(source, "#", random)

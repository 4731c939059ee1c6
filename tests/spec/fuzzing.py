"""Mutating good specs and replies into bad ones. Run as a script, it goes on for SECONDS each."""

import itertools
import random
import re
import signal
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from grader import languages
from grader.feedback.messages import Describer
from grader.judge.verdict import Judge
from grader.model import observations as said
from grader.model.cases import Call, Case, Equals, Prints, Raises, Step
from grader.model.errors import SpecError
from grader.model.interface import Interface
from grader.model.spec import Limits
from grader.model.values import Dict, List, Record
from grader.run.channel import Channel
from grader.run.meter import Budget
from grader.sandbox.base import Usage
from grader.spec.load import load_spec

INTERFACE = """\
class Posn:
    x: int
    y: "Nat"
    requires(x <= y, y < 100)
class Tree:
    kids: list["Tree"]
Thing = Posn | None | Literal["a", 1] | dict[str, tuple[u8, ...]]
class Box:
    size: float
    def __init__(self, n: i8 = 1): requires(n != 0)
    def put(self, item: Thing): ...
    def get(self) -> set[Symbol]: raises(KeyError)
def f(a, b: Optional[Thing] = None) -> Any: ...
def is_far(p: Posn) -> bool: ...
"""
EXAMPLES = """\
f([1, -2.5e3, "a;#"], b={"k": (1, 2)}) == approx([1], abs=0.1, rel=2)
b = Box(); for i in range(1, 3): b.put(Posn(i, 4)); b.get() == unordered({Symbol("x")})
x = [0] * 3 + [2 ** 5 // 3]; x[0] = b"z"; f(x); len(x) == 4; not is_far(home)
f(1).y[2] == raises(ValueError, match="a+"); f(2) == prints("hi", stdin="1", ignore_case=True)
program(stdin="3") == "7"
for _ in range(2):
    assert f(float("nan"), None) is None
(check-expect (f (cons 1/2 '(a #\\b "c\\n")) (make-posn 1 2)) (list #true empty #i0.5))
(check-within (posn-x (first (f (- (expt 2 3) 0.5)))) (sqrt 2) 0.1)
(check-error (far? home) "no") ; why
"""
CODE = """\
g = evens(); next(g); a, *b = f(lambda x, y=2: x * y); (a + b).c[1:2] == [n for n in b if n]
0 <= f(LIMIT) < square(3) and "a" not in f(1).keys(); not Box(1) < Box(2); f(1) is not home
for k, v in [(1, [2]), (3, [4])]: f(k, *v, **{"z": f"{k!r:>3}"}) == v
n = 0; n += (m := f(1)); del m; assert math.floor(n) in range(3), "why"
for i in range(2):
    while f(1):
        x = {i: date(2020, 1, i) for i in range(3)}
    else:
        x = 1
    f(x) == 1
"""
HELPERS = """\
import random as chance, os.path
from math import floor
LIMIT = 3; square = lambda n: n * LIMIT
@cache
def helper(n: int = 2):  # why
    if n: return [square(i) for i in range(n)]
    else:
        return f(n)
class Sub(Box):
    size = 1
"""
REFERENCES = {
    "python": """\
from typing import *
Grid = list[list[Optional["Posn"]]]
@dataclass
class Posn:
    x: int = 0
class Box(Base):
    def __init__(self, n: Nat = SIZE): self.n = n
    @property
    def size(self) -> tuple[int, ...]: raise KeyError
def f(a: Grid, b: Callable[[int], Box], c: Literal["a", 1] = (1, 2)) -> dict[str, int] | None:
    assert len(a) > 0
""",
    "rust": """\
pub struct Posn(i32, f64); enum Shape { Dot, Circle { r: u8 }, At(Posn) } type Grid = Vec<[u8; 3]>;
struct Box2 { n: usize } impl Box2 { fn new(from: u128) -> Self {} pub fn get(&self) -> char {} }
fn f<T>(mut a: &mut Grid, (x, y): (T, Box2), s: Option<Shape>) -> Result<HashMap<u8, Posn>, E> {}
""",
    "racket": """\
(define-struct book (title open?))
;; A Book is a (make-book Str Bool)
;; A Shelf is a (listof (anyof Book false))
;; f: Shelf (Num -> Num) (list Nat "a") -> Posn
(define (f a is lambda) 1)
(: g (Integer -> Boolean))
(define/contract (g n) (-> integer? (or/c #f string?)) 1)
""",
}
RACKET_HELPERS = """\
(define THREE 3) (define-struct pair (a b)) (require 2htdp/image)
(define (triple n [m 1] . more) (cond [(zero? n) 'none] [else (* THREE n)]))
"""
RACKET_CODE = """\
(check-expect ((compose2 abs (lambda (n) (- n 1))) -5) (triple 3))
(check-expect (local [(define (f x) (twice x))] (map f `(1 ,THREE ,@(g)))) '(2 . 6))
(check-satisfied (let* ([a #(1 2)] [b #hash((a . 1))]) (f a b #:key "x")) (λ (x) (pair? x)))
(check-member-of (match (f) [(list a ...) a] [_ #f]) 3 #\\a #;4 #rx"a")
(check-range (for/sum ([i (in-range 3)] #:when i) (f i)) 0 1e-1)
(check-random (let loop ([n 1]) (roll n)) (+ 1 (random 1000)))
(check-within (begin (set! total 1) (pair-a (f |a b|))) (sqrt 2) 1/100)
(check-error (case (f) [(1 2) (g)] [else (error 'f "no")]) "f: no")
"""
REPLIES = [
    '["returned",["list",[1,2.5,"a",null,["tuple",[true],"T"],["ratio",1,3],["inexact","nan"]]]]',
    '["returned",["dict",[[["symbol","a"],["set",[["char","c"],["bytes","00"],["huge","ff"]]]]]]]',
    '["returned",["record","Posn",[1,["opaque","x"]],["x","y"]]]',
    '["raised","ValueError","name \'x\' bad",[["lab",1,"f"]],["Exception"],"exit"]',
    '["missing","f",["g","ff"],"fn f()","fn f(u8)"]',
    '["returned",["special","frame",[["list",["a"]],["list",[0]],["list",[["list",[1.5]]]]]]]',
    '["returned",["special","linked",[["list",[["special","link",[0]],1]]]]]',
    '["returned",["special","enum",["C",["list",["RED"]],["special","complex",[1,0.0]],true]]]',
    '["cannothold",300,"u8"]',
    '["blocked","file","/x",[["lab",2]]]',
    '["doesnotload","SyntaxError","bad",[["lab",1]],3]',
    '["outofmemory",[]]',
]
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_ODD = ["9" * 30, "9" * 5000, "(" * 300, "[" * 120, "\t", "\n", "\x0c", "\u2028"]
_ODD += r"1e999 -1 0 0.0 é \ \ud800 * ** lambda ... None '' #| | : self".split()  # noqa: SIM905


def mutated(text, chance):
    tokens = _TOKEN.findall(text)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, other = chance.randrange(len(tokens) + 1), chance.randrange(len(tokens) + 1)
        new = chance.choice(
            [[], [chance.choice(_ODD)], tokens[other : other + chance.randint(1, 6)]]
        )
        tokens[at : at + chance.choice([0, 1, 1, 3])] = new
    return "".join(tokens)


def spec_of(interface, examples):
    def block(text, indent):
        return "".join(f"{' ' * indent}{line}\n" for line in text.split("\n"))

    head = f"title: T\nconstants: |\n  home = Posn(0, 1)\ninterface: |\n{block(interface, 2)}"
    return f"{head}objectives:\n  - title: A\n    examples: |\n{block(examples, 6)}"


def read(text, folder):
    (folder / "lab.yaml").write_text(text)
    try:
        return load_spec(folder / "lab.yaml")
    except SpecError as error:
        assert all(problem.place.line for problem in error.problems), str(error)
        return None


def examples(chance, folder):
    read(spec_of(INTERFACE, mutated(EXAMPLES, chance)), folder)


def interface(chance, folder):
    read(spec_of(mutated(INTERFACE, chance), EXAMPLES), folder)


def code(chance, folder):
    helpers, steps = HELPERS, mutated(CODE, chance)
    if chance.random() < 0.3:
        helpers, steps = mutated(HELPERS, chance), CODE + "helper(Sub()) == 1"
    indented = textwrap.indent(helpers, "  ")
    text = spec_of("", steps).replace("interface: |\n", f"{indented}\n")
    spec = read(text.replace("examples:", chance.choice(["examples:", "explore:"])), folder)
    notation = languages.get("python").notation(Interface(), "lab.py", b"")
    for example in spec.objectives[0].examples if spec else ():
        assert notation.steps(example.case.steps)


def racket_code(chance, folder):
    helpers, steps = RACKET_HELPERS, mutated(RACKET_CODE, chance)
    if chance.random() < 0.3:
        helpers, steps = mutated(RACKET_HELPERS, chance), RACKET_CODE
    spec = read(racket_spec_of(helpers, steps, chance.choice(["examples", "explore"])), folder)
    notation = languages.get("racket").notation(Interface(), "lab.rkt", b"")
    for example in spec.objectives[0].examples if spec else ():
        assert notation.steps(example.case.steps)


def racket_spec_of(helpers, steps, key="examples"):
    head = f"title: T\nlanguages: [racket]\nconstants: |\n{textwrap.indent(helpers, '  ')}\n"
    return f"{head}objectives:\n  - title: A\n    {key}: |\n{textwrap.indent(steps, ' ' * 6)}\n"


def reference(chance, folder):
    name = chance.choice(list(REFERENCES))
    file = "solution" + languages.get(name).suffix
    (folder / file).write_text(mutated(REFERENCES[name], chance), encoding="utf-8")
    top = f"title: T\nlanguages: [{name}]\nreference: {file}\ninterface: reference\n"
    read(top + "objectives:\n  - title: A\n    explore: f g\n", folder)


def document(chance, folder):
    keys = "    points: 2\n    needs: []\n    limits: &a {seconds: 1}\n"
    keys += "    hidden:\n      - f({1: 2})\n"
    read(
        mutated(spec_of("", "f(1) == 2") + keys + "limits: *a\nhint: {python: x}\n", chance), folder
    )


class Worker:
    """A process that says one thing and ends."""

    def __init__(self):
        self.output = []

    def receive(self, timeout_seconds):
        return self.output.pop() if self.output else None

    def usage(self):
        return Usage(0, 0, runnable=True)

    def stop(self, *, gently=False):
        return 0


def received(reply):
    worker = Worker()
    channel = Channel(worker, Budget(1, 1, 1))
    worker.output.append((f"{channel.marker}{reply}\n".encode(), b""))
    return channel.next()[0]


def replies(chance, folder):
    event = received(mutated(chance.choice(REPLIES), chance))
    language = languages.get(chance.choice(languages.names()))
    answer = chance.choice(
        [List((1, 2.5)), Dict((("a", 1),)), Record("Posn", (1, 2), ("x", "y")), 1]
    )
    expectation = chance.choice(
        [Equals(answer), Equals(answer, 0.1, unordered=True), Raises("E"), Prints("a")]
    )
    case, judge = Case((Step(Call("f")),), (expectation,)), Judge(Interface(), language.lower)
    observation = said.Observation(event)
    if isinstance(event, said.Event) and judge.first_miss(case, [observation]) is not None:
        describer = Describer(language, Interface(), {"lab": b"one\ntwo"}, "lab", (), Limits())
        assert describer.failure(case, 0, observation, judge).message
        assert describer.warning(event).message and describer.unloadable(event).message


TARGETS = examples, code, racket_code, interface, reference, document, replies


def fuzz(targets):
    """The command line has the seconds, and then perhaps the names of some targets."""
    chosen = [each for each in targets if each.__name__ in sys.argv[2:]] or targets
    signal.signal(signal.SIGPROF, lambda *_: 1 / 0)
    with tempfile.TemporaryDirectory() as scratch:
        for target in chosen:
            deadline = time.process_time() + float(sys.argv[1])
            for seed in itertools.takewhile(
                lambda _, end=deadline: time.process_time() < end, itertools.count()
            ):
                signal.setitimer(signal.ITIMER_PROF, 10)
                try:
                    target(random.Random(seed), Path(scratch))
                except Exception as error:
                    print(f"{target.__name__}, seed {seed}: {error!r:.200}", flush=True)
            print(f"{target.__name__}: {seed:,} rounds", flush=True)


if __name__ == "__main__":
    fuzz(TARGETS)

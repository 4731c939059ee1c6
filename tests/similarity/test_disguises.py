"""What people change in a copy: order, the form of a loop, helpers and types. All invented."""

import pytest

from grader.tools.similarity.features import KIND_MASK, FeatureKind, count_features
from grader.tools.similarity.sources import SourceChooser

LOOSE_KINDS = (FeatureKind.PAIR, FeatureKind.RUN, FeatureKind.FLOW)
DISGUISES = {
    (".py", "order of functions"): (
        "def f(a):\n return a*2+1\ndef g(b):\n return [b, len(b)]",
        "def g(b):\n return [b, len(b)]\ndef f(a):\n return a*2+1",
    ),
    (".py", "order of classes"): (
        "class A:\n def f(self): return self.x*2\nclass B(A):\n def g(self): return [self]\n",
        "class B(A):\n def g(self): return [self]\nclass A:\n def f(self): return self.x*2\n",
    ),
    (".py", "place of a constant"): (
        "LIMIT = [3, 4]\ndef f(a):\n return a*LIMIT+LIMIT\nprint(f(1), f(2))",
        "def f(a):\n return a*LIMIT+LIMIT\nLIMIT = [3, 4]\nprint(f(1), f(2))",
    ),
    (".py", "order of statements"): (
        "def f(xs):\n n = 0\n out = []\n top = xs[0]\n for x in xs:\n  n += x\n"
        "  out.append(top)\n  top = max(top, x)\n return n, out",
        "def f(xs):\n top = xs[0]\n out = []\n n = 0\n for x in xs:\n  out.append(top)\n"
        "  top = max(top, x)\n  n += x\n return n, out",
    ),
    (".py", "while"): (
        "def f(xs):\n n = 0\n for x in xs:\n  n = n*x\n return n",
        "def f(xs):\n n = 0\n i = 0\n while i < len(xs):\n  n = n*xs[i]\n  i += 1\n return n",
    ),
    (".py", "enumerate"): (
        "def f(xs, k):\n for i in range(len(xs)):\n  if k < xs[i]: return i\n return 0",
        "def f(xs, k):\n for i, x in enumerate(xs):\n  if k < x: return i\n return 0",
    ),
    (".py", "comprehension"): (
        "def f(xs):\n out = []\n for x in xs:\n  if x % 2: out.append(x*x)\n return out",
        "def f(xs):\n return [x*x for x in xs if x % 2]",
    ),
    (".py", "helper"): (
        "def f(xs):\n n = 0\n for x in xs:\n  n += x*x-1\n return n",
        "def g(y):\n return y*y-1\ndef f(xs):\n n = 0\n for x in xs:\n  n += g(x)\n return n",
    ),
    (".py", "method helper"): (
        "class A:\n def f(self, x):\n  self.n += x*x-1\n",
        "class A:\n def g(self, y):\n  return y*y-1\n def f(self, x):\n  self.n += self.g(x)\n",
    ),
    (".py", "types"): (
        "def f(a, b):\n n = a*b\n return n+n",
        "def f(a: int, b: list[int]) -> int:\n n: int = a*b\n return n+n",
    ),
    (".rkt", "order of functions"): (
        "(define (f a) (+ 1 (* a 2)))\n(define (g b) (list b b))",
        "(define (g b) (list b b))\n(define (f a) (+ 1 (* a 2)))",
    ),
    (".rkt", "order of local definitions"): (
        "(define (f a) (local [(define p (* a 2)) (define q (list a))] (cons p (cons p (a"
        "ppend q q)))))",
        "(define (f a) (local [(define q (list a)) (define p (* a 2))] (cons p (cons p (a"
        "ppend q q)))))",
    ),
    (".rkt", "let order"): (
        "(define (f a) (let ([p (* a 2)] [q (list a)]) (cons p (cons p (append q q)))))",
        "(define (f a) (let ([q (list a)] [p (* a 2)]) (cons p (cons p (append q q)))))",
    ),
    (".rkt", "cond order"): (
        "(define (f a) (cond [(empty? a) 0] [(string? a) (string-length a)] [(number? a) "
        "(add1 a)]))",
        "(define (f a) (cond [(number? a) (add1 a)] [(empty? a) 0] [(string? a) (string-l"
        "ength a)]))",
    ),
    (".rkt", "if/cond"): (
        "(define (f a) (cond [(empty? a) 0] [else (+ (first a) (f (rest a)))]))",
        "(define (f a) (if (empty? a) 0 (+ (first a) (f (rest a)))))",
    ),
    (".rkt", "car/first"): (
        "(define (f a) (if (empty? a) 0 (+ (first a) (f (rest a)))))",
        "(define (f a) (if (null? a) 0 (+ (car a) (f (cdr a)))))",
    ),
    (".rkt", "helper"): (
        "(define (f a) (+ 1 (* a a)))",
        "(define (g b) (* b b))\n(define (f a) (+ 1 (g a)))",
    ),
    (".rkt", "a helper, where the function has a test"): (
        "(define (f a) (+ 1 (* a a)))\n(check-expect (f 2) 5)",
        "(define (g b) (* b b))\n(define (f a) (+ 1 (g a)))\n(check-expect (f 2) 5)",
    ),
    (".rkt", "types"): (
        "(define (f a) (+ 1 (* a a)))",
        "(: f (-> Number Number))\n(define (f a) (+ 1 (* a a)))",
    ),
    (".rs", "order of functions"): (
        "pub fn f(a: u8) -> u8 { a*2+1 }\nfn g(b: u8) -> Vec<u8> { vec![b, b] }",
        "fn g(b: u8) -> Vec<u8> { vec![b, b] }\npub fn f(a: u8) -> u8 { a*2+1 }",
    ),
    (".rs", "order of a struct and a function"): (
        "struct P { x: u8, y: u8 }\nfn f(a: u8) -> u8 { a*2+1 }",
        "fn f(a: u8) -> u8 { a*2+1 }\nstruct P { x: u8, y: u8 }",
    ),
    (".rs", "order of statements"): (
        "fn f(xs: &[u8]) -> u8 { let mut n = 0; let mut top = xs[0];"
        " for x in xs { n += x; top = top.max(x); } n + top }",
        "fn f(xs: &[u8]) -> u8 { let mut top = xs[0]; let mut n = 0;"
        " for x in xs { top = top.max(x); n += x; } n + top }",
    ),
    (".rs", "index"): (
        "fn f(xs: &[u8]) -> u8 { let mut n = 1; for x in xs { n = n*x; } n }",
        "fn f(xs: &[u8]) -> u8 { let mut n = 1; for i in 0..xs.len() { n = n*xs[i]; } n }",
    ),
    (".rs", "iter"): (
        "fn f(xs: &[u8]) -> u8 { let mut n = 1; for x in xs { n = n*x; } n }",
        "fn f(xs: &[u8]) -> u8 { let mut n = 1; for x in xs.iter() { n = n*x; } n }",
    ),
    (".rs", "while"): (
        "fn f(k: u8) { for i in 0..k { go(i); } }",
        "fn f(k: u8) { let mut i = 0; while i < k { go(i); i += 1; } }",
    ),
    (".rs", "helper"): (
        "fn f(a: u8) -> u8 { go(); a*a-1 }",
        "fn g(b: u8) -> u8 { b*b-1 }\nfn f(a: u8) -> u8 { go(); g(a) }",
    ),
    (".rs", "return"): (
        "fn f(a: u8) -> u8 { go(); a*a-1 }",
        "fn f(a: u8) -> u8 { go(); return a*a-1; }",
    ),
    (".rs", "types"): (
        "fn f(a: &[u32]) -> u32 { let mut n: u32 = a.go(); n + n }",
        "fn f(a: Vec<i64>) -> i64 { let n = a.go(); n + n }",
    ),
    (".rs", "casts"): (
        "fn f(a: u32) -> u32 { go(a + 1) }",
        "fn f(a: u32) -> u64 { go(a as u64 + 1u64) }",
    ),
    (".java", "order of functions"): (
        "class A { static int f(int a) { return a*2+1; }\n static void g(String b) { go(b, b); } }",
        "class A { static void g(String b) { go(b, b); }\n static int f(int a) { return a*2+1; } }",
    ),
    (".java", "order of statements"): (
        "int f(int[] xs) { int n = 0; int top = xs[0]; for (int x : xs) { n += x;"
        " top = max(top, x); } return n + top; }",
        "int f(int[] xs) { int top = xs[0]; int n = 0;"
        " for (int x : xs) { top = max(top, x); n += x; } return n + top; }",
    ),
    (".java", "loop"): (
        "int f(int[] xs) { for (int i = 0; i < xs.length; i++) { go(xs[i]); } }",
        "int f(int[] xs) { for (int x : xs) go(x); }",
    ),
    (".java", "helper"): (
        "class A {\n int f(int a) { go(); return a*a-1; } }",
        "class A {\n int g(int b) { return b*b-1; }\n int f(int a) { go(); return g(a); } }",
    ),
    (".java", "types"): (
        "public static int f(int[] a) { final int n = a.go(); return n + n; }",
        "Long f(List<Long> a) { Long n = a.go(); return n + n; }",
    ),
}


def structure(suffix, text):
    files = {f"lab{suffix}": text.encode()}
    sources, _ = SourceChooser([files]).read(files)
    counts = count_features(sources)
    return {each: n for each, n in counts.items() if each & KIND_MASK in LOOSE_KINDS}


@pytest.mark.parametrize(("suffix", "name"), DISGUISES)
def test_a_disguise_leaves_the_structure_as_it_was(suffix, name):
    original, copy = DISGUISES[suffix, name]
    assert structure(suffix, original) == structure(suffix, copy) != {}


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        (".py", "def f(a):\n if a:\n  go(a)\n a += 1", "def f(a):\n if a:\n  a += 1\n go(a)"),
        (".py", "def f(a):\n return a * 2", "def f(a):\n a * 2"),
        (".rkt", "(define (f a) (if (odd? a) 0 a))", "(define (f a) (if (odd? a) a 0))"),
    ],
)
def test_other_code_keeps_another_structure(suffix, one, other):
    assert structure(suffix, one) != structure(suffix, other)


@pytest.mark.parametrize("text", ["(" * 5000 + ")" * 5000, "(if a b", "(a)) (b", "(cond) (let)"])
def test_odd_brackets_are_read(text):
    assert structure(".rkt", f"(define (f a) (+ a 1))\n{text}")

"""What a score sees through, what it discounts, and when it says that a match means little."""

import json
import re
from itertools import combinations
from random import Random

import pytest

from grader.model.submissions import Submission
from grader.tools.similarity import compare as comparing
from grader.tools.similarity import features, passages, ranking
from grader.tools.similarity.compare import compare

# For each suffix: the comment marker, two definitions, and someone else's program.
PROGRAMS = {
    ".py": (
        "#",
        "def tally(xs, cap):\n sum = 0\n for x in xs:\n  if x > cap:\n   sum += x * 2\n return sum",
        "def spell(word):\n out = []\n while word:\n  out.append(word.pop())\n return out + ['a']",
        "def solve(items):\n return {key: len(key) for key in sorted(items) if key.isupper()}",
    ),
    ".java": (
        "//",
        "int tally(int[] xs, int cap) { int sum = 0;\n"
        "for (int x : xs) { if (x > cap) sum += x * 2; } return sum; }",
        'String spell(String word) { String out = "";\n'
        "while (word.length() != 0) { out = out + word.charAt(0); } return out.trim(); }",
        "boolean solve(Map<String, Long> m) { try { return m.isEmpty(); } finally { m.clear(); } }",
    ),
    ".c": (
        "//",
        "int tally(int *xs, int cap) { int sum = 0;\n"
        "for (int x = 0; x < cap; x++) { if (xs[x] > cap) sum += x * 2; } return sum; }",
        "void spell(char *word) { int out = strlen(word);\nwhile (out--) putchar(word[out]); }",
        "long solve(struct node *n) { switch (n->kind) { case 3: return -1; } return n->size; }",
    ),
    ".rs": (
        "//",
        "fn tally(xs: &[u32], cap: u32) -> u32 { let mut sum = 0;\n"
        "for x in xs { if *x > cap { sum += x * 2; } } sum }",
        "fn spell(word: &str) -> String { let mut out = String::new();\n"
        "while out.len() < word.len() { out.push('a'); } out }",
        'fn solve(n: Option<i8>) { match n { Some(k) => println!("{}", k), None => panic!() } }',
    ),
    ".rkt": (
        ";",
        "(define (tally xs cap)\n(cond [(empty? xs) 0]\n"
        "[(> (first xs) cap) (+ (* 2 (first xs)) (tally (rest xs) cap))] [else 1]))",
        "(define (spell word out)\n(if (= 0 (string-length word)) out\n"
        '(spell (substring word 1) (string-append out "a"))))',
        "(define (solve n) (foldr max 7 (map sqr (build-list n add1))))",
    ),
}
CHOSEN_NAMES = re.compile(r"\b(tally|xs|cap|sum|x|spell|word|out)\b")
DRRACKET = (
    ";; The first three lines of this file were inserted by DrRacket. They record metadata\n"
    ";; about the language level of this file in a form that our tools can easily process.\n"
    '#reader(lib "htdp-beginner-reader.ss" "lang")((modname a1) (read-case-sensitive #t) '
    "(teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #f)))\n"
)


def compared(programs, suffix=".py", **options):
    class_ = [Submission(id, {f"hw{suffix}": text.encode()}) for id, text in programs.items()]
    return compare(class_, **options)


def scores(programs, suffix=".py", **options):
    return {(p.a, p.b): p.score for p in compared(programs, suffix, **options).pairs}


def invented(random, lines=8):
    """A program unlike any other that this makes."""

    def value(depth):
        if depth == 0:
            return random.choice(["a", "b", "c", "0", "1", "7", "'s'", "None", "a[b]", "len(c)"])
        sign = random.choice(["+", "-", "*", "%", "/", "**", "&", "^", "and", "or", "in", "is"])
        return f"{value(depth - 1)} {sign} {value(random.randrange(depth))}"

    forms = ["a = {}", "b = abs({})", "c.append({})", "if {}: return a", "assert {}", "yield {}"]
    body = (random.choice(forms).format(value(2)) for _ in range(lines))
    return "def f(a, b, c):\n" + "".join(f"    {line}\n" for line in body)


def renamed(program):
    return re.sub(r"\b[abc]\b", lambda name: f"my_{name[0]}", program)


@pytest.mark.parametrize("suffix", PROGRAMS)
def test_renaming_reordering_comments_and_layout_hide_nothing(suffix):
    marker, first, second, other = PROGRAMS[suffix]
    copy = CHOSEN_NAMES.sub(lambda name: f"{name[0][::-1]}_2", f"{second}\n{first}\n")
    copy = copy.replace("\n", f"  {marker} my own work\n\n").replace(", ", " ,  ")
    found = scores({"ada": f"{first}\n{second}\n", "bo": copy, "cy": other}, suffix)
    assert found.pop(("ada", "bo")) > 0.85
    assert max(found.values(), default=0) < 0.25


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        (".py", "if a[i] + 1 > len(b): n += 2", "if len(b) < a[i] + 1: n = n + 2"),
        (".py", "if not x % 2 == 0: go()", "if 0 != x % 2: go()"),
        (".c", "int f() { if (a <= b - 1) n[i]++; }", "int f() { if (b-1 >= a) {n[i] = n[i]+1;} }"),
        (".py", "t = f(x) + 1\nw = 0\nw += 3\nreturn t", "return f(x) + 1"),
        (".rkt", "(cond [(> (abs x) 1) 0])", "(cond ((< 1 (abs x)) #;(old (try)) 0))"),
        (".py", "for i in range(len(xs)):\n n = n * xs[i]", "for x in xs:\n n = n * x"),
        (".py", "i = 0\nwhile i < n:\n go(i, i)\n i += 1", "for i in range(n):\n go(i, i)"),
        (
            ".java",
            "int f() { for (int i = 0; i < xs.length; i++) { go(xs[i]); } }",
            "int f() { for (int x : xs) go(x); }",
        ),
        (
            ".java",
            "int f() { for (int i = 1; i <= n; i++) { go(i); } }",
            "int f() { int i = 1; while (i <= n) { go(i); i = i + 1; } }",
        ),
        (
            ".py",
            "def f(a: list[int], b: int = 2) -> int:\n n: int = a * b\n return n + n",
            "def f(a, b=2):\n n = a * b\n return n + n",
        ),
        (
            ".java",
            "public static int f(int[] a) { final int n = a.go(); return n + n; }",
            "Long f(List<Long> a) { Long n = a.go(); return n + n; }",
        ),
        (
            ".rs",
            "fn f(a: &[u32]) -> u32 { let mut n: u32 = a.go(); n + n }",
            "fn f(a: Vec<i64>) -> i64 { let n = a.go(); n + n }",
        ),
        (
            ".py",
            "def g(b):\n return b * b - 1\ndef f(a):\n if a: go()\n return g(a)",
            "def f(a):\n if a: go()\n return a * a - 1",
        ),
        (
            ".rkt",
            "(define (g b) (* b b))\n(define (f a) (+ 1 (g a)))",
            "(define (f a) (+ 1 (* a a)))",
        ),
    ],
)
def test_rewritten_conditions_temporaries_loops_types_and_helpers_come_out_alike(
    suffix, one, other
):
    def loose_features(text):
        counts = features.count_features(compared({"a": text}, suffix).sources["a"])
        return {
            f: n for f, n in counts.items() if f & features.KIND_MASK == features.FeatureKind.PAIR
        }

    assert loose_features(one) == loose_features(other) != {}


@pytest.mark.parametrize(
    ("suffix", "program", "copy", "other"),
    [
        (".r", "f <- function(x) { sum(x) * 2 }", "g<-function(y){sum(y)*2}", "f <- 1:9 + c(1)"),
        (
            ".s",
            "lw $t0, ($a0)\nadd $t1, $t0",
            "lw $t5, ($a1)\nadd $t6, $t5",
            "sw $t0, ($a0)\nor $t1, $t0",
        ),
    ],
)
def test_languages_that_pygments_marks_oddly(suffix, program, copy, other):
    found = scores({"ada": program + "\n", "bo": copy + "\n", "cy": other + "\n"}, suffix)
    assert found["ada", "bo"] > 1.5 * found.get(("ada", "cy"), 0)


def test_drrackets_header_counts_for_nothing():
    _, first, second, other = PROGRAMS[".rkt"]
    programs = {"ada": first, "bo": first + second, "cy": other}
    with_headers = {id: DRRACKET + text for id, text in programs.items()} | {"di": DRRACKET}
    assert scores(with_headers, ".rkt") == scores(programs, ".rkt")


def test_starter_code_counts_for_nothing():
    random = Random(0)
    starter = invented(random, 40)
    programs = {id: starter + invented(random) for id in ("ada", "bo")} | {"cy": starter}
    assert scores(programs)["ada", "bo"] > 0.6
    result = compared(programs, starter={"start.py": starter.encode()})
    assert max(pair.score for pair in result.pairs) < 0.25
    assert result.left_out == ["cy: has no code of its own"]


def test_what_everyone_has_is_discounted_without_being_named():
    random = Random(1)
    given = invented(random, 24)
    programs = {f"s{n:02}": given + invented(random) for n in range(30)}
    first, *others = compared(programs | {"zed": renamed(programs["s07"])}).pairs
    assert (first.a, first.b, first.caution) == ("s07", "zed", "")
    assert first.score > 0.9
    assert others[0].score < 0.5


def test_copies_stand_out_when_most_of_the_class_has_one_source():
    random = Random(2)
    original = invented(random, 12)
    ring = {f"c{n:02}": renamed(original) + invented(random, 2) for n in range(27)}
    found = scores(ring | {f"s{n}": invented(random, 12) for n in range(3)})
    inside = [found.pop(pair) for pair in combinations(ring, 2)]
    assert min(inside) > 2 * max(found.values())


def test_a_match_of_little_code_or_of_the_usual_answer_carries_a_caution():
    random = Random(3)
    usual, tiny, long = invented(random, 3), invented(random, 2), invented(random, 12)
    programs = {f"s{n:02}": usual for n in range(20)}
    programs |= {"t1": tiny, "t2": tiny, "u1": long, "u2": renamed(long)}
    pairs = {(pair.a, pair.b): pair for pair in compared(programs).pairs}
    picked = [pairs["u1", "u2"], pairs["t1", "t2"], pairs["s00", "s01"]]
    assert [pair.caution for pair in picked] == ["", "short", "common"]
    assert picked[0].score > picked[1].score > picked[2].score


@pytest.mark.slow
@pytest.mark.parametrize("sampled", [False, True])
def test_a_class_too_large_for_every_pair_still_gives_up_its_copies(monkeypatch, sampled):
    monkeypatch.setattr(ranking, "_FREE_LOOKUPS", 0)
    if sampled:
        monkeypatch.setattr(comparing, "_UNSAMPLED_CHARACTERS", 30_000)
    random = Random(4)
    programs = {f"s{n:03}": invented(random) for n in range(150)}
    copies = {f"z{id}": renamed(programs[id]) + invented(random, 2) for id in list(programs)[:15]}
    crowd = dict.fromkeys((f"t{n:03}" for n in range(150)), invented(random, 3))
    found = scores(programs | copies | crowd, top=1)
    assert all((id[1:], id) in found for id in copies)
    assert {id for pair in found if set(pair) <= set(crowd) for id in pair} == set(crowd)
    assert len(found) <= 315


def test_a_ring_does_not_crowd_another_pair_off_the_list():
    random = Random(5)
    programs = dict.fromkeys("abcdefgh", invented(random, 40))
    pair = invented(random)
    result = compared(programs | {"y": pair, "z": pair + invented(random, 4)})
    assert ("y", "z") not in [(p.a, p.b) for p in result.pairs[:10]]
    assert ("y", "z") in [(p.a, p.b) for p in result.leading(10)]


def test_a_file_that_is_too_slow_to_read_is_named(monkeypatch):
    monkeypatch.setattr(features, "READING_SECONDS", -1)
    assert compared({"ada": "x = 1 + 2"}).left_out == ["ada: took more than -1 s to read"]


@pytest.mark.parametrize("suffix", PROGRAMS)
def test_any_jumble_of_tokens_gets_scores_from_0_to_1(suffix):
    random = Random(6)
    pieces = re.findall(r"\w+|\S", "".join(PROGRAMS[suffix])) + ["#;", "\n", ">=", "++", "é"] * 5
    programs = {f"s{n}": " ".join(random.choices(pieces, k=n * 2)) for n in range(40)}
    found = scores(programs, suffix)
    assert found
    assert all(0 <= score <= 1 for score in found.values())


def test_a_close_pair_in_a_ring_is_not_left_out_for_a_distant_one():
    random = Random(7)
    programs = dict.fromkeys("abc", invented(random, 20))
    result = compared(programs | {f"s{n}": invented(random) for n in range(6)})
    assert [(p.a, p.b) for p in result.leading(4)[:3]] == list(combinations("abc", 2))
    assert [ring.members for ring in result.rings()] == [["a", "b", "c"]]


def test_a_notebook_is_compared_by_its_code():
    _, first, second, other = PROGRAMS[".py"]
    picture = {"data": {"image/png": "A" * 600_000}}
    cells = [
        {"cell_type": "markdown", "source": [other]},
        {"cell_type": "code", "source": first.splitlines(keepends=True), "outputs": [picture]},
        {"cell_type": "code", "source": second},
    ]
    programs = {"ada": f"{first}\n{second}", "cy": other}
    class_ = [Submission(id, {"hw.py": text.encode()}) for id, text in programs.items()]
    class_.insert(1, Submission("bo", {"hw.ipynb": json.dumps({"cells": cells}).encode("utf-16")}))
    class_.append(Submission("di", {"hw.ipynb": b'{"cells": [{"cell_'}))
    result = compare(class_)
    as_files = compared({"ada": programs["ada"], "bo": programs["ada"], "cy": other})
    assert result.pairs == as_files.pairs
    assert result.left_out == ["di: hw.ipynb is a damaged notebook"]


def test_equal_lines_are_matched_a_bounded_number_of_times():
    def matched_runs(line_count):
        listing = passages.Listing(compared({"a": "go(x + 1)\n" * line_count}).sources["a"])
        return sum(m.run_count for m in passages._matches(listing, listing, passages.Listing([])))

    assert matched_runs(1000) < 2.2 * matched_runs(500)

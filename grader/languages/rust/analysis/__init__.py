"""Reviewing Rust: facts and tests from tree-sitter's tree. Nothing of it is compiled or run."""

from collections.abc import Collection

from grader.languages.rust.analysis.reading import read
from grader.languages.rust.analysis.uses import CONSTRUCTS, OPERATORS, PRELUDE

__all__ = ["levels", "read", "vocabulary"]

levels: tuple[str, ...] = ()
_COMMON = """abs abs_diff all any append as_str binary_search bytes chain chars checked_add
checked_div checked_mul checked_sub chunks clamp clear clone cloned cmp collect concat contains
contains_key copied count dedup drain ends_with entry enumerate expect extend filter filter_map find
first flat_map flatten fold for_each from get insert into into_iter is_empty is_err is_none is_ok
is_some iter iter_mut join keys last len lines map max max_by max_by_key min min_by min_by_key new
next nth parse partition pop position pow powf powi product push push_str reduce remove replace
retain rev reverse rotate_left rotate_right saturating_add saturating_mul saturating_sub skip sort
sort_by sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key split split_at
split_whitespace sqrt starts_with step_by sum swap take take_while to_lowercase to_owned to_string
to_uppercase to_vec trim truncate try_from try_into unwrap unwrap_or unwrap_or_default
unwrap_or_else values windows wrapping_add wrapping_mul wrapping_sub zip"""
_MACROS = "assert assert_eq dbg eprintln format matches panic print println todo unreachable vec"
_TYPES = "BTreeMap BTreeSet BinaryHeap HashMap HashSet LinkedList Rc RefCell VecDeque std"


def vocabulary(name: str) -> Collection[str]:
    known = {*_COMMON.split(), *_TYPES.split(), *PRELUDE, *OPERATORS, "recursion", "import"}
    known.update(*CONSTRUCTS.values())
    for macro in _MACROS.split():
        known.update((macro, f"{macro}!"))
    *path, last = name.removeprefix(".").split("::")
    return {name} if name in known or last in known or path[:1] == ["std"] else known

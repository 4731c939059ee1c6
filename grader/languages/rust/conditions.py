"""Whether an item under `#[cfg(...)]` is compiled here, as `cargo run` would build it."""

import platform
import re
import sys

_CONDITION = re.compile(r"#!?\[\s*cfg\s*\((.*)\)\s*\]", re.DOTALL)
_TEST = re.compile(r"#\[\s*test\s*\]")
_TOKEN = re.compile(r'\w+\s*=\s*"[^"]*"|\w+|[()]')
_SYSTEMS = {"win32": "windows", "darwin": "macos"}
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}


def is_compiled(attribute: str, *, for_tests: bool = False) -> bool:
    """False only if the attribute surely leaves its item out. In doubt, the compiler decides."""
    if _TEST.fullmatch(attribute):
        return for_tests
    condition = _CONDITION.fullmatch(attribute)
    if not condition:
        return True
    tokens = _TOKEN.findall(condition[1])
    try:
        return _holds(tokens[::-1], for_tests) is not False
    except (IndexError, RecursionError):
        return True


def is_only_for_tests(attribute: str) -> bool:
    return is_compiled(attribute, for_tests=True) and not is_compiled(attribute)


def _holds(pending: list[str], for_tests: bool) -> bool | None:
    """Take one predicate from the end of `pending`. None means that we cannot tell."""
    word = pending.pop()
    if word not in ("all", "any", "not"):
        return _is_set(word, for_tests)
    pending.pop()
    answers = []
    while pending[-1] != ")":
        answers.append(_holds(pending, for_tests))
    pending.pop()
    if word == "any" and True in answers:
        return True
    if word == "all" and False in answers:
        return False
    if None in answers:
        return None
    if word == "not":
        return not answers[0]
    return word == "all"


def _is_set(option: str, for_tests: bool) -> bool | None:
    family = "windows" if sys.platform == "win32" else "unix"
    key, equals, value = option.partition("=")
    key = key.strip()
    if not equals:
        return for_tests if key == "test" else key in (family, "debug_assertions", "true")
    processor = platform.machine().lower()
    settings = {
        "target_family": family,
        "target_os": _SYSTEMS.get(sys.platform, sys.platform),
        "target_arch": _PROCESSORS.get(processor, processor),
        "target_pointer_width": "64" if sys.maxsize > 2**32 else "32",
        "target_endian": sys.byteorder,
        "panic": "unwind",
    }
    if key in settings:
        return settings[key] == value.strip().strip('"')
    return None if key.startswith("target_") else False

"""Keeping text from a program to a length that a report can hold."""

SHOWN_CHARACTERS = 300


def clip(text: str, limit: int = SHOWN_CHARACTERS) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def first_difference(one: str, other: str) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def clip_pair(expected: str, actual: str, limit: int = SHOWN_CHARACTERS) -> tuple[str, str]:
    if max(len(expected), len(actual)) <= limit:
        return expected, actual
    start = max(first_difference(expected, actual) - limit // 3, 0)
    lead = "…" if start else ""
    return lead + clip(expected[start:], limit), lead + clip(actual[start:], limit)

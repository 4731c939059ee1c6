"""What the notations of several languages have in common."""

from collections.abc import Callable, Sequence

_LONGEST_LOOP = 6
_FEWEST_ROUNDS = 4


def fold_repeats(lines: Sequence[str], loop: Callable[[int, Sequence[str]], str]) -> list[str]:
    """Write unrolled loops as loops again. The last line always stands by itself."""
    folded: list[str] = []
    start, end = 0, len(lines) - 1
    while start < end:
        for length in range(1, _LONGEST_LOOP + 1):
            rounds = _rounds(lines, start, length)
            if rounds >= _FEWEST_ROUNDS:
                folded.append(loop(rounds, lines[start : start + length]))
                start += rounds * length
                break
        else:
            folded.append(lines[start])
            start += 1
    return [*folded, *lines[end:]]


def _rounds(lines: Sequence[str], start: int, length: int) -> int:
    """How often the `length` lines from `start` stand in a row, before the last line."""
    body = lines[start : start + length]
    rounds = 1
    for stop in range(start + 2 * length, len(lines), length):
        if lines[stop - length : stop] != body:
            break
        rounds += 1
    return rounds


def shell_command(command: str, stdin: str) -> str:
    """How to run a program by hand with the same input."""
    if not stdin:
        return command
    for plain, escaped in (("\\", "\\\\"), ("%", "%%"), ("\n", "\\n"), ("'", "'\\''")):
        stdin = stdin.replace(plain, escaped)
    printf = "printf --" if stdin.startswith("-") else "printf"
    return f"{printf} '{stdin}' | {command}"

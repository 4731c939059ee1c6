"""What the notations of several languages have in common."""

from collections.abc import Callable, Sequence

_LONGEST_LOOP = 6


def fold_repeats(lines: Sequence[str], loop: Callable[[int, Sequence[str]], str]) -> list[str]:
    """Write unrolled loops as loops again. The last line always stands by itself."""
    folded: list[str] = []
    start, end = 0, len(lines) - 1
    while start < end:
        for length in range(1, _LONGEST_LOOP + 1):
            body, count = lines[start : start + length], 1
            while (stop := start + (count + 1) * length) <= end:
                if lines[stop - length : stop] != body:
                    break
                count += 1
            if count > 3:
                folded.append(loop(count, body))
                start += count * length
                break
        else:
            folded.append(lines[start])
            start += 1
    return [*folded, *lines[end:]]


def shell_command(command: str, stdin: str) -> str:
    """How to run a program by hand with the same input."""
    if not stdin:
        return command
    for plain, escaped in (("\\", "\\\\"), ("%", "%%"), ("\n", "\\n"), ("'", "'\\''")):
        stdin = stdin.replace(plain, escaped)
    return f"printf {'-- ' * stdin.startswith('-')}'{stdin}' | {command}"

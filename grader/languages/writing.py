"""What the notations of several languages have in common."""

import shlex
from collections.abc import Callable, Sequence

from grader.model.cases import RunProgram, RunProgramWith, Step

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


def shell_command(command: str, step: Step) -> str:
    """How to run a program by hand with the same input, arguments and files."""
    commands = []
    if isinstance(step.expression, RunProgramWith):
        command = " ".join([command, *map(shlex.quote, step.expression.arguments)])
        for name, text in step.expression.files:
            if folder := name.rpartition("/")[0]:
                commands.append(f"mkdir -p -- {shlex.quote(folder)}")
            commands.append(f"{_printf(text)} > {shlex.quote(name)}")
    commands.append(f"{_printf(step.stdin)} | {command}" if step.stdin else command)
    return " && ".join(commands)


def runs_a_program(steps: Sequence[Step]) -> bool:
    """Then they are for pasting into a shell, and a file is shown by its command."""
    return any(isinstance(step.expression, RunProgram) for step in steps)


def show_file_command(name: str) -> str:
    return f"cat {shlex.quote(f'./{name}' if name.startswith('-') else name)}"


def _printf(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ("%", "%%"), ("\n", "\\n"), ("'", "'\\''")):
        text = text.replace(plain, escaped)
    printf = "printf --" if text.startswith("-") else "printf"
    return f"{printf} '{text}'"

"""A small working assignment to start from."""

from pathlib import Path

from grader import languages
from grader.model.spec import SPEC_LANGUAGE
from grader.tools.new.writing import write_new

_SPEC = """\
title: Counting high readings
briefing: The sensors are noisy. Tell me how many readings need a second look.
task: Write a function that counts the `items` that are greater than `limit`.
languages: [{language}]
file: {file}
interface: |
  def count_above(items: list[int], limit: int) -> int: ...
objectives:
  - title: Counts the high readings
    examples: |
      count_above([1, 7, 9], 5) == 2
      count_above([], 5) == 0
  - title: Leaves out a reading at the limit
    hint: Is 5 greater than 5?
    examples: |
      count_above([5, 6], 5) == 1
    # With no `==`, the reference in ../reference/{name} gives the answer.
    hidden: |
      count_above([-2, -2, 0], -2)
"""


def write_sample(name: str, language: str | None, folder: Path) -> list[Path]:
    ours = languages.get(language or SPEC_LANGUAGE)
    stem = name.replace("-", "_")
    file, sample = stem + ours.suffix, ours.sample()
    invented = f"{ours.comment} An invented student.\n"
    mistake = f"{ours.comment} Counts a reading that equals the limit.\n"
    texts = {
        f"assignments/{name}.yaml": _SPEC.format(name=name, file=stem, language=ours.name),
        f"reference/{name}/{file}": sample["right"],
        f"reference/{name}/faults/counts_the_limit{ours.suffix}": mistake + sample["wrong"],
        f"submissions/{name}/s01/{file}": invented + sample["right"],
        f"submissions/{name}/s02/{file}": invented + sample["wrong"],
    }
    return write_new(folder, {path: text.encode() for path, text in texts.items()})

"""The worker's way in: `start.py MODULES [FOLDER...]`, alone or under the warm server.

The worker's modules get a package name of their own, so that no student's file collides with one.
"""

import os
import sys

_here = os.path.dirname(os.path.realpath(__file__))
sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != _here]
_package = sys.modules["archie_worker"] = type(sys)("archie_worker")
_package.__path__ = [_here]

# A fork inherits these for little, where each student would otherwise pay to import them.
# Under `--bare` the server goes without, for programs that import nothing.
_COMMON = ("dataclasses", "json", "typing")


def prepare(arguments: list[str]) -> None:
    __import__("math")  # With or without a server, it then comes before a student's `math.py`.
    _prepare_bare(arguments)


def _prepare_bare(arguments: list[str]) -> None:
    __import__("archie_worker.serving", fromlist=["prepare"]).prepare(arguments)


def warm(arguments: list[str]) -> None:
    if arguments[-1] == "--bare":
        _prepare_bare(arguments[:-1])
        return
    # These come first. Our own modules then lie together, and each fork copies fewer pages.
    for name in _COMMON:
        __import__(name)
    prepare(arguments)


def rehearse() -> None:
    __import__("archie_worker.rehearsal", fromlist=["rehearse"]).rehearse()


def main() -> None:
    sys.modules["archie_worker.serving"].main()


if __name__ == "__main__":
    prepare(sys.argv[1:])
    main()

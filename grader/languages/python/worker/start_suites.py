"""As `start.py`, for the worker that runs suites."""

import os
import sys

_here = os.path.dirname(os.path.realpath(__file__))
sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != _here]
_package = sys.modules["archie_worker"] = type(sys)("archie_worker")
_package.__path__ = [_here]
_serving = __import__("archie_worker.suites.serving", fromlist=["main"])
main = _serving.main


def warm(arguments: list[str]) -> None:
    _serving.prepare(arguments)
    _serving.warm_frameworks()


if __name__ == "__main__":
    _serving.prepare(sys.argv[1:])
    main()

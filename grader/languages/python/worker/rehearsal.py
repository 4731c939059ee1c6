"""Answering some requests in the warm server, once it seems to be serving a class.

Python adapts code to its use as it runs, and writes that into the code. Done here it is done once,
where each fork would repeat it and copy every page that it wrote to. That is a fifth of a worker.
"""

from __future__ import annotations

import json
import marshal
import os
import sys

from . import errors, importing, limits, serving

_ROUNDS = 10
_FILE = "counter.py"
_HELLO = {"marker": "", "records": {}}
_LOAD = {"do": "load", "file": _FILE, "skip": [], "only_definitions": False, "only_compile": False}
_CALLS = [
    ("", "Counter", [1], "c", False),
    ("c", "add", [[2, 3]], "", False),
    ("c", "is_over", [5], "", True),
    ("c", "left_to", [9], "", True),
]
_STEPS = [
    [["call", "Counter", [["constant", 1]], [], ""], "c", True, ""],
    [["method", ["variable", "c"], "add", [["constant", ["list", [2, 3]]]], []], "", True, ""],
]
_TRACE = {"do": "trace", "files": [_FILE], "gaps": [], "stop_at": 1000, "seconds": 1000}


def rehearse() -> None:
    """It leaves nothing that a program could meet."""
    call = {"do": "call", "cases": marshal.dumps([_CALLS]).hex()}
    held = {"do": "hold"}, _LOAD, call, {"do": "release"}
    traced = {**_TRACE, "cases": [_STEPS]}
    requests = [json.dumps(each).encode() for each in (_LOAD, *held, traced)]
    home, arguments, output = os.getcwd(), sys.argv, os.dup(1)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    errors.folder = os.path.join(os.path.dirname(__file__), "sample")
    try:
        for _ in range(_ROUNDS):
            _answer(requests)
    finally:
        errors.folder, sys.argv = "", arguments
        os.chdir(home)
        os.dup2(output, 1)
        os.close(output)
        os.close(nowhere)
    limits.measure_runtime()


def _answer(requests: list[bytes]) -> None:
    responder = serving.Responder(_HELLO)
    for request in requests:
        responder.answer(request)
    assert responder.main_file
    responder.main_file.unload()
    importing.forget_files()
    os.close(responder.channel)

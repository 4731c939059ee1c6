"""ARCHIE, an autograder and diagnostics harness. `docs/public-surface.md` lists this API.

Each name is imported when first used, so that `import grader` costs nothing.
"""

import importlib

from grader.version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.api import (
        audit_spec,
        diagnose,
        export,
        find_similar,
        grade,
        gradescope,
        make_kit,
        new,
        verify,
    )
    from grader.model.errors import ArchieError, GraderFault, InputError, SpecError
    from grader.model.results import Diagnosis, Results
    from grader.storage.formats import read_results

__all__ = [
    "ArchieError",
    "Diagnosis",
    "GraderFault",
    "InputError",
    "Results",
    "SpecError",
    "__version__",
    "audit_spec",
    "diagnose",
    "export",
    "find_similar",
    "grade",
    "gradescope",
    "make_kit",
    "new",
    "read_results",
    "verify",
]


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in ("api", "model.errors", "model.results", "storage.formats"):
            if found := getattr(importlib.import_module(f"grader.{home}"), name, None):
                return found
    raise AttributeError(f"module 'grader' has no attribute {name!r}")

import gc
import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings
from lending import SandboxLender

from grader.run import sandboxes

pytest.register_assert_rewrite("support")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# As the command does. With all of pytest in memory, each collection is dear.
gc.set_threshold(100_000)

LONGEST = ("test_misbehaving.py", "test_in_browser.py", "test_audit.py", "test_finding.py")


def pytest_collection_modifyitems(items):
    """Long files first and quick ones last, so that no core ends the run alone."""
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (item.path.name not in LONGEST, item.path not in slow_files))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One cache for the whole run, shared by its processes, and never the user's own.

    ARCHIE_TEST_CACHE keeps it between runs, which spares compiling the Racket and Rust workers.
    """
    base = tmp_path_factory.getbasetemp()
    base = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARCHIE_CACHE", os.environ.get("ARCHIE_TEST_CACHE", str(base / "cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def warm_sandboxes():
    with closing(SandboxLender()) as lender, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sandboxes, "open_sandbox", lender.open)
        yield

"""The interpreter that workers run on, and the packages that they may import."""

import os
import sys

from msgspec.structs import replace

from grader import sandbox
from grader.model.errors import GraderFault
from grader.sandbox.base import Runtime

_WORKER = os.path.join(os.path.dirname(os.path.realpath(__file__)), "worker")
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    # Idle arenas and thread pools would count against a student's memory.
    "MALLOC_ARENA_MAX": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "LD_BIND_NOW": "1",  # Or each fork would look up the C library's functions again.
    "MPLBACKEND": "Agg",
}
# The last few are needed only on some systems.
_PYTEST_MODULES = (
    "pytest", "pluggy", "iniconfig", "packaging", "pygments", "exceptiongroup", "tomli",
    "typing_extensions", "colorama",
)  # fmt: skip


def runtime(packages: tuple[str, ...]) -> Runtime:
    return _runtime("start.py", *_locate(packages))


def bare_runtime() -> Runtime:
    usual = runtime(())
    return replace(usual, server=(*usual.server, "--bare"))


def suite_runtime(packages: tuple[str, ...]) -> Runtime:
    modules, folders = _locate(packages)
    _, pytest_folders = _locate(tuple(filter(_installed, _PYTEST_MODULES)))
    return _runtime("start_suites.py", modules, list(dict.fromkeys(folders + pytest_folders)))


def is_installed(module: str) -> bool:
    """As a package, and not merely as a file in the folder from which ARCHIE was started."""
    from importlib.machinery import PathFinder

    folders = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    folders += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    found = PathFinder.find_spec(module, folders)
    return found is not None and found.origin is not None


def _runtime(start: str, modules: list[str], folders: list[str]) -> Runtime:
    # Without `site` and outside any virtual environment, only the standard library is in reach.
    python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    arguments = (os.path.join(_WORKER, start), ",".join(modules), *folders)
    library = os.path.dirname(os.path.realpath(os.__file__))
    return Runtime(
        worker=(python, "-s", "-S", *arguments),
        server=(python, "-s", "-S", sandbox.SERVER, *arguments),
        serves_commands=True,
        readable=(python, os.path.dirname(library), _WORKER, *folders),
        environment=tuple(_ENVIRONMENT.items()),
    )


def _locate(packages: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The modules of these packages, and the folders in which they are installed."""
    modules: list[str] = []
    folders: dict[str, None] = {}
    for package in packages:
        if package in sys.stdlib_module_names:
            continue
        found = {name: path for name in [package] if (path := _installed(name))}
        found = found or {name: path for name in _modules_of(package) if (path := _installed(name))}
        if not found:
            raise GraderFault(
                f"the spec allows the package `{package}`, which is not installed\n"
                f"  help: install it beside ARCHIE, with `python -m pip install {package}`"
            )
        modules += found
        folders |= dict.fromkeys(os.path.dirname(os.path.realpath(p)) for p in found.values())
    return modules, list(folders)


def _installed(module: str) -> str | None:
    import importlib.util

    spec = importlib.util.find_spec(module) if module.isidentifier() else None
    return next(iter(spec.submodule_search_locations or [spec.origin or ""])) if spec else None


def _modules_of(distribution: str) -> list[str]:
    import importlib.metadata

    return [
        module
        for module, names in importlib.metadata.packages_distributions().items()
        if distribution.lower().replace("_", "-") in (n.lower().replace("_", "-") for n in names)
    ]

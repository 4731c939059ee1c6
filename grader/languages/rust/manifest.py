"""What an instructor's Cargo.toml says about compiling. Cargo itself only ever builds crates."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from grader.languages.suites import Unsuitable
from grader.model.spec import Files
from grader.storage.text import decode_text

MANIFEST = "Cargo.toml"
VENDOR = "vendor/"
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_PROFILE_KEYS = ("opt-level", "overflow-checks", "debug-assertions")
_TARGET_FOLDERS = {"bin": "src/bin", "test": "tests", "bench": "benches", "example": "examples"}


class CargoManifest(Struct, frozen=True):
    """`library` is the crate's name in source, and `library_root` its file, if it has one.

    `options` are rustc's for its features and profile. `binaries` has their files by name.
    `named_targets` are the files that Cargo would miss. `crates` are all that it depends on.
    """

    package: str
    version: str
    edition: str
    library: str
    library_root: str
    options: tuple[str, ...]
    lints: tuple[str, ...]
    binaries: dict[str, str]
    named_targets: tuple[str, ...]
    crates: tuple[str, ...]


@lru_cache(4)
def read_manifest(source: bytes) -> CargoManifest:
    """Raises Unsuitable."""
    try:
        return _manifest(msgspec.toml.decode(decode_text(source)))
    except msgspec.DecodeError as error:
        raise Unsuitable(f"{MANIFEST} is not TOML: {error}", "see what Cargo says of it") from None
    except (KeyError, TypeError, AttributeError):
        reason = f"{MANIFEST} does not describe one package by itself"
        help = "give it a [package] with a name, and take nothing from a workspace"
        raise Unsuitable(reason, help) from None


def manifest_in(files: Files) -> CargoManifest | None:
    return read_manifest(files[MANIFEST]) if MANIFEST in files else None


def _manifest(table: dict[str, Any]) -> CargoManifest:
    package, library = table["package"], table.get("lib", {})
    name = package["name"]
    targets = {kind: dict(_targets(table, kind, name)) for kind in _TARGET_FOLDERS}
    features = (f'--cfg=feature="{feature}"' for feature in _default_features(table))
    version = package.get("version")
    return CargoManifest(
        package=name,
        version=version if isinstance(version, str) else "0.0.0",
        edition=package.get("edition", "2015").strip(),
        library=library.get("name", name.replace("-", "_")),
        library_root=posixpath.normpath(library.get("path", "src/lib.rs")),
        options=(*features, *_profile_options(table)),
        lints=tuple(_lint_options(table)),
        binaries=targets["bin"],
        named_targets=tuple(file for files in targets.values() for file in files.values()),
        crates=tuple(dict.fromkeys(_crates(table))),
    )


def _targets(table: dict[str, Any], kind: str, package: str) -> Iterator[tuple[str, str]]:
    for target in table.get(kind, ()):
        name = target["name"]
        is_main = kind == "bin" and name == package
        usual = "src/main.rs" if is_main else f"{_TARGET_FOLDERS[kind]}/{name}.rs"
        yield name, posixpath.normpath(target.get("path", usual))


def _default_features(table: dict[str, Any]) -> list[str]:
    features = table.get("features", {})
    enabled = ["default"] if "default" in features else []
    for feature in enabled:
        for other in features.get(feature, ()):
            crate, is_of_crate, _ = other.partition("/")
            dependency = table.get("dependencies", {}).get(crate)
            is_optional = isinstance(dependency, dict) and dependency.get("optional")
            if ":" not in crate and crate not in enabled and (is_optional or not is_of_crate):
                enabled.append(crate)
    return enabled


def _profile_options(table: dict[str, Any]) -> Iterator[str]:
    profiles = table.get("profile", {})
    profile = {"overflow-checks": True, "debug-assertions": True}
    profile |= profiles.get("dev", {}) | profiles.get("test", {})
    return (f"-C{key}={str(profile[key]).lower()}" for key in _PROFILE_KEYS if key in profile)


def _lint_options(table: dict[str, Any]) -> Iterator[str]:
    for lint, setting in table.get("lints", {}).get("rust", {}).items():
        level = setting["level"] if isinstance(setting, dict) else setting
        yield f"--{level}={lint}"


def _crates(table: dict[str, Any]) -> Iterator[str]:
    for holder in (table, *table.get("target", {}).values()):
        for kind in _DEPENDENCY_TABLES:
            for name, details in holder.get(kind, {}).items():
                path = details.get("path") if isinstance(details, dict) else None
                if path and not posixpath.normpath(path).startswith(VENDOR):
                    reason = f"{MANIFEST} takes `{name}` from {path}, where students' files go too"
                    raise Unsuitable(reason, f"move it under {VENDOR}, and provide that folder")
                yield name.replace("-", "_")

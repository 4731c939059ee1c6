"""How rustc is called for a suite: as the instructor's Cargo.toml says, or plainly with none."""

import json
import posixpath
import re
from collections.abc import Sequence

from grader.languages.base import Tools
from grader.languages.rust import toolchain
from grader.languages.rust.compiler import EDITIONS, Compilation, run_compiler
from grader.languages.rust.crates import Crates, built_crates
from grader.languages.rust.manifest import manifest_in
from grader.model.spec import Files

_OPTIONS = f"{toolchain.COMMON_OPTIONS} -Cembed-bitcode=no"
_TEST_FILE = re.compile(r"tests/.*\.rs")
_last_library: list[tuple[object, Compilation]] = []


class Project:
    """`variables` are those that Cargo would set, for the compiler and for the tests."""

    def __init__(self, provided: Files, tools: Tools) -> None:
        self.manifest = manifest = manifest_in(provided)
        self.editions = (manifest.edition,) if manifest else EDITIONS
        self.variables: dict[str, str] = {}
        self._tools = tools
        self._crates = Crates()
        if manifest:
            self._crates = built_crates(manifest, provided, tools)
            self.variables = {
                "CARGO_MANIFEST_DIR": ".",
                "CARGO_TARGET_TMPDIR": ".",
                "CARGO_PKG_NAME": manifest.package,
                "CARGO_PKG_VERSION": manifest.version,
            }

    def binaries(self, files: Files) -> dict[str, str]:
        """The file of each, by its name."""
        assert self.manifest
        found = {self.manifest.package: "src/main.rs"}
        for file in files:
            if posixpath.dirname(file) == "src/bin":
                found[posixpath.basename(file).removesuffix(".rs")] = file
        found |= self.manifest.binaries
        return {name: file for name, file in found.items() if file in files}

    def compile_library(self, files: Files) -> Compilation:
        """It is done once for all the suites that one student's files meet in a row."""
        assert self.manifest
        name, root = self.manifest.library, self.manifest.library_root
        files = {file: data for file, data in files.items() if not _TEST_FILE.fullmatch(file)}
        inputs = files, self._crates, toolchain.find()
        for earlier, done in list(_last_library):
            if earlier == inputs:
                return done
        options = ["--crate-type=rlib", f"--crate-name={name}"]
        done = self.compile(files, root, f"lib{name}.rlib", options)
        _last_library[:] = [(inputs, done)] if done.made else []
        return done

    def compile(
        self, files: Files, root: str, made: str, options: Sequence[str], edition: str = ""
    ) -> Compilation:
        found = toolchain.find()
        command = [found.rustc, *_OPTIONS.split(), f"--sysroot={found.sysroot}", *options]
        command += [f"--edition={edition or self.editions[0]}"]
        command += self._crates.options(for_tests="--test" in options)
        if "--test" in options:
            command += ["-L", found.folder]
        if self.manifest:
            command += [*self.manifest.options, *self.manifest.lints]
        command += ["-o", made, "--", root]
        sources = (data for name, data in files.items() if name.endswith(".rs"))
        if self.variables and any(b"CARGO_" in source for source in sources):
            command = [*toolchain.script("with_variables.py"), json.dumps(self.variables), *command]
        return run_compiler(command, files, made, self._tools)

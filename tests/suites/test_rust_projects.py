"""Cargo projects: the instructor's manifest, its crates, and integration tests."""

import glob
import shutil

import pytest
from support import archie, grade, lost, need, write

from grader.languages.rust.manifest import read_manifest
from grader.languages.rust.toolchain import SYSTEM_CRATES
from grader.languages.suites import Unsuitable

MANIFEST = """
[package]
name = "coin-purse"
version = "0.1.0"
edition = "2024"

[features]
default = ["sorting"]
sorting = []

[dependencies]
itertools = "0"
"""
LIBRARY = """
use itertools::Itertools;
mod sums;
pub use sums::total;

#[cfg(feature = "sorting")]
pub fn kinds(coins: &[u32]) -> Vec<u32> { coins.iter().copied().sorted().dedup().collect() }
"""
SUMS = "pub fn total(coins: &[u32]) -> u32 { coins.iter().sum() }\n"
SUITE = """
use coin_purse::{kinds, total};
mod common;

mod totals {
    use super::*;
    macro_rules! cases {
        ($($name:ident: $coins:expr => $sum:expr),*) => {
            $(#[test] fn $name() { assert_eq!(total(&$coins), $sum); })*
        };
    }
    cases!(of_none: [] => 0, of_some: common::COINS => 12);
}

#[test]
fn lists_kinds() { itertools::assert_equal(kinds(&common::COINS), [2, 5]); }
"""
SPEC = """
title: Purse
languages: rust
file: src/lib
reference: solution
provided: [Cargo.toml]
interface: |
  def kinds(coins: list[u32]) -> list[u32]: ...
objectives:
  - {title: Totals, id: totals, tests: "tests/purse.rs::totals"}
  - {title: Kinds, id: kinds, tests: "tests/purse.rs::lists_kinds"}
  - title: Examples
    id: examples
    examples: kinds([5, 1, 5]) == [1, 5]
    forbid: [loop]
"""
RIGHT = {"src/lib.rs": LIBRARY, "src/sums.rs": SUMS}
PROJECT = {
    "Cargo.toml": MANIFEST,
    "tests/purse.rs": SUITE,
    "tests/common/mod.rs": "pub const COINS: [u32; 3] = [5, 2, 5];",
    **{f"solution/{name}": source for name, source in RIGHT.items()},
}
OWN_BUILD = {
    "Cargo.toml": '[package]\nname = "mine"\n[dependencies]\nabsent = "1"\n',
    "build.rs": 'compile_error!("this was run");',
    ".cargo/config.toml": '[build]\nrustflags = ["--no-such-option"]\n',
    "tests/purse.rs": "#[test] fn lists_kinds() {} mod totals { #[test] fn of_some() {} }",
}


@pytest.fixture(autouse=True)
def cargo():
    need(shutil.which("cargo"), "cargo")


@pytest.mark.slow
def test_a_project_with_a_crate_from_debian_is_graded(tmp_path):
    need(glob.glob(f"{SYSTEM_CRATES}/itertools-0.*"), "librust-itertools-dev")
    students = {
        "right": RIGHT | OWN_BUILD,
        "wrong": RIGHT | OWN_BUILD | {"src/sums.rs": SUMS.replace("sum()", "product()")},
        "lacking": RIGHT | {"src/lib.rs": LIBRARY.replace("pub use sums::total;", "")},
        "loops": RIGHT
        | {"src/lib.rs": LIBRARY.replace("{ coins.iter()", "{ loop { break } coins.iter()")},
    }
    results = grade(tmp_path, SPEC, students, files=PROJECT)
    assert {name: lost(result) for name, result in results.items()} == {
        "right": set(),
        "wrong": {"totals"},
        "lacking": {"totals"},
        "loops": {"examples"},
    }
    failure = results["wrong"]["objectives"]["totals"]["failures"][0]
    assert failure["call"] == "cargo test --test purse -- --include-ignored --exact totals::of_none"


@pytest.mark.slow
def test_a_vendored_crate_and_the_project_s_own_program_are_built(tmp_path):
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    program = {"src/main.rs": 'fn main() { println!("{}", answer::VALUE) }'}
    suite = """
    #[test]
    fn prints() {
        let done = std::process::Command::new(env!("CARGO_BIN_EXE_show")).output().unwrap();
        assert_eq!(done.stdout, b"42\\n");
    }
    """
    files = {
        "Cargo.toml": package.format("show") + '[dependencies]\nanswer = "1"\n',
        "vendor/answer/Cargo.toml": package.format("answer"),
        "vendor/answer/src/lib.rs": "pub const VALUE: u8 = 42;",
        "tests/show.rs": suite,
    }
    spec = """
    title: Show
    languages: rust
    file: src/main
    provided: [Cargo.toml, vendor]
    starter: starter.rs
    objectives: [{title: Prints, tests: tests/show.rs}]
    """
    own_crate = {"vendor/answer/build.rs": 'compile_error!("this was run");'}
    students = {"right": program | own_crate, "wrong": {"src/main.rs": "fn main() { () }"}}
    results = grade(tmp_path, spec, students, files=files | {"starter.rs": "fn main() {}"})
    assert (lost(results["right"]), lost(results["wrong"])) == (set(), {"prints"})


def test_a_missing_crate_stops_the_run_at_its_start(tmp_path):
    manifest = MANIFEST.replace("itertools", "never_published")
    write(tmp_path, PROJECT | {"Cargo.toml": manifest, "lab.yaml": SPEC, "class/a/lib.rs": ""})
    done = archie("grade", "lab.yaml", "class", "--out", "out", cwd=tmp_path, status=3)
    assert "librust-never-published-dev" in done.stderr
    assert not (tmp_path / "out" / "results.json").exists()


@pytest.mark.parametrize(
    "source",
    [
        "[package",
        "[workspace]",
        '[package]\nname = "a"\nedition.workspace = true',
        '[package]\nname = "a"\n[dependencies]\nb = { path = "../b" }',
    ],
)
def test_a_manifest_that_cannot_be_followed_is_refused(source):
    with pytest.raises(Unsuitable, match=r"Cargo\.toml"):
        read_manifest(source.encode())

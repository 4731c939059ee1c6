"""A fork of the warm rustc does just what a new rustc does, and so does any other command."""

import shutil
from contextlib import closing

import pytest
from msgspec.structs import replace
from support import need

from grader import sandbox
from grader.languages.rust import toolchain
from grader.model.errors import GraderFault
from grader.run.tools import SandboxTools

RIGHT = b"""const _: &str = env!("PWD");
fn main() { println!("{:?}", (option_env!("LD_PRELOAD"), option_env!("MALLOC_CONF"))) }"""
WRONG = b"fn main() { let n: u8 = 256.5; }"


@pytest.fixture(scope="module", params=["namespaces", "landlock"])
def warm_and_plain(request):
    need(shutil.which("rustc"), "rustc")
    need(not sandbox.obstacle(request.param), request.param)
    warm = toolchain.find().runtime()
    assert warm.server
    plain = replace(warm, server=(), serves_commands=False)
    with (
        closing(sandbox.open_sandbox(request.param, warm)) as one,
        closing(sandbox.open_sandbox(request.param, plain)) as other,
    ):
        yield SandboxTools(one), SandboxTools(other)


@pytest.mark.parametrize("name", ["lab.rs", "ü ber.rs", "two\nlines.rs"])
def test_a_compile_gives_the_same_code_and_errors(warm_and_plain, name):
    # Debugging data would name the folder, which under Landlock is each sandbox's own.
    command = toolchain.find().command(name, "2021", ["-Cdebuginfo=0"], hosted=True)
    for source in (RIGHT, WRONG, RIGHT):
        warm, plain = (t.run(command, {name: source}, [toolchain.OBJECT]) for t in warm_and_plain)
        assert warm == plain
        assert bool(warm.made) == (warm.status == 0) == (source == RIGHT)


@pytest.mark.parametrize(
    "script",
    [
        "env | cut -d= -f1 | sort; ls -A . ..  | grep -v std; umask",
        "echo out; echo error >&2; exit 3",
        "yes | head -1",
        "sleep 60 & echo left",
        "for n in 3 4 5 6 7 8 9; do (: >&$n) 2>/dev/null && echo $n; done; echo open",
    ],
)
def test_another_command_ends_the_same(warm_and_plain, script):
    warm, plain = (tools.run(["sh", "-c", script], {"a": b""}) for tools in warm_and_plain)
    assert warm == plain
    assert warm.output


def test_a_missing_command_is_named_and_costs_no_later_one(warm_and_plain):
    warm, _ = warm_and_plain
    with pytest.raises(GraderFault, match="absent is missing or may not be run"):
        warm.run(["absent"], {})
    assert warm.run(["echo", "", "a b"], {}).output == " a b\n"


def test_a_rustc_that_does_not_start_the_server_goes_without(tmp_path):
    need(shutil.which("rustc"), "rustc")
    renamed = tmp_path / "a=b"  # `env` takes this for a setting.
    renamed.symlink_to(toolchain.find().rustc)
    toolchain._compile_server(str(renamed), tmp_path)
    assert list(tmp_path.iterdir()) == [renamed]

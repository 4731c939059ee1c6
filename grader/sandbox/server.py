"""The warm server for Python workers, and for commands in any language.

    python -s -S server.py [WORKER_FILE [ARGUMENT...]]

It loads WORKER_FILE once, calls its `warm(arguments)`, and calls its `main()` in each child. If
that has a `rehearse()`, it is called once, when so many have been forked that it will pay.

Any language's server speaks this protocol. It starts in the scratch folder, already confined and
already the parent of all orphans, with one socket as its descriptors 0, 1 and 2. Then:

1. Read a line, `start`. At the end of input, exit.
2. Fork. The child opens the FIFOs `stdin` (to read), `stdout` and `stderr` (to write), writes
   `started\\n` to descriptor 1, moves the FIFOs onto descriptors 0, 1 and 2, changes to the folder
   `work`, and is a worker from then on. It ends with `_exit`.
3. The server calls `waitpid(-1)` until that gives the child. Then it calls `waitpid(-1, WNOHANG)`
   until that gives 0 (LEFT is 1) or fails (LEFT is 0), and writes `ended STATUS LEFT\\n`, where
   STATUS is the child's raw wait status.

Other lines that it writes are kept as its error output. It must read nothing of any submission.
A worker can open its server's pipes through /proc, so any that it has must be new for each fork.
A server that `serves_commands` is sent their words after `start`, in hexadecimal.
"""

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

_FORKS_BEFORE_REHEARSAL = 8
_FIFOS = (("stdin", os.O_RDONLY), ("stdout", os.O_WRONLY), ("stderr", os.O_WRONLY))


def load(path: str, arguments: list[str]) -> "ModuleType":
    # These two are already in memory, which spares importing importlib.
    machinery = sys.modules["_frozen_importlib_external"]
    name = os.path.splitext(os.path.basename(path))[0]
    spec = machinery.spec_from_file_location(name, path)
    worker: ModuleType = sys.modules["_frozen_importlib"].module_from_spec(spec)
    sys.modules[name] = worker
    if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = os.path.dirname(path)
    sys.argv = [path, *arguments]
    spec.loader.exec_module(worker)
    worker.warm(arguments)
    return worker


def spawn_command(command: list[bytes]) -> int:
    """A fork of this whole process would cost more than a small program does."""
    opens = [
        (os.POSIX_SPAWN_OPEN, number, f"../{name}", flags, 0)
        for number, (name, flags) in enumerate(_FIFOS)
    ]
    restored = [sys.modules["_signal"].SIGPIPE]
    home = os.getcwd()
    os.chdir("work")
    try:
        child = os.posix_spawnp(
            command[0], command, os.environb, file_actions=opens, setsigdef=restored
        )
    except OSError as error:
        sys.exit(f"{os.fsdecode(command[0])} is missing or may not be run: {error.strerror}")
    os.chdir(home)
    os.write(1, b"started\n")
    return child


def become_worker() -> None:
    pipes = [os.open(name, flags) for name, flags in _FIFOS]
    os.chdir("work")
    os.write(1, b"started\n")
    for number, pipe in enumerate(pipes):
        os.dup2(pipe, number)
        os.close(pipe)


def fork_worker(main: "Callable[[], object]") -> int:
    if child := os.fork():
        return child
    status = 1
    try:
        become_worker()
        main()
        status = 0
    except SystemExit as leaving:
        if isinstance(leaving.code, str):
            print(leaving.code, file=sys.stderr, flush=True)
        else:
            status = leaving.code or 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)


def read_request() -> bytes | None:
    request = b""
    while not request.endswith(b"\n"):
        data = os.read(0, 400)  # A larger buffer would be more pages to copy after each fork.
        if not data:
            return None
        request += data
    return request


def wait_for(child: int) -> int:
    """Its raw status. Orphans that end meanwhile are reaped."""
    while True:
        pid, status = os.waitpid(-1, 0)
        if pid == child:
            return status


def has_living_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def do_nothing() -> None:
    pass


def serve(main: "Callable[[], object]", rehearse: "Callable[[], object]") -> None:
    # A collection in a child would otherwise copy every page that holds an object.
    gc.freeze()
    forks = 0
    while request := read_request():
        if words := request.removesuffix(b"\n").split(b" ")[1:]:
            child = spawn_command([bytes.fromhex(word.decode()) for word in words])
        else:
            if forks == _FORKS_BEFORE_REHEARSAL:
                rehearse()
                gc.freeze()
            forks += 1
            child = fork_worker(main)
        status = wait_for(child)
        os.write(1, b"ended %d %d\n" % (status, has_living_children()))


if __name__ == "__main__":
    offered = vars(load(sys.argv[1], sys.argv[2:])) if sys.argv[1:] else {}
    serve(offered.get("main", do_nothing), offered.get("rehearse", do_nothing))

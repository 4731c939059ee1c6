"""Honest programs do not notice the sandbox."""

from textwrap import dedent, indent

import pytest
from confinement import LEVELS, USERS, staged
from support import write

pytestmark = pytest.mark.slow

SPEC = """
    title: Honest work
    file: main
    packages: [numpy]
    provided: [words.txt]
    limits: {seconds: 3, memory_mb: 128}
    objectives:
      - title: works
        examples: |
          work() == 6
          look("/no/such/folder/words.txt") == raises(FileNotFoundError)
"""
PROGRAMS = {
    "provided_data": "return len(open('words.txt').read().split())",
    "working_folder": """
        import os, pathlib, shutil
        os.makedirs("a/b")
        pathlib.Path("a/b/empty").touch()
        pathlib.Path("a/b/number").write_text("678")
        os.truncate("a/b/number", 1)
        shutil.copytree("a", "c")
        shutil.rmtree("a")
        os.rename("c/b/number", "number")
        return int(open("number").read()) + os.path.getsize("c/b/empty")
    """,
    "temporary_files": """
        import shutil, tempfile
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("w+") as file:
            print(6, file=file, flush=True)
            return int(open(shutil.move(shutil.copy2(file.name, folder), "moved")).read())
    """,
    "forty_megabytes": """
        with open("large", "wb") as file:
            return file.write(bytes(40 * 2**20)) // 2**20 - 34
    """,
    "database": """
        import sqlite3
        with sqlite3.connect("data.db") as database:
            database.execute("create table t as select 6 as n")
        return sqlite3.connect("data.db").execute("select n from t").fetchone()[0]
    """,
    "threads": """
        import threading
        barrier = threading.Barrier(41)
        for _ in range(40):
            threading.Thread(target=barrier.wait).start()
        barrier.wait()
        return 6
    """,
    "many_short_children": """
        import os
        for _ in range(100):
            if os.fork() == 0:
                os._exit(0)
            os.wait()
        return 6
    """,
    "child_python": """
        import subprocess, sys
        return int(subprocess.check_output([sys.executable, "-S", "-c", "print(6)"]))
    """,
    "large_parent": """
        import os, subprocess
        kept = b"x" * 90_000_000
        # Opening the FIFO holds the child between vfork and exec, while it has its parent's memory.
        os.mkfifo("hold")
        releaser = subprocess.Popen("sleep 0.4; : > hold", shell=True)
        opening = [(os.POSIX_SPAWN_OPEN, 0, "hold", os.O_RDONLY, 0)]
        os.waitpid(os.posix_spawnp("true", ["true"], {}, file_actions=opening), 0)
        return 6 + releaser.wait()
    """,
    "shell": """
        import subprocess
        stages = "for n in $(seq 20); do : | : | : | : || exit; done; echo 5 | tr 5 6 2>/dev/null"
        return int(subprocess.check_output(stages, shell=True))
    """,
    "ends_its_child": """
        import subprocess
        child = subprocess.Popen(["sleep", "20"], start_new_session=True)
        child.terminate()
        return child.wait() + 21
    """,
    "pool": """
        import multiprocessing
        kept = b"x" * 50_000_000
        with multiprocessing.Pool(4) as pool:
            pool.map(rest, range(4))
            return sum(pool.map(abs, [-1, -2, -3]))
    """,
    "process_executor": """
        from concurrent.futures import ProcessPoolExecutor
        with ProcessPoolExecutor() as pool:
            return sum(pool.map(abs, [-1, -2, -3]))
    """,
    "shared_value": """
        import multiprocessing
        value, queue = multiprocessing.Value("i", 1), multiprocessing.Queue()
        def add():
            with value.get_lock():
                value.value += 2
            queue.put(3)
        multiprocessing.Process(target=add).start()
        return queue.get() + value.value
    """,
    "asyncio": """
        import asyncio
        return asyncio.run(asyncio.sleep(0.01, 6))
    """,
    "numpy": """
        import numpy
        return round(numpy.linalg.det(numpy.diag([2.0, 3.0])))
    """,
    "library": """
        import datetime, hashlib, logging, platform, secrets, uuid
        logging.getLogger().warning("%s %s", platform.system(), datetime.datetime.now())
        return len(hashlib.sha256(uuid.uuid4().bytes + secrets.token_bytes()).hexdigest()) - 58
    """,
}
SHARED = """
def look(path):
    return open(path).read()

def rest(_):
    __import__("time").sleep(0.2)

def work():
"""


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("level", LEVELS)
def test_honest_programs_get_full_marks(level, user):
    with staged(user, level) as stage:
        write(stage.folder, {"lab.yaml": SPEC, "words.txt": "a b c d e f"})
        for name, body in PROGRAMS.items():
            source = SHARED + indent(dedent(body), "    ")
            write(stage.folder, {f"class/as_{name}/main.py": source})
        results = stage.grade(level, jobs=2)
    failures = {id: result["objectives"]["works"]["failures"] for id, result in results.items()}
    assert failures == {f"as_{name}": [] for name in PROGRAMS}
    assert all(result["score"] == 1 for result in results.values())

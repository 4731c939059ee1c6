"""Grades the named sample classes into reports/, and builds the first one's kit for the browser."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import grader
from grader import languages, sandbox


def missing_suffixes() -> set[str]:
    missing = set()
    for language in map(languages.get, languages.names()):
        try:
            language.runtime(())
        except grader.GraderFault as fault:
            print(f"Leaving out the {language.title} students: {fault}")
            missing.add(language.suffix)
    return missing


def build_site(name: str) -> None:
    """Its first build needs a network, and the rest of the demo does not."""
    arguments = ["kit", f"assignments/{name}.yaml", "--web", "--out", f"reports/{name}-site"]
    print("\narchie", *arguments, flush=True)
    if subprocess.run([sys.executable, "-m", "grader", *arguments]).returncode:
        print("Leaving out the kit for the browser.")


def main(names: list[str]) -> int:
    unconfined = sandbox.strongest() == "limits"
    if unconfined:
        print("This machine has no sandbox. The samples are our own, so I pass --no-sandbox.")
    missing = missing_suffixes()
    faulted = False
    for name in names:
        print(f"\narchie grade assignments/{name}.yaml submissions/{name}")
        with tempfile.TemporaryDirectory() as folder:
            for student in Path("submissions", name).iterdir():
                if not any(file.suffix in missing for file in student.rglob("*")):
                    shutil.copytree(student, Path(folder, student.name))
            spec = f"assignments/{name}.yaml"
            results = grader.grade(spec, folder, no_sandbox=unconfined, say=print)
        faulted |= any(result.faulted for result in results.submissions)
    build_site(names[0])
    print(f"\nStart with reports/{names[0]}/index.html, and click on a student.")
    if "adventure" in names:
        archie = os.path.relpath(Path(sys.executable).with_name("archie"))
        print(f"To try the marking desk, run: {archie} mark reports/adventure")
    return 3 if faulted else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

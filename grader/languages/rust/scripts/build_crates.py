"""Has Cargo build the crates of the project in this folder, and packs them. It runs in the sandbox.

Its arguments are cargo, rustc, the folder of crates' sources, a test's name and the zip to make.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

_LIBRARIES = (".rlib", ".so", ".dylib", ".dll")


def main(cargo: str, rustc: str, sources: str, test: str, packed: str) -> int:
    home = Path("cargo-home").absolute()
    home.mkdir()
    (home / "config.toml").write_text(
        '[source.crates-io]\nreplace-with = "here"\n'
        f"[source.here]\ndirectory = {json.dumps(os.path.abspath(sources), ensure_ascii=False)}\n",
        encoding="utf-8",
    )
    os.makedirs(sources, exist_ok=True)
    # A sandbox's disk is small, and these would fill it.
    environment = {"CARGO_INCREMENTAL": "0", "RUSTFLAGS": "-Cdebuginfo=0 -Cprefer-dynamic"}
    environment |= {"CARGO_HOME": str(home), "RUSTC": rustc}
    command = [cargo, "build", "--offline", "--verbose", "--jobs=2", f"--test={test}"]
    if status := subprocess.run(command, env=os.environ | environment).returncode:
        return status
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(Path("target/debug/deps").iterdir()):
            if path.suffix in _LIBRARIES:
                archive.write(path, path.name)
            path.unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

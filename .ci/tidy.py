#!/usr/bin/env python3
"""Runs clang-tidy once on each of the project's sources that BUILD_FOLDER compiles.

usage: tidy.py BUILD_FOLDER [FILE_OR_FOLDER...]

Left to itself, clang-tidy would check a library source again for each test variant of it.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def first_commands(build: Path) -> dict[str, dict[str, str]]:
    """The first compile command of each source that the build didn't generate."""
    commands: dict[str, dict[str, str]] = {}
    for command in json.loads((build / "compile_commands.json").read_text()):
        if not Path(command["file"]).resolve().is_relative_to(build):
            commands.setdefault(command["file"], command)
    return commands


def is_tidy(database: str, source: str) -> bool:
    run = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, source],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if run.returncode != 0:
        print(run.stdout, flush=True)
    return run.returncode == 0


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    commands = first_commands(Path(sys.argv[1]).resolve())
    wanted = [Path(path).resolve() for path in sys.argv[2:] or ["/"]]
    sources = [file for file in commands if any(map(Path(file).resolve().is_relative_to, wanted))]
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(lambda source: is_tidy(database, source), sources))
    print(f"clang-tidy: {len(results)} files, {results.count(False)} with findings")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

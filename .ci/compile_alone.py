#!/usr/bin/env python3
"""compile_alone.py BUILD_DIRECTORY: compiles each product file by itself.

A unity file can hide a missing #include. This takes each unity file's command
from a build whose precompiled headers exist, and runs it on each of its
sources, for syntax only.
"""
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def list_commands(build: Path) -> Iterator[list[str]]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if file.parent.name != "Unity" or file.is_relative_to(build / "tests"):
            continue
        arguments = shlex.split(entry["command"])
        compiler = arguments[:arguments.index("-o")]
        for source in re.findall(r'#include "(.*)"', file.read_text()):
            if not Path(source).is_relative_to(build):
                yield compiler + ["-fsyntax-only", source]


def main() -> int:
    commands = list(list_commands(Path(sys.argv[1]).resolve()))
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        success_count = list(executor.map(subprocess.call, commands)).count(0)
    print(f"{success_count} of {len(commands)} files compile alone.")
    return 0 if 0 < success_count == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())

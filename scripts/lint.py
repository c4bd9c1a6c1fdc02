#!/usr/bin/env python3
"""Runs clang-tidy on sources, a group at a time where the build has TOPORANK_JOIN_SOURCES.

usage: lint.py BUILD-FOLDER FILE...
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple

CONFIG = Path(__file__).resolve().parents[1] / ".clang-tidy"


class Unit(NamedTuple):
    sources: list[Path]
    flags: list[str]
    folder: str


def units_of(build: Path, wanted: set[Path]) -> Iterator[Unit]:
    """Takes from `wanted` each source that the build compiles."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        names = [entry["file"]]
        if Path(entry["file"]).parent.name == "Unity":
            names = re.findall(r'#include "(.*)"', Path(entry["file"]).read_text())
        sources = [path for path in (Path(name).resolve() for name in names) if path in wanted]
        wanted.difference_update(sources)
        words = shlex.split(entry["command"])
        if sources:
            yield Unit(sources, words[1 : words.index("-o")], entry["directory"])


def findings_in(source: Path, unit: Unit) -> str:
    command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", str(source), "--", *unit.flags]
    command += ["-Wno-unknown-warning-option", "-iquote", str(unit.sources[0].parent)]
    done = subprocess.run(command, cwd=unit.folder, capture_output=True, text=True)
    return f"{done.stdout}{done.stderr}{source} fails.\n" if done.returncode else ""


def lint(unit: Unit) -> str:
    if len(unit.sources) > 1:
        # The texts are joined, and not included, since some checks look only at the main file.
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
            print(*(source.read_text() for source in unit.sources), sep="", file=joined, flush=True)
            if not findings_in(Path(joined.name), unit):
                return ""
        print(f"Linting the group of {unit.sources[0]} file by file", flush=True)
    return "".join(findings_in(source, unit) for source in unit.sources)


def main(build: str, *files: str) -> int:
    wanted = {Path(name).resolve() for name in files}
    units = list(units_of(Path(build), wanted))
    units.sort(key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    findings = [f"{source} is not part of the build.\n" for source in sorted(wanted)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings += pool.map(lint, units)
    print(*findings, sep="", end="")
    return any(findings)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

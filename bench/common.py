"""Running and measuring programs, and printing results."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as pyplot

BUILD = Path(os.environ.get("BUILD_DIR", Path(__file__).parents[1] / "build")).resolve()
TOPORANK = BUILD / "bin/toporank"
PRETEND = BUILD / "testbed/pretend-mpiexec"
CLUSTER = BUILD / "testbed/cluster"
COLOURS = ["#8a94a3", "#2a6fbb", "#d9661f", "#7a3b0f"]


@dataclass(frozen=True)
class Run:
    out: str
    err: str
    seconds: float
    cpu: float
    megabytes: float


def run(*command: object, env: Mapping[str, str] | None = None) -> Run:
    """The CPU time and peak memory are of the whole process."""
    with tempfile.NamedTemporaryFile("r") as usage:
        # A child of this process would start with its peak memory, so a small one measures.
        timed = ["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, command)]
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            started = time.monotonic()
            child = subprocess.Popen(
                timed,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                env={**os.environ, **(env or {})},
            )
            _, child.returncode, spent = os.wait4(child.pid, 0)
            seconds = time.monotonic() - started
            out.seek(0)
            err.seek(0)
            if child.returncode:
                sys.exit(f"{' '.join(timed[5:])} failed:\n{out.read()}{err.read()}")
            cpu = spent.ru_utime + spent.ru_stime
            return Run(out.read(), err.read(), seconds, cpu, int(usage.read()) / 1024)


def toporank(*arguments: object) -> Any:
    return json.loads(run(TOPORANK, *arguments, "--json").out)


def figures(text: str) -> dict[str, str]:
    """The lines of a name and a value that the examples and the benchmarks' programs print."""
    return dict(line.split() for line in text.splitlines() if len(line.split()) == 2)


def wire_bytes() -> int:
    return int(run(CLUSTER, "bytes").out)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def bar_chart(
    path: Path, groups: Sequence[str], series: Mapping[str, Sequence[float]], label: str
) -> None:
    figure, axes = pyplot.subplots(figsize=(8, 3.4), layout="constrained")
    width = 0.8 / len(series)
    for index, (name, values) in enumerate(series.items()):
        places = [group + (index + 0.5) * width - 0.4 for group in range(len(groups))]
        bars = axes.bar(places, values, width, label=name, color=COLOURS[index])
        axes.bar_label(bars, fmt="%.3g", fontsize=8, padding=2, rotation=90 * (len(series) > 2))
    axes.set_xticks(range(len(groups)), groups)
    axes.set_ylabel(label)
    axes.margins(y=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncol=len(series), frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1))
    figure.savefig(path, dpi=110)


def main(benchmark: Callable[[argparse.Namespace], None]) -> None:
    """Runs a benchmark in a scratch folder."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--seed", type=int, default=1, help="for the generated graphs")
    parser.add_argument("--plot", type=lambda text: Path(text).resolve(), help="a PNG to write")
    parser.add_argument("--only", default="", help="run the cases whose name has this text")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        benchmark(arguments)

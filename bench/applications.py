"""Real programs, unmodified, watched and then placed: wire bytes, time and results."""

from __future__ import annotations

import argparse
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from common import CLUSTER, TOPORANK, header, main, row, run, wire_bytes
from programs import PROGRAMS, Program

# The time to launch varies by some tenths of a second, so short jobs get more rounds.
SHORT_JOB_SECONDS = 15
# The links are slowed until an average one is busy for this many times the run on fast links.
NETWORK_TO_COMPUTING = 2

Prefix = tuple[object, ...]  # Of the launch command. With none, toporank is not loaded at all.


@dataclass(frozen=True)
class Launch:
    seconds: float
    megabytes: float
    result: object
    verdict: str
    saving: int  # Of the off-node bytes, in percent, by toporank's closing line.


def block_launch(program: Program, shape: tuple[int, int], nth: int = 0) -> tuple[object, ...]:
    hosts = ",".join(f"node{i + 1}:{shape[1]}" for i in range(shape[0]))
    launcher = (CLUSTER, "run", "-H", hosts, "--bind-to", "none", "-x", "OMP_NUM_THREADS=1")
    return *launcher, *program.command.replace("{round}", str(nth)).split()


def launch(program: Program, shape: tuple[int, int], prefix: Prefix, nth: int = 0) -> Launch:
    before = wire_bytes()
    done = run(*prefix, *block_launch(program, shape, nth))
    verdicts = re.findall("toporank: (learnt|placed|left alone)", done.err) or ["plain"]
    megabytes = (wire_bytes() - before) / 1e6
    savings = re.findall(r"toporank: .* saved \((\d+)%\)", done.err) or [0]
    return Launch(done.seconds, megabytes, program.result(done.out), verdicts[-1], int(savings[-1]))


def spread(launches: list[Launch]) -> str:
    seconds = [each.seconds for each in launches]
    return f"{median(seconds):.1f} ± {(max(seconds) - min(seconds)) / 2:.1f}"


def measure(program: Program, shape: tuple[int, int]) -> None:
    profile = f"profile-{shape[0]}"
    run(CLUSTER, "rate", "10gbit")
    fast = launch(program, shape, ())
    placing = (TOPORANK, "place", "--profile", profile, "--")
    rate = 8 * fast.megabytes / shape[0] / (NETWORK_TO_COMPUTING * fast.seconds)
    run(CLUSTER, "rate", f"{rate:.2f}mbit")
    learning = launch(program, shape, (TOPORANK, "run", "--profile", profile, "--"))
    plain: list[Launch] = []
    placed: list[Launch] = []
    while len(plain) < (5 if plain and plain[0].seconds < SHORT_JOB_SECONDS else 3):
        # Each goes first in turn, so that a drift in the machine's speed favours neither.
        for side, prefix in [(plain, ()), (placed, placing)][:: -1 if len(plain) % 2 else 1]:
            side.append(launch(program, shape, prefix, len(side) + 1))
    before, after = (median(each.seconds for each in side) for side in (plain, placed))
    verdicts = [each.verdict for each in placed]
    wire = [median(each.megabytes for each in side) for side in (plain, placed)]
    gain = 0.0
    if "placed" in verdicts:
        gain = max(json.loads(p.read_text())["gain"] for p in Path(profile).glob("*/placement-*"))
    row(
        program.name,
        f"{shape[0]} x {shape[1]}",
        ", then ".join(dict.fromkeys(verdicts)),
        f"{wire[0]:.1f} -> {wire[1]:.1f}",
        f"{learning.saving}, {round(100 * (1 - wire[1] / wire[0]))}",
        f"{rate:.1f}",
        f"{spread(plain)} -> {spread(placed)}",
        f"{gain:.0%}",
        f"{before / after:.2f}",
        "yes"
        if learning.result and all(e.result == learning.result for e in plain + placed)
        else "NO",
    )


def benchmark(arguments: argparse.Namespace) -> None:
    header(
        *("Program", "Nodes x ranks", "Later runs", "Wire MB", "% saved: forecast, measured"),
        *("Link Mbit/s", "Seconds", "Predicted gain", "Measured speed-up", "Same result"),
    )
    scratch = Path.cwd()
    for program in PROGRAMS:
        if arguments.only not in program.name:
            continue
        folder = scratch / program.name.replace(" ", "-")
        folder.mkdir()
        os.chdir(folder)
        program.prepare()
        # The first run of a program fills the page cache, and dolfinx compiles its forms in it.
        run(CLUSTER, "rate", "10gbit")
        launch(program, program.shapes[0], ())
        for shape in program.shapes:
            measure(program, shape)


main(benchmark)

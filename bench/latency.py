"""What the drop-in adds to shared-memory ping-pong latency, idle and recording."""

from __future__ import annotations

import argparse
import re
from statistics import median

from common import BUILD, TOPORANK, figures, header, main, row, run


def benchmark(_: argparse.Namespace) -> None:
    mpiexec = re.findall("'(.*)'", (BUILD / "testbed/mpi.env").read_text())[0]
    launch = (mpiexec, "-n", 2, "-bind-to", "core", BUILD / "bench/ping_pong")
    env = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    header("Drop-in", "MPI alone, ns", "Change", "Range of 7 runs")
    for name, prefix in (
        ("not loaded", ()),
        ("nothing to watch", (TOPORANK, "run", "--")),
        ("recording", (TOPORANK, "record", "--")),
    ):
        runs = [figures(run(*prefix, *launch, env=env).out) for _ in range(7)]
        changes = sorted(float(found["ratio"]) - 1 for found in runs)
        plain = median(float(found["nanoseconds"]) for found in runs)
        row(
            name,
            f"{plain:.0f}",
            f"{median(changes):+.1%}",
            f"{changes[0]:+.1%} to {changes[-1]:+.1%}",
        )


main(benchmark)
